package journal

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/fair"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// A batch's outcomes, and its other requests, each end at the one that reaches these. Every tenant waits for a
	// whole batch, so they are weighed by what they cost Postgres, in successes.
	batchWeight = 1000
	batchBytes  = 4 << 20
	// The weights of a message, and of whatever is stored one by one: a failure or a change.
	messageWeight, singleWeight = 2, 5
	// A success holds nothing up, so it waits this long for others to share its
	// commit, unless its actor is well on the way to running too far ahead.
	successDelay   = 25 * time.Millisecond
	urgentRunAhead = engine.MaxUncommitted / 4

	// callerTries is how often a request is tried while someone waits for the answer.
	callerTries   = 3
	callerTimeout = pg.StatementTimeout
	maxRetryPause = 500 * time.Millisecond
)

var errClosed = errors.New("the store is closed")

// request is what one caller wants appended.
type request struct {
	tenant  engine.Tenant
	attempt *recordedAttempt
	// changes each depend on the attempt or change before them.
	changes  []*Change
	messages []*engine.Message
	// proposal is nil if the appender is to match the messages.
	proposal *proposal
	// deferredThrough is set by the append, if the first message's tenant had its messages deferred: the last of them.
	deferredThrough engine.Position
	// known is set by the append: known[i] says that messages[i] was stored before.
	known map[int]bool

	// mayBeStored says that the messages' ids have to be looked for.
	mayBeStored bool
	// alone keeps the request out of others' batches, to find which one Postgres rejects.
	alone     bool
	tries     int
	abandoned atomic.Bool
	// done is called once, on the appender's goroutine.
	done func(error)
}

// appender is the group commit: one goroutine writes whatever has queued up
// while it wrote the last batch. Nobody who waits for an answer waits for more.
type appender struct {
	store *Store

	mu sync.Mutex
	// Outcomes have their own queue, so that a flood of messages cannot stall delivery.
	outcomes, callers fair.Queue[*request]
	// isolated go first, each by itself.
	isolated []*request
	closed   bool
	// outcomesDue says that the outcomes go with the next batch; delay sets it.
	outcomesDue bool
	delay       *time.Timer

	failure atomic.Pointer[failure]
	wake    chan struct{}
	cancel  context.CancelFunc
	stopped chan struct{}
}

type failure struct {
	err error
	at  time.Time
}

func startAppender(store *Store) *appender {
	// It ends with an outdated process too, whose stop would else wait for outcomes that can never be stored.
	ctx, cancel := context.WithCancel(store.nodes.Lifetime())
	a := &appender{store: store, wake: make(chan struct{}, 1), cancel: cancel, stopped: make(chan struct{})}
	a.delay = time.AfterFunc(successDelay, func() {
		a.mu.Lock()
		a.outcomesDue = a.outcomes.Len() > 0
		a.mu.Unlock()
		wait.Nudge(a.wake)
	})
	go a.run(ctx)
	return a
}

func (a *appender) stop() {
	a.cancel()
	<-a.stopped
}

// trouble returns the error of the last append, if it failed a moment ago.
func (a *appender) trouble() error {
	if f := a.failure.Load(); f != nil && time.Since(f.at) < 2*maxRetryPause {
		return f.err
	}
	return nil
}

func (a *appender) submit(r *request) {
	a.mu.Lock()
	closed, wake := a.closed, true
	switch {
	case closed:
	case r.attempt != nil:
		a.outcomes.Push(r.tenant, r)
		wake = r.attempt.Result != engine.Succeeded || r.attempt.RunAhead >= urgentRunAhead
		a.outcomesDue = a.outcomesDue || wake
		if a.outcomes.Len() == 1 && !wake {
			a.delay.Reset(successDelay)
		}
	default:
		a.callers.Push(r.tenant, r)
	}
	a.mu.Unlock()
	if closed {
		r.done(pg.Classify(errClosed))
	} else if wake {
		wait.Nudge(a.wake)
	}
}

// await submits a request and waits for its answer. finished runs once the
// appender has let go of the request, even if the caller has given up by then.
func (a *appender) await(ctx context.Context, r *request, finished func()) error {
	answer := make(chan error, 1)
	r.done = func(err error) {
		finished()
		answer <- err
	}
	a.submit(r)
	timeLimit := time.NewTimer(callerTimeout)
	defer timeLimit.Stop()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		r.abandoned.Store(true)
		return pg.Classify(ctx.Err())
	case <-timeLimit.C:
		r.abandoned.Store(true)
		return pg.Classify(context.DeadlineExceeded)
	}
}

func (a *appender) run(ctx context.Context) {
	defer close(a.stopped)
	var (
		pause  time.Duration
		reused batch
	)
	for ctx.Err() == nil {
		requests := a.take()
		if len(requests) == 0 {
			select {
			case <-a.wake:
			case <-ctx.Done():
			}
			continue
		}
		err := a.store.appendBatch(ctx, &reused, requests)
		switch {
		case err == nil:
			pause = 0
			a.failure.Store(nil)
			a.store.db.Failures.Report(failures.Append, nil)
		case pg.Rejected(err):
			a.isolate(requests, err)
		default:
			a.retry(requests, err)
			wait.Sleep(ctx, pause)
			pause = min(2*pause+25*time.Millisecond, maxRetryPause)
		}
	}
	a.mu.Lock()
	left := a.isolated
	for _, queue := range []*fair.Queue[*request]{&a.outcomes, &a.callers} {
		for queue.Len() > 0 {
			left = append(left, queue.Pop())
		}
	}
	a.isolated, a.closed = nil, true
	a.mu.Unlock()
	for _, r := range left {
		r.done(pg.Classify(errClosed))
	}
}

// take returns the next batch. Tenants take turns, and the outcomes of each keep their order.
func (a *appender) take() (taken []*request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.isolated) > 0 {
		taken, a.isolated = []*request{a.isolated[0]}, a.isolated[1:]
		return taken
	}
	if a.outcomesDue {
		taken = make([]*request, 0, min(a.outcomes.Len(), batchWeight)+min(a.callers.Len(), batchWeight))
		for weight := 0; weight < batchWeight && a.outcomes.Len() > 0; weight += taken[len(taken)-1].weight() {
			taken = append(taken, a.outcomes.Pop())
		}
		a.outcomesDue = a.outcomes.Len() > 0
	}

	var (
		weight, bytes int
		keys          keySet
		later         []*request
	)
	for weight < batchWeight && bytes < batchBytes && a.callers.Len() > 0 {
		switch r := a.callers.Pop(); {
		case r.abandoned.Load():
			r.done(pg.Classify(context.Canceled))
		case !keys.claim(r.messages): // a second use of a key waits for the next batch, where the first is there to be found
			later = append(later, r)
		default:
			weight, bytes, taken = weight+r.weight(), bytes+payloadBytes(r.messages), append(taken, r)
		}
	}
	for _, r := range slices.Backward(later) {
		a.callers.PushFront(r.tenant, r)
	}
	return taken
}

func (r *request) weight() int {
	weight := messageWeight*len(r.messages) + singleWeight*len(r.changes)
	switch {
	case r.proposal != nil:
		return weight + len(r.proposal.matches)/2
	case r.attempt == nil:
		return weight
	case r.attempt.Result == engine.Succeeded && r.attempt.circuit == "":
		return weight + 1
	default:
		return weight + singleWeight
	}
}

// putBack returns requests to the front of their queues.
func (a *appender) putBack(requests []*request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range slices.Backward(requests) {
		r.mayBeStored = true
		switch {
		case r.alone:
			a.isolated = slices.Insert(a.isolated, 0, r)
		case r.attempt != nil:
			a.outcomes.PushFront(r.tenant, r)
			a.outcomesDue = true
		default:
			a.callers.PushFront(r.tenant, r)
		}
	}
}

// retry tries outcomes for as long as it takes, and the rest a few times.
func (a *appender) retry(requests []*request, err error) {
	a.failure.Store(&failure{err, time.Now()})
	a.store.db.Failures.Report(failures.Append, err)
	a.store.db.ReconnectAfter(err)
	a.store.announce(Decided) // it may have been stored after all
	a.store.announce(Deferred)
	a.putBack(slices.DeleteFunc(requests, func(r *request) bool {
		if r.tries++; r.attempt != nil || r.tries < callerTries {
			return false
		}
		r.done(pg.Classify(err))
		return true
	}))
}

// isolate makes sure that a request which Postgres rejects fails by itself.
func (a *appender) isolate(requests []*request, err error) {
	if requests[0].alone {
		a.store.db.Log.Error("the database rejected a write", "error", err)
		requests[0].done(err)
		return
	}
	for _, r := range requests {
		r.alone = true
	}
	a.putBack(requests)
}

type tenantKey struct {
	tenant engine.Tenant
	key    string
}

type keySet map[tenantKey]bool

// claim adds the messages' idempotency keys, unless one of them is there already.
func (s *keySet) claim(messages []*engine.Message) bool {
	for _, m := range messages {
		if m.IdempotencyKey != "" && (*s)[tenantKey{m.Tenant, m.IdempotencyKey}] {
			return false
		}
	}
	for _, m := range messages {
		if m.IdempotencyKey == "" {
			continue
		}
		if *s == nil {
			*s = keySet{}
		}
		(*s)[tenantKey{m.Tenant, m.IdempotencyKey}] = true
	}
	return true
}

func payloadBytes(messages []*engine.Message) (total int) {
	for _, m := range messages {
		total += m.Size()
	}
	return total
}
