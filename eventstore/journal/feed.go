package journal

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// eagerness divides the interval of polls while there are processes that cannot tell this one what they did.
	eagerness = 20
	// maxOwnVerdicts may wait for the subscription. Further ones are read from the database.
	maxOwnVerdicts = 1024
)

// VerdictStamp is what hookline.next_verdict gives.
type VerdictStamp struct {
	Number     int64
	LastChange engine.Position
	Server     engine.Server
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

	view atomic.Pointer[view]
	// These belong to the subscription: how far it has come in the view's log.
	verdict int64
	through engine.Position
	// tookOwnAt is when it last took a verdict first hand.
	polledAt, tookOwnAt time.Time

	// stale says that the database has something that did not come first hand.
	stale, eager atomic.Bool
	wake         chan struct{}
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
		case v.Server != f.view.Load().server:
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
	server       engine.Server
	head         mark
	swept        engine.Position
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
	v := f.view.Load()
	known, behind := v.lastKnown(), s.admission.behind()
	if err := s.db.Writes.QueryRow(ctx, `SELECT * FROM hookline.follow($1, $2, $3, $4)`, f.verdict, before, int64(f.through), behind).Scan(
		pg.Server(&r.server), &r.head.position, (*zeronull.UUID)(&r.head.id), &r.swept, &r.verdict, &r.changes, &r.endpoints, &r.tenants, &r.rewinds, &r.deferredFrom); err != nil {
		f.stale.Store(true)
		return nil, err
	}
	for i, tenant := range behind {
		s.admission.routed(engine.Tenant(tenant), r.deferredFrom[i], f.polledAt)
	}
	// Verdicts fall on the same server if its machine was set back with its memory.
	if r.server != v.server || r.verdict < f.verdict || v.ctx.Err() != nil {
		return nil, f.startOver(ctx)
	}

	v.polled(known, r.head)
	head := max(r.head.position, f.through) // a deleted tenant may have had the last event
	if r.swept > f.through {                // retention has taken changes that were never read here
		s.directory.reset(r.server, head)
		s.cache.forgetAll()
	}
	s.directory.advance(r.changes, head)
	if head > f.through && f.eager.Load() { // another process may have deferred something
		wait.Nudge(s.activity.wakeRouter)
	}
	f.through, f.verdict = head, max(f.verdict, min(r.verdict, before-1))
	s.activity.progress()
	return f.hintsOf(&r), nil
}

// hintsOf puts changes first: a delivery must not go out by older settings, or pass a replay.
func (f *feed) hintsOf(r *followed) (h hints) {
	for _, c := range r.changes {
		switch endpoint := engine.EndpointID(c.Endpoint); {
		case c.Kind == engine.EventMessageErased:
			f.store.cache.forget(engine.MessageID(c.Message))
		case c.Kind == engine.EventErasureFinished:
			f.store.cache.forgetAll()
		case c.Kind == engine.EventReplayRequested, c.Kind == engine.EventBacklogCancelled:
			h = h.add(HintRewind, c.Tenant, endpoint)
		case c.Terms != nil:
			h = h.add(HintTerms, c.Tenant, engine.EndpointID{})
			for _, waiting := range c.Waiting {
				h = h.add(HintWake, c.Tenant, engine.EndpointID(waiting))
			}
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
