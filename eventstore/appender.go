package eventstore

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
)

const (
	// A batch ends at the request that reaches one of these.
	batchItems = 2000
	batchBytes = 8 << 20

	// A success holds nothing up, so it waits this long for others to share its
	// commit, unless its actor is well on the way to running too far ahead.
	successPatience = 25 * time.Millisecond
	urgentRunAhead  = engine.MaxUncommitted / 4

	// maxQueuedChanges bounds the waiting requests that are neither publishes,
	// which admission bounds, nor outcomes, which each actor bounds.
	maxQueuedChanges = 4096

	// callerTries is how often a request is tried while someone waits for the answer.
	callerTries    = 3
	callerPatience = statementTimeout
	maxRetryPause  = 500 * time.Millisecond
)

var errClosed = errors.New("the store is closed")

// request is what one caller wants appended.
type request struct {
	attempt *recordedAttempt
	// changes each depend on the attempt or change before them.
	changes  []*change
	messages []*engine.Message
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
	outcomes, callers []*request
	closed            bool
	// outcomesDue says that the outcomes go with the next batch; patience sets it.
	outcomesDue bool
	patience    *time.Timer

	queuedChanges atomic.Int32
	failure       atomic.Pointer[failure]
	wake          chan struct{}
	cancel        context.CancelFunc
	stopped       chan struct{}
}

type failure struct {
	err error
	at  time.Time
}

func startAppender(store *Store) *appender {
	ctx, cancel := context.WithCancel(context.Background())
	a := &appender{store: store, wake: make(chan struct{}, 1), cancel: cancel, stopped: make(chan struct{})}
	a.patience = time.AfterFunc(successPatience, func() {
		a.mu.Lock()
		a.outcomesDue = len(a.outcomes) > 0
		a.mu.Unlock()
		nudge(a.wake)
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
		a.outcomes = append(a.outcomes, r)
		wake = r.attempt.Result != engine.Succeeded || r.attempt.RunAhead >= urgentRunAhead
		a.outcomesDue = a.outcomesDue || wake
		if len(a.outcomes) == 1 && !wake {
			a.patience.Reset(successPatience)
		}
	default:
		a.callers = append(a.callers, r)
	}
	a.mu.Unlock()
	if closed {
		r.done(classify(errClosed))
	} else if wake {
		nudge(a.wake)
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
	patience := time.NewTimer(callerPatience)
	defer patience.Stop()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		r.abandoned.Store(true)
		return classify(ctx.Err())
	case <-patience.C:
		r.abandoned.Store(true)
		return classify(context.DeadlineExceeded)
	}
}

func (a *appender) appendChanges(ctx context.Context, changes ...*change) error {
	if a.queuedChanges.Add(1) > maxQueuedChanges {
		a.queuedChanges.Add(-1)
		return ErrOverloaded
	}
	return a.await(ctx, &request{changes: changes}, func() { a.queuedChanges.Add(-1) })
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
			if a.failure.Swap(nil) != nil {
				a.store.log.Info("the database accepts writes again")
			}
		case rejected(err):
			a.isolate(requests, err)
		default:
			a.retry(requests, err)
			sleep(ctx, pause)
			pause = min(2*pause+25*time.Millisecond, maxRetryPause)
		}
	}
	a.mu.Lock()
	left := slices.Concat(a.outcomes, a.callers)
	a.outcomes, a.callers, a.closed = nil, nil, true
	a.mu.Unlock()
	for _, r := range left {
		r.done(classify(errClosed))
	}
}

// take returns the next batch. Outcomes keep their order.
func (a *appender) take() []*request {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, queue := range []*[]*request{&a.outcomes, &a.callers} {
		if len(*queue) > 0 && (*queue)[0].alone {
			taken := []*request{(*queue)[0]}
			*queue = slices.Delete(*queue, 0, 1)
			return taken
		}
	}
	count := 0
	if a.outcomesDue {
		count = min(len(a.outcomes), batchItems)
		a.outcomesDue = count < len(a.outcomes)
	}
	taken := append(make([]*request, 0, count+min(len(a.callers), batchItems)), a.outcomes[:count]...)
	a.outcomes = slices.Delete(a.outcomes, 0, count)

	var (
		items, bytes int
		keys         keySet
	)
	a.callers = slices.DeleteFunc(a.callers, func(r *request) bool {
		if r.abandoned.Load() {
			r.done(classify(context.Canceled))
			return true
		}
		// A second use of a key waits for the next batch, where the first is there to be found.
		if items >= batchItems || bytes >= batchBytes || !keys.claim(r.messages) {
			return false
		}
		items += len(r.changes) + len(r.messages)
		bytes += payloadBytes(r.messages)
		taken = append(taken, r)
		return true
	})
	return taken
}

// putBack returns requests to the front of their queues.
func (a *appender) putBack(requests []*request) {
	split := slices.IndexFunc(requests, func(r *request) bool { return r.attempt == nil })
	if split < 0 {
		split = len(requests)
	}
	for _, r := range requests {
		r.mayBeStored = true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.outcomes = slices.Insert(a.outcomes, 0, requests[:split]...)
	a.outcomesDue = a.outcomesDue || split > 0
	a.callers = slices.Insert(a.callers, 0, requests[split:]...)
}

// retry tries outcomes for as long as it takes, and the rest a few times.
func (a *appender) retry(requests []*request, err error) {
	if a.failure.Swap(&failure{err, time.Now()}) == nil && !errors.Is(err, context.Canceled) {
		a.store.log.Error("cannot write to the database; trying again", "error", err)
	}
	a.store.reconnectAfter(err)
	a.putBack(slices.DeleteFunc(requests, func(r *request) bool {
		if r.tries++; r.attempt != nil || r.tries < callerTries {
			return false
		}
		r.done(classify(err))
		return true
	}))
}

// isolate makes sure that a request which Postgres rejects fails by itself.
func (a *appender) isolate(requests []*request, err error) {
	if requests[0].alone {
		a.store.log.Error("the database rejected a write", "error", err)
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
		total += len(m.Data)
	}
	return total
}

// nudge wakes whoever waits on a channel of capacity one, now or next.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
