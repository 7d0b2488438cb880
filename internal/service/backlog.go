package service

import (
	"cmp"
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

// CountCancel counts what CancelDeliveries would take, and returns the bound that keeps later messages out of it.
func (c *Call) CountCancel(ctx context.Context, id engine.EndpointID, request control.CancelRequest) (matched int64, until time.Time, err error) {
	ctx, err = c.begin(ctx, Replay)
	if err := cmp.Or(err, checkCancel(&request)); err != nil {
		return 0, until, err
	}
	done, err := c.service.turns[dryRunTurn].take(ctx, string(c.tenant))
	if err != nil {
		return 0, until, err
	}
	defer done()
	return c.service.store.Control.CountCancel(ctx, c.tenant, id, request)
}

// CancelDeliveries cancels some of an endpoint's pending deliveries.
func (c *Call) CancelDeliveries(ctx context.Context, id engine.EndpointID, request control.CancelRequest) (*query.Task, error) {
	ctx, err := c.begin(ctx, Manage)
	if err := cmp.Or(err, checkCancel(&request)); err != nil {
		return nil, err
	}
	return c.service.store.Control.CancelDeliveries(ctx, c.tenant, id, &request)
}

// checkCancel lets nothing that is empty or forgotten mean everything.
func checkCancel(r *control.CancelRequest) error {
	switch {
	case r.MessageIDs != nil && r.DeliveryIDs != nil:
		return input.Invalid("delivery_ids", "give either these or message_ids")
	case r.MessageIDs != nil && (len(r.MessageIDs) == 0 || len(r.MessageIDs) > maxNamedMessages):
		return input.Invalid("message_ids", "list 1 to %d ids, or leave the field out", maxNamedMessages)
	case r.DeliveryIDs != nil && (len(r.DeliveryIDs) == 0 || len(r.DeliveryIDs) > maxNamedMessages):
		return input.Invalid("delivery_ids", "list 1 to %d ids, or leave the field out", maxNamedMessages)
	case r.EventTypes != nil:
		return cmp.Or(engine.ValidateTypePatterns("event_types", r.EventTypes), checkPeriod(r.Period))
	case r.MessageIDs == nil && r.DeliveryIDs == nil && r.Since.IsZero() && r.Until.IsZero():
		return input.Invalid("event_types", `say what to cancel, by types, ids or time: the type "*" takes all that is pending`)
	default:
		return checkPeriod(r.Period)
	}
}

// SendNow ends an endpoint's waits for retries and for its breaker.
func (c *Call) SendNow(ctx context.Context, id engine.EndpointID) (*query.Task, error) {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return nil, err
	}
	return c.service.store.Control.SendNow(ctx, c.tenant, id)
}

// CountErasure counts what EraseMessages would take.
func (c *Call) CountErasure(ctx context.Context, orderingKey string) (int64, error) {
	ctx, err := c.begin(ctx, Administer)
	if err := cmp.Or(err, checkErasure(orderingKey)); err != nil {
		return 0, err
	}
	return c.service.store.Control.CountErasure(ctx, c.tenant, orderingKey)
}

// EraseMessages is ErasePayload for each message that has an ordering key.
func (c *Call) EraseMessages(ctx context.Context, orderingKey string) (*query.Task, error) {
	ctx, err := c.begin(ctx, Administer)
	if err := cmp.Or(err, checkErasure(orderingKey)); err != nil {
		return nil, err
	}
	return c.service.store.Control.EraseMessages(ctx, c.tenant, orderingKey)
}

func checkErasure(orderingKey string) error {
	if orderingKey == "" {
		return input.Invalid("ordering_key", "it is required: give the key whose messages are to be erased")
	}
	return engine.ValidateLabel("ordering_key", orderingKey)
}

// Task returns the progress of a cancellation, a send-now or an erasure.
func (c *Call) Task(ctx context.Context, id engine.TaskID) (*query.Task, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.Task(ctx, c.tenant, id)
}
