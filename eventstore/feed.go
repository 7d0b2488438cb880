package eventstore

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
)

const (
	// eagerness divides the interval of polls while there are processes that cannot tell this one what they did.
	eagerness = 20
	// readYourWrites is how long a request waits for the router, to show its own effects.
	readYourWrites = time.Second
	// lostCommitsMargin covers the verdicts made between a loss of commits and its discovery.
	lostCommitsMargin = 1000
)

// Hints tell endpoint actors what has happened in the store.
type Hints struct {
	// Verdict numbers the verdict that created Offered.
	Verdict int64
	Offered map[engine.EndpointID][]engine.Delivery
	// Woken endpoints may have deliveries that were not offered.
	Woken []engine.EndpointID
	// Rewound endpoints had deliveries cancelled or made due.
	Rewound []engine.EndpointID
	// Changed endpoints have new settings.
	Changed []engine.EndpointID
}

// feed turns the verdicts and changes of all processes into one ordered stream
// of hints. This process's verdicts come first hand, with their deliveries;
// any gap in their numbers, and every change, is read from the database.
type feed struct {
	store *Store

	mu      sync.Mutex
	verdict int64
	routed  engine.Position
	// progressed is closed and replaced when verdict or routed moves.
	progressed chan struct{}
	listener   func(*Hints)

	// changesThrough belongs to Follow.
	changesThrough engine.Position
	head           atomic.Int64
	// deciding is the number of the verdict that this process is storing, or zero.
	deciding atomic.Int64
	eager    atomic.Bool
	// onActivity is told of what other processes would otherwise have to poll for.
	onActivity atomic.Pointer[func(Activity)]

	wakeFollower, wakeRouter chan struct{}
}

// Activity is something that a process did and its peers may want to know at once.
type Activity int

// The kinds of activity.
const (
	// Published: there are messages to route.
	Published Activity = iota
	// Decided: there is a new verdict or change.
	Decided
)

func newFeed(ctx context.Context, store *Store) (*feed, error) {
	f := &feed{store: store, progressed: make(chan struct{}), wakeFollower: make(chan struct{}, 1), wakeRouter: make(chan struct{}, 1)}
	err := store.spine.QueryRow(ctx, `SELECT number, through, (SELECT coalesce(max(position), 0) FROM hookline.events)
		FROM hookline.verdicts ORDER BY number DESC LIMIT 1`).Scan(&f.verdict, &f.routed, &f.changesThrough)
	f.head.Store(int64(f.changesThrough))
	return f, classify(err)
}

// OnActivity has notify called, without blocking, after this process's writes.
func (s *Store) OnActivity(notify func(Activity)) { s.feed.onActivity.Store(&notify) }

// Notice reports another process's activity, which saves waiting for the next poll.
func (s *Store) Notice(activity Activity) {
	if activity == Decided {
		nudge(s.feed.wakeFollower)
	}
	nudge(s.feed.wakeRouter)
}

// PollEagerly says whether there are processes whose activity is not reported.
func (s *Store) PollEagerly(eager bool) {
	if !s.feed.eager.Swap(eager) && eager {
		nudge(s.feed.wakeFollower)
	}
}

func (f *feed) tell(activity Activity) {
	if notify := f.onActivity.Load(); notify != nil {
		(*notify)(activity)
	}
}

func (f *feed) appended(head engine.Position, messages, changes bool) {
	f.head.Store(int64(head))
	switch {
	case changes:
		f.store.Notice(Decided)
		f.tell(Decided)
	case messages:
		f.store.Notice(Published)
		f.tell(Published)
	}
}

// decided passes on this process's verdict.
func (f *feed) decided(hints *Hints, through engine.Position, fanOut map[engine.Tenant]int) {
	f.mu.Lock()
	if hints.Verdict == f.verdict+1 {
		f.advance(hints, hints.Verdict, through, fanOut)
	} else {
		nudge(f.wakeFollower)
	}
	f.mu.Unlock()
	f.tell(Decided)
}

func (f *feed) advance(hints *Hints, verdict int64, routed engine.Position, fanOut map[engine.Tenant]int) {
	if f.listener != nil {
		f.listener(hints)
	}
	if verdict > f.verdict {
		f.verdict, f.routed = verdict, routed
		f.store.admission.routed(routed, fanOut)
		close(f.progressed)
		f.progressed = make(chan struct{})
	}
}

// Follow calls listener with every hint, in order, until ctx ends. The listener must not block.
func (s *Store) Follow(ctx context.Context, listener func(*Hints)) {
	f := s.feed
	f.mu.Lock()
	f.listener = listener
	f.mu.Unlock()
	for ctx.Err() == nil {
		interval := s.intervals.Poll
		// The appender and the lease say so when the database is away.
		if err := f.poll(ctx); err == nil && f.eager.Load() {
			interval /= eagerness
		}
		select {
		case <-f.wakeFollower:
		case <-time.After(interval):
		case <-ctx.Done():
		}
	}
}

func (f *feed) poll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	f.mu.Lock()
	known := f.verdict
	f.mu.Unlock()
	var (
		hints        Hints
		verdict      int64
		head, routed engine.Position
		erased       []engine.MessageID
		fanOut       map[engine.Tenant]int
	)
	if err := f.store.spine.QueryRow(ctx, `SELECT * FROM hookline.follow($1, $2)`, known, f.changesThrough).Scan(
		&head, &verdict, &routed, &hints.Woken, &hints.Rewound, &hints.Changed, &erased, &fanOut); err != nil {
		return err
	}
	if head > f.changesThrough {
		f.changesThrough = head
		f.head.Store(max(f.head.Load(), int64(head)))
		nudge(f.wakeRouter)
	}
	f.store.cache.forget(erased...)
	f.mu.Lock()
	defer f.mu.Unlock()
	if verdict < known {
		f.store.log.Error("the database has lost commits, as after a failover to a replica that was behind; following it from where it is")
		f.verdict, f.changesThrough = max(0, verdict-lostCommitsMargin), routed
		nudge(f.wakeFollower)
		return nil
	}
	// Verdicts that came first hand meanwhile, or are about to, bring their deliveries with them.
	if verdict <= f.verdict || (verdict == f.verdict+1 && verdict == f.deciding.Load()) {
		hints.Woken, hints.Rewound, verdict = nil, nil, f.verdict
	}
	f.advance(&hints, verdict, routed, fanOut)
	return nil
}

// progress returns the router's offset, and a channel that is closed at its next verdict.
func (f *feed) progress() (engine.Position, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.routed, f.progressed
}

// await waits, briefly, until the router has passed position and settled, if given, holds.
func (f *feed) await(ctx context.Context, position engine.Position, settled func(context.Context) bool) {
	ctx, cancel := context.WithTimeout(ctx, readYourWrites)
	defer cancel()
	for {
		routed, progressed := f.progress()
		if routed >= position && (settled == nil || settled(ctx)) {
			return
		}
		select {
		case <-progressed:
		case <-ctx.Done():
			return
		}
	}
}

// awaitRouted lets a reader see the deliveries of a message that was published a moment ago.
func (s *Store) awaitRouted(ctx context.Context, position engine.Position) {
	s.feed.await(ctx, position, nil)
}

// awaitTask lets a request see its task done, unless that is a large one.
func (s *Store) awaitTask(ctx context.Context, position engine.Position) {
	s.feed.await(ctx, position, func(ctx context.Context) bool {
		var open bool
		err := s.queries.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hookline.tasks WHERE position = $1 AND NOT done)`, position).Scan(&open)
		return err != nil || !open
	})
}
