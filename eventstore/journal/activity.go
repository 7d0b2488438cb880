package journal

import (
	"sync"
	"sync/atomic"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/wait"
)

// Activity is something that a process did and its peers may want to know at once.
type Activity int

// The kinds of activity.
const (
	// Deferred: there are messages or tasks for the router.
	Deferred Activity = iota
	// Decided: there is a new verdict or change.
	Decided
)

// activity wakes those who would otherwise have to poll, in this process and in others.
type activity struct {
	notify     atomic.Pointer[func(Activity)]
	onMatch    atomic.Pointer[func(engine.Tenant, engine.EndpointID)]
	wakeRouter chan struct{}

	mu sync.Mutex
	// progressed, unless nobody waits, is closed when the router may have got further.
	progressed chan struct{}
}

// OnActivity has notify called, without blocking, after this process's writes.
func (s *Store) OnActivity(notify func(Activity)) { s.activity.notify.Store(&notify) }

// OnMatch has notify called for each delivery that a publish is about to store. It must not block.
func (s *Store) OnMatch(notify func(engine.Tenant, engine.EndpointID)) {
	s.activity.onMatch.Store(&notify)
}

// Notice reports another process's activity, which saves waiting for the next poll.
func (s *Store) Notice(activity Activity) {
	if activity == Decided {
		s.feed.look()
	} else {
		wait.Nudge(s.activity.wakeRouter)
	}
}

// PollEagerly says whether there are processes whose activity is not reported.
func (s *Store) PollEagerly(eager bool) {
	if !s.feed.eager.Swap(eager) && eager {
		s.feed.look()
	}
}

// announce is Notice for this process and all others.
func (s *Store) announce(activity Activity) {
	s.Notice(activity)
	s.activity.tell(activity)
}

func (a *activity) tell(activity Activity) {
	if notify := a.notify.Load(); notify != nil {
		(*notify)(activity)
	}
}

func (a *activity) matched(messages []*engine.Message, p *proposal) {
	notify := a.onMatch.Load()
	for i := 0; notify != nil && i < len(messages); i++ {
		for _, match := range p.of(i) {
			if match.Delivers {
				(*notify)(messages[i].Tenant, match.Endpoint)
			}
		}
	}
}

func (a *activity) progress() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.progressed != nil {
		close(a.progressed)
		a.progressed = nil
	}
}

func (a *activity) nextProgress() <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.progressed == nil {
		a.progressed = make(chan struct{})
	}
	return a.progressed
}
