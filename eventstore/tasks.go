package eventstore

import (
	"context"
	"errors"
	"slices"

	"github.com/hookline/hookline/engine"
)

// cancelStep is small because the log is locked for a step's statement.
const cancelStep = 500

// Task is an event whose consequences the router works off in steps.
type Task struct {
	Position engine.Position
	Kind     engine.EventKind
	Endpoint engine.EndpointID
}

// AddTasks takes tasks that Routing.NewWork gave. Those that cancel get the next turns.
func (r *TenantRouter) AddTasks(tasks []Task) {
	for _, task := range tasks {
		if task.Kind == engine.EventReplayRequested {
			r.tasks = append(r.tasks, task)
		} else {
			r.tasks = slices.Insert(r.tasks, 0, task)
		}
	}
}

// ready reports whether a task may go on. A replay waits for the endpoint's earlier
// ones, a tenant's deletion for all earlier tasks, and each for the messages before it.
func (r *TenantRouter) ready(task Task, deferredFrom engine.Position) bool {
	if deferredFrom != 0 && deferredFrom < task.Position {
		return false
	}
	if task.Kind != engine.EventReplayRequested && task.Kind != engine.EventTenantDeleted {
		return true
	}
	return !slices.ContainsFunc(r.tasks, func(other Task) bool {
		return other.Position < task.Position && (task.Kind == engine.EventTenantDeleted || (other.Kind == task.Kind && other.Endpoint == task.Endpoint))
	})
}

// StepTask does a bounded part of the next task that is ready, and reports whether there
// was one. deferredFrom is what RouteDeferred has returned since the last AddTasks.
func (r *TenantRouter) StepTask(ctx context.Context, deferredFrom engine.Position) (stepped bool, err error) {
	index := slices.IndexFunc(r.tasks, func(task Task) bool { return r.ready(task, deferredFrom) })
	if index < 0 {
		return false, nil
	}
	task := r.tasks[index]
	// Those that had to wait go to the back too, so that the next search does not pass them again.
	r.tasks = append(r.tasks[index+1:], r.tasks[:index]...)
	done, err := r.step(ctx, task)
	if err != nil || !done {
		r.tasks = append(r.tasks, task)
	}
	return true, err
}

func (r *TenantRouter) step(ctx context.Context, task Task) (done bool, err error) {
	// The reply to its last step may have been lost.
	err = r.store.router.scanInTurn(ctx, r.tenant, `SELECT done FROM hookline.tasks WHERE position = $1`, []any{task.Position}, &done)
	switch {
	case errors.Is(err, ErrNotFound):
		return true, nil
	case err != nil || done:
		return done, err
	case task.Kind == engine.EventReplayRequested:
		if found, err := r.stepReopen(ctx, task); found || err != nil {
			return false, err
		}
		return r.stepReplay(ctx, task)
	case task.Kind == engine.EventTenantDeleted:
		return r.stepPurge(ctx, task)
	default:
		return r.stepCancel(ctx, task)
	}
}

func (r *TenantRouter) stepCancel(ctx context.Context, task Task) (done bool, err error) {
	var endpoints []engine.EndpointID
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.cancel_deliveries($1, $2, $3)`, []any{task.Position, cancelStep}, &endpoints, &done)
	if err != nil {
		return false, err
	}
	var h hints
	for _, endpoint := range endpoints {
		h = h.add(HintRewind, r.tenant, endpoint)
	}
	r.store.feed.decided(stamp, h)
	return done, nil
}

// taskStep is what a step of a replay has found. Any other task ends with one that is only done.
type taskStep struct {
	queued   deliveryColumns
	hastened []int64
	skipped  int
	progress engine.Position
	done     bool
}

func (r *TenantRouter) advance(ctx context.Context, task Task, step *taskStep) (done bool, err error) {
	c := &step.queued
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.advance_task($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, []any{
		task.Position, step.progress, step.skipped, step.done, notNull(c.messages), c.messageIDs, c.lanes, c.undecided, notNull(step.hastened),
	})
	if err != nil {
		return false, err
	}
	var h hints
	if len(step.hastened) > 0 {
		h = h.add(HintRewind, r.tenant, task.Endpoint)
	} else if !task.Endpoint.IsZero() {
		h = h.add(HintWake, r.tenant, task.Endpoint)
	}
	r.store.feed.decided(stamp, h)
	return step.done, nil
}
