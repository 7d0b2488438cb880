package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/apitypes"
)

// What one tenant may have open. The store has six connections for the API, so some are always left for the others.
const (
	readsAtOnce, readsWaiting     = 3, 256
	dryRunsAtOnce, dryRunsWaiting = 1, 16
	pingsAtOnce                   = 16
)

// turnPatience is how long a request waits for its turn.
const turnPatience = 10 * time.Second

// turns bounds the requests of one kind that each tenant, or each source, has open.
type turns struct {
	atOnce, waiting int
	refusal         *problem

	mu sync.Mutex
	// queues has an entry only while there is a request.
	queues map[string]*turnQueue
}

type turnQueue struct {
	running chan struct{}
	// requests counts those that run and those that wait.
	requests int
}

func newTurns(what string, atOnce, waiting int) *turns {
	return &turns{
		atOnce: atOnce, waiting: waiting, queues: map[string]*turnQueue{},
		refusal: newProblem(http.StatusTooManyRequests, apitypes.CodeOverloaded, "too many %s are open: try again shortly, with fewer at once", what),
	}
}

// take waits for the owner's turn, which lasts until done is called.
func (t *turns) take(ctx context.Context, owner string) (done func(), err error) {
	queue := t.join(owner)
	if queue == nil {
		return nil, t.refusal
	}
	select {
	case queue.running <- struct{}{}:
		return func() { <-queue.running; t.leave(owner) }, nil
	case <-ctx.Done():
	case <-time.After(turnPatience):
	}
	t.leave(owner)
	return nil, t.refusal
}

func (t *turns) join(owner string) *turnQueue {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue := t.queues[owner]
	if queue == nil {
		queue = &turnQueue{running: make(chan struct{}, t.atOnce)}
		t.queues[owner] = queue
	}
	if queue.requests == t.atOnce+t.waiting {
		return nil
	}
	queue.requests++
	return queue
}

func (t *turns) leave(owner string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue := t.queues[owner]
	if queue.requests--; queue.requests == 0 {
		delete(t.queues, owner)
	}
}
