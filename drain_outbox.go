package hookline

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/setup"
)

func (e *Engine) startOutbox(ctx context.Context) error {
	if e.config.OutboxURL == "" {
		return nil
	}
	if e.config.DeliveryOff {
		// A restored copy would take the rows away from the real server.
		e.log.Warn("HOOKLINE_DELIVERY is off: this process leaves the outbox alone")
		return nil
	}
	box, err := setup.OpenOutbox(ctx, e.config.OutboxURL)
	if err != nil {
		return err
	}
	e.onClose(box.Close)
	e.outbox = box.For(e.store.Nodes.Installation())
	gauges, err := box.Observe(e.telemetry.MeterProvider)
	if err != nil {
		return err
	}
	e.closers = append(e.closers, gauges.Unregister)

	running, stop := context.WithCancel(context.Background())
	var draining sync.WaitGroup
	draining.Go(func() {
		if e.store.Nodes.AwaitUpgrade(running) {
			box.Drain(running, outboxLog{e.store.Nodes.Installation(), e.store}, e.outboxOptions())
		}
	})
	e.stoppers = append(e.stoppers, func(context.Context) {
		stop()
		draining.Wait()
	})
	return nil
}

// outboxOptions are a poll every 100 ms and a lock of 30 s by default. The lock has to outlast a busy tenant's wait.
func (e *Engine) outboxOptions() outbox.Options {
	return outbox.Options{
		MaxPayload: e.config.MaxPayload, Logger: e.log,
		Report:      func(err error) { e.store.Failures.Report(failures.Outbox, err) },
		Poll:        max(e.config.PollInterval/5, 10*time.Millisecond),
		LockTimeout: max(e.config.Lease, time.Second) * 15 / 2,
	}
}

// outboxLog is the store as an outbox.Log.
type outboxLog struct {
	nodes.Installation
	store *eventstore.Store
}

func (l outboxLog) Publish(ctx context.Context, messages []*engine.Message) error {
	switch _, err := l.store.Journal.Publish(ctx, messages...); {
	case errors.Is(err, engine.ErrOverloaded):
		return outbox.ErrBusy
	case errors.Is(err, engine.ErrIdempotencyConflict):
		return &outbox.RefusedError{Reason: "idempotency_key: it was used for a message with another type, ordering_key, channels or data: use a new key"}
	case errors.Is(err, engine.ErrTenantDeleted):
		// Not discarded: the row was committed, and the deletion may have been a mistake.
		return &outbox.RefusedError{All: true, Reason: "tenant: it has been deleted: run `hookline outbox discard --tenant NAME`, or set it up again and retry"}
	case errors.Is(err, engine.ErrNotTenantsID):
		return &outbox.RefusedError{All: true, Reason: "tenant: this is a tenant's external_id: publish under its id"}
	case errors.Is(err, engine.ErrNoTenant):
		return &outbox.RefusedError{All: true, Reason: "tenant: there is no such tenant: create it, and run `hookline outbox retry`"}
	default:
		return err
	}
}

func (l outboxLog) Remember(ctx context.Context, box [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error) {
	return l.store.Catalog.RememberOutboxRows(ctx, box, rows)
}

func (l outboxLog) Forget(ctx context.Context, box [16]byte, ids []engine.MessageID) error {
	return l.store.Catalog.ForgetOutboxRows(ctx, box, ids)
}
