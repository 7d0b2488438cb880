package journal

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// eagerness divides the interval of polls while there are processes that cannot tell this one what they did.
	eagerness = 20
	// maxOwnVerdicts may wait for the subscription. Further ones are read from the database.
	maxOwnVerdicts = 1024
	// After a loss of commits, the feed goes back so far, to cover what was written before it noticed.
	lostVerdicts, lostPositions = 1000, 100_000
)

// VerdictStamp is what hookline.next_verdict gives.
type VerdictStamp struct {
	Number     int64
	LastChange engine.Position
	Server     time.Time
}

// ownVerdict is one that this process has stored.
type ownVerdict struct {
	VerdictStamp
	hints hints
}

// feed turns the verdicts and changes of all processes into one ordered stream
// of hints. This process's verdicts come first hand, with their deliveries;
// any gap in their numbers, and every change, is read from the database.
type feed struct {
	store *Store

	mu sync.Mutex
	// own is in the order of numbers.
	own []ownVerdict

	// These belong to the subscription: how far it has come, and on which start of the server.
	verdict int64
	through engine.Position
	server  time.Time
	// tookOwnAt is when it last took a verdict first hand.
	polledAt, tookOwnAt time.Time

	head atomic.Int64
	// stale says that the database has something that did not come first hand.
	stale, eager atomic.Bool
	wake         chan struct{}
}

func newFeed(ctx context.Context, store *Store) (*feed, error) {
	f := &feed{store: store, wake: make(chan struct{}, 1)}
	err := store.db.Writes.QueryRow(ctx, `SELECT server, head, verdict FROM hookline.follow($1, $1, $1, NULL)`, int64(math.MaxInt64)).
		Scan(&f.server, &f.through, &f.verdict)
	f.head.Store(int64(f.through))
	store.directory.reset(f.server, f.through)
	return f, pg.Classify(err)
}

// look has the database read at once.
func (f *feed) look() {
	f.stale.Store(true)
	wait.Nudge(f.wake)
}

// decided passes on this process's verdict.
func (f *feed) decided(stamp VerdictStamp, h hints) {
	f.mu.Lock()
	if len(f.own) < maxOwnVerdicts {
		index, _ := slices.BinarySearchFunc(f.own, stamp.Number, func(v ownVerdict, number int64) int { return int(v.Number - number) })
		f.own = slices.Insert(f.own, index, ownVerdict{stamp, h})
	} else {
		f.stale.Store(true)
	}
	f.mu.Unlock()
	wait.Nudge(f.wake)
	f.store.activity.tell(Decided)
}

// next returns the next hints, if there are any now.
func (f *feed) next(ctx context.Context) (hints, error) {
	h, before := f.takeOwn(nil)
	if len(h) > 0 {
		return h, nil
	}
	if before == math.MaxInt64 && !f.stale.Load() {
		if time.Since(f.polledAt) < f.interval() {
			return nil, nil
		}
		// While verdicts come first hand, their numbers show any gap. A poll could get ahead
		// of the next one, whose actors would then all have to read what they are about to be offered.
		if time.Since(f.tookOwnAt) < f.interval() {
			before = f.verdict + 1
		}
	}
	h, err := f.poll(ctx, before)
	if err == nil {
		h, _ = f.takeOwn(h)
	}
	return h, err
}

// takeOwn adds the hints of the verdicts that come next, and returns the number of the first that has to wait for a poll.
func (f *feed) takeOwn(h hints) (hints, int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for ; len(f.own) > 0; f.own = slices.Delete(f.own, 0, 1) {
		switch v := &f.own[0]; {
		case !v.Server.Equal(f.server):
			f.stale.Store(true)
		case v.Number <= f.verdict: // a poll was quicker
		case v.Number > f.verdict+1 || v.LastChange > f.through:
			return h, v.Number
		case h == nil:
			h, f.verdict, f.tookOwnAt = v.hints, v.Number, time.Now()
		default:
			h, f.verdict = append(h, v.hints...), v.Number
		}
	}
	return h, math.MaxInt64
}

func (f *feed) interval() time.Duration {
	if f.eager.Load() {
		return f.store.nodes.Intervals().Poll / eagerness
	}
	return f.store.nodes.Intervals().Poll
}

// pause returns how long next will have nothing, unless wake says otherwise.
func (f *feed) pause() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.own) > 0 || f.stale.Load() {
		return 0
	}
	return f.interval() - time.Since(f.polledAt)
}

// followed is what hookline.follow gives.
type followed struct {
	server       time.Time
	head, swept  engine.Position
	verdict      int64
	changes      []engine.LoggedChange
	endpoints    [][16]byte
	tenants      []engine.Tenant
	rewinds      []bool
	deferredFrom []engine.Position
}

// poll reads all changes, and the verdicts before a number.
func (f *feed) poll(ctx context.Context, before int64) (hints, error) {
	s := f.store
	f.stale.Store(false)
	f.polledAt = time.Now()
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	var r followed
	behind := s.admission.behind()
	if err := s.db.Writes.QueryRow(ctx, `SELECT * FROM hookline.follow($1, $2, $3, $4)`, f.verdict, before, int64(f.through), behind).Scan(
		&r.server, &r.head, &r.swept, &r.verdict, &r.changes, &r.endpoints, &r.tenants, &r.rewinds, &r.deferredFrom); err != nil {
		f.stale.Store(true)
		return nil, err
	}
	for i, tenant := range behind {
		s.admission.routed(engine.Tenant(tenant), r.deferredFrom[i], f.polledAt)
	}
	if !r.server.Equal(f.server) || r.verdict < f.verdict {
		f.goBack(&r)
		return nil, nil
	}

	r.head = max(r.head, f.through) // a deleted tenant may have had the last event
	if r.swept > f.through {        // retention has taken changes that were never read here
		s.directory.reset(r.server, r.head)
	}
	s.directory.advance(r.changes, r.head)
	if r.head > f.through {
		f.head.Store(max(f.head.Load(), int64(r.head)))
		if f.eager.Load() { // another process may have deferred something
			wait.Nudge(s.activity.wakeRouter)
		}
	}
	f.through, f.verdict = r.head, max(f.verdict, min(r.verdict, before-1))
	s.activity.progress()
	return f.hintsOf(&r), nil
}

// goBack follows a server that may lack what the one before had, and gives out the same numbers again.
func (f *feed) goBack(r *followed) {
	if r.verdict < f.verdict {
		f.store.db.Log.Error("the database has lost commits, as after a failover to a replica that was behind; following it from where it is")
	} else {
		f.store.db.Log.Info("Postgres has restarted or failed over; reloading from it")
	}
	f.server = r.server
	f.verdict, f.through = max(0, min(f.verdict, r.verdict)-lostVerdicts), max(0, min(f.through, r.head)-lostPositions)
	f.store.directory.reset(r.server, f.through)
	f.stale.Store(true)
}

// hintsOf puts changes first: a delivery must not go out by older settings, or pass a replay.
func (f *feed) hintsOf(r *followed) (h hints) {
	for _, c := range r.changes {
		switch endpoint := engine.EndpointID(c.Endpoint); {
		case c.Kind == engine.EventMessageErased:
			f.store.cache.forget(engine.MessageID(c.Message))
		case c.Kind == engine.EventReplayRequested:
			h = h.add(HintWake, c.Tenant, endpoint)
		case c.Status != "" && c.Kind != engine.EventEndpointCreated:
			h = h.add(HintChanged, c.Tenant, endpoint)
		}
	}
	for i, endpoint := range r.endpoints {
		if r.rewinds[i] {
			h = h.add(HintRewind, r.tenants[i], endpoint)
		} else {
			h = h.add(HintWake, r.tenants[i], endpoint)
		}
	}
	return h
}

// Head is about where the log ends. It changes when the log grows, and costs no query.
func (s *Store) Head() engine.Position { return engine.Position(s.feed.head.Load()) }
