package actors

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// workerLinger is how long a tenant's worker waits for more, and so keeps the tenant's endpoints in memory.
const workerLinger = 5 * time.Second

// router does what appends have left: it routes deferred messages, and works off replays and cancellations.
// Each tenant that has such work gets a goroutine, and the store lets those take turns.
type router struct {
	node      *Node
	ownership *ownership
	routing   *dispatch.Routing
	running   sync.WaitGroup

	mu      sync.Mutex
	workers map[engine.Tenant]*tenantWorker
}

// tenantWorker is the inbox of one tenant's goroutine. The router's mutex guards tasks.
type tenantWorker struct {
	tasks []engine.Task
	wake  chan struct{}
}

// startRouter returns what waits for the router's end. It ends as soon as its ownership closes: it has nothing to drain.
func (n *Node) startRouter(o *ownership) (awaitEnd func()) {
	r := &router{node: n, ownership: o, routing: n.store.Dispatch.Routing(o.lease), workers: map[engine.Tenant]*tenantWorker{}}
	r.spawn(r.findWork)
	r.spawn(r.findReplayJobs)
	r.spawn(n.removeOld)
	r.spawn(n.rollUpStats)
	r.spawn(n.watchBacklogs)
	r.spawn(n.watchCertificates)
	r.spawn(r.hastenMisdated)
	if n.options.Consume != nil {
		r.spawn(n.options.Consume)
	}
	return r.running.Wait
}

func (r *router) spawn(work func(context.Context)) {
	r.running.Go(func() {
		defer func() {
			if reason := recover(); reason != nil {
				r.node.logPanic("the router", reason, debug.Stack())
				wait.Sleep(r.ownership.ctx, retryPause)
				r.ownership.abort()
			}
		}()
		work(r.ownership.ctx)
	})
}

func (r *router) findWork(ctx context.Context) {
	for ctx.Err() == nil {
		work, err := r.routing.NewWork(ctx)
		r.node.store.Failures.Report(failures.Routing, err)
		if err != nil {
			wait.Sleep(ctx, retryPause)
			continue
		}
		for tenant, tasks := range work {
			r.assign(tenant, tasks)
		}
		r.routing.Await(ctx)
	}
}

func (r *router) assign(tenant engine.Tenant, tasks []engine.Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w := r.workers[tenant]
	if w == nil {
		w = &tenantWorker{wake: make(chan struct{}, 1)}
		r.workers[tenant] = w
		r.spawn(func(ctx context.Context) { r.serve(ctx, tenant, w) })
	}
	w.tasks = append(w.tasks, tasks...)
	wait.Nudge(w.wake)
}

// serve alternates between a tenant's deferred messages and its tasks.
func (r *router) serve(ctx context.Context, tenant engine.Tenant, w *tenantWorker) {
	steps := r.routing.Tenant(tenant)
	for ctx.Err() == nil {
		steps.AddTasks(r.takeTasks(w))
		deferredFrom, err := steps.RouteDeferred(ctx)
		if !errors.Is(err, dispatch.ErrOvertaken) {
			r.node.store.Failures.ReportFor(failures.Routing, "tenant "+string(tenant), err)
		}
		started, stepped := time.Now(), false
		if err == nil {
			stepped, err = steps.StepTask(ctx, deferredFrom)
		}
		switch {
		case err != nil:
			wait.Sleep(ctx, retryPause)
		case deferredFrom != 0:
		case stepped: // it rests as long as it has worked on a task, to leave the database to live traffic
			w.await(ctx, min(time.Since(started), retryPause))
		case !w.await(ctx, workerLinger) && r.retire(tenant, w):
			return
		}
	}
}

func (r *router) takeTasks(w *tenantWorker) (tasks []engine.Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-w.wake:
	default:
	}
	tasks, w.tasks = w.tasks, nil
	return tasks
}

// await reports whether new work came in time.
func (w *tenantWorker) await(ctx context.Context, limit time.Duration) bool {
	select {
	case <-w.wake:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}

// retire reports false if work has come at the last moment.
func (r *router) retire(tenant engine.Tenant, w *tenantWorker) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(w.wake) > 0 {
		return false
	}
	delete(r.workers, tenant)
	return true
}
