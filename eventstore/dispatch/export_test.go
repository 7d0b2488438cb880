package dispatch

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
)

func (s *Store) SetActorTimeout(timeout time.Duration) { s.actorTimeout = timeout }

// ReadThenTakeOver has a router read its page, and returns what gives it another lease.
func (r *TenantRouter) ReadThenTakeOver(ctx context.Context) (func(engine.Lease), error) {
	return func(lease engine.Lease) { r.lease = lease }, r.readDeferred(ctx)
}

// QueueLast stores the last step of a replay, with one message.
func (r *TenantRouter) QueueLast(ctx context.Context, task engine.Task, m *engine.LoggedMessage) error {
	step := taskStep{progress: m.Position, done: true}
	step.queued.add(task.Endpoint, m, false)
	_, err := r.advance(ctx, task, &step)
	return err
}
