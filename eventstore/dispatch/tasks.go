package dispatch

import (
	"context"
	"errors"
	"fmt"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/failures"
)

const (
	// cancelStep is small because the log is locked for a step's statement.
	cancelStep = 500
	// purgeStep is about how many rows of one table a step deletes for a deleted tenant.
	purgeStep = 2000
)

// AddTasks takes tasks that Routing.NewWork gave.
func (r *TenantRouter) AddTasks(tasks []engine.Task) { r.tasks.Add(tasks...) }

// StepTask does a bounded part of the next task that is ready, and reports whether there
// was one. deferredFrom is what RouteDeferred has returned since the last AddTasks.
func (r *TenantRouter) StepTask(ctx context.Context, deferredFrom engine.Position) (stepped bool, err error) {
	task, found := r.tasks.Next(deferredFrom)
	if !found {
		return false, nil
	}
	done, err := r.step(ctx, task)
	if !errors.Is(err, ErrOvertaken) {
		r.store.db.Failures.ReportFor(failures.Tasks, fmt.Sprintf("tenant %s, %s at %d", r.tenant, task.Kind, task.Position), err)
	}
	if err == nil && done {
		r.tasks.Done(task)
		delete(r.cursors, task.Position)
	}
	return true, err
}

func (r *TenantRouter) step(ctx context.Context, task engine.Task) (done bool, err error) {
	// The reply to its last step may have been lost.
	err = r.store.db.Router.ScanInTurn(ctx, r.tenant, `SELECT done FROM hookline.tasks WHERE position = $1`, []any{task.Position}, &done)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return true, nil
	case err != nil || done:
		return done, err
	case task.Kind == engine.EventReplayRequested:
		if found, err := r.stepReopen(ctx, task); found || err != nil {
			return false, err
		}
		return r.stepReplay(ctx, task)
	case task.Kind == engine.EventBacklogCancelled:
		return r.stepCancelChosen(ctx, task)
	case task.Kind == engine.EventBacklogHastened, task.Kind == engine.EventEndpointUpdated, task.Kind == engine.EventEndpointDisabled:
		return r.stepHasten(ctx, task)
	case task.Kind == engine.EventErasureRequested:
		return r.stepErase(ctx, task)
	case task.Kind == engine.EventTenantDeleted:
		return r.stepPurge(ctx, task)
	default:
		return r.stepCancel(ctx, task)
	}
}

func (r *TenantRouter) stepCancel(ctx context.Context, task engine.Task) (done bool, err error) {
	var endpoints []engine.EndpointID
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.cancel_deliveries($1, $2, $3)`, []any{task.Position, cancelStep}, &endpoints, &done)
	if err != nil {
		return false, err
	}
	r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, endpoints...)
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

func (r *TenantRouter) advance(ctx context.Context, task engine.Task, step *taskStep) (done bool, err error) {
	c := &step.queued
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.advance_task($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, []any{
		task.Position, step.progress, step.skipped, step.done, pg.NotNull(c.messages), c.messageIDs, c.lanes, c.undecided, pg.NotNull(step.hastened),
		r.store.db.Clock.Now(),
	})
	if err != nil {
		return false, err
	}
	switch {
	case len(step.hastened) > 0:
		r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, task.Endpoint)
	case task.Endpoint.IsZero():
		r.store.journal.PassOnHints(stamp, journal.HintWake, r.tenant)
	default:
		r.store.journal.PassOnHints(stamp, journal.HintWake, r.tenant, task.Endpoint)
	}
	return step.done, nil
}

// stepReopen reopens some of a catch-up's failed deliveries, and reports whether there were any.
func (r *TenantRouter) stepReopen(ctx context.Context, task engine.Task) (found bool, err error) {
	var causes, messages []int64
	err = r.store.db.Router.ScanInTurn(ctx, r.tenant, `SELECT * FROM hookline.failed_in_outage($1, $2)`, []any{task.Position, replayStepSize},
		nil, &causes, &messages)
	if err != nil || len(causes) == 0 {
		return false, err
	}
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.reopen_deliveries($1, $2, $3, $4)`, []any{task.Position, causes, messages})
	if err == nil {
		r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, task.Endpoint)
	}
	return true, err
}

// purgeCursor is how far the removal of a deleted tenant's data has come.
type purgeCursor struct {
	task, message engine.Position
	key           string
}

func (r *TenantRouter) stepPurge(ctx context.Context, task engine.Task) (done bool, err error) {
	cursor := r.purged
	if cursor.task != task.Position {
		cursor = purgeCursor{task: task.Position}
	}
	if err := r.write(ctx, `SELECT * FROM hookline.purge_tenant($1, $2, $3, $4)`,
		[]any{task.Position, purgeStep, cursor.message, cursor.key}, &cursor.message, &cursor.key, &done); err != nil {
		return false, err
	}
	if r.purged = cursor; !done {
		return false, nil
	}
	return r.advance(ctx, task, &taskStep{done: true})
}
