package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

const maxNamedMessages = 1000

// PreviewReplay counts what a replay would send, and changes nothing.
func (c *Call) PreviewReplay(ctx context.Context, id engine.EndpointID, request control.ReplayRequest) (*control.ReplayPreview, error) {
	ctx, err := c.begin(ctx, Replay)
	if err := cmp.Or(err, completeReplay(&request)); err != nil {
		return nil, err
	}
	done, err := c.service.turns[dryRunTurn].take(ctx, string(c.tenant))
	if err != nil {
		return nil, err
	}
	defer done()
	return c.service.store.Control.PreviewReplay(ctx, c.tenant, id, &request)
}

// StartReplay sends past messages to an endpoint.
func (c *Call) StartReplay(ctx context.Context, id engine.EndpointID, request control.ReplayRequest) (*query.Replay, error) {
	ctx, err := c.begin(ctx, Manage)
	if err := cmp.Or(err, completeReplay(&request)); err != nil {
		return nil, err
	}
	return c.service.store.Control.StartReplay(ctx, c.tenant, id, &request)
}

// Recover replays what has failed at an endpoint in a period, and ends its waits for retries, as a receiver wants that is well again.
func (c *Call) Recover(ctx context.Context, id engine.EndpointID, period engine.Period) (*query.Replay, error) {
	replay, err := c.StartReplay(ctx, id, control.ReplayRequest{Select: engine.SelectFailed, Since: period.Since, Until: period.Until})
	if err != nil {
		return nil, err
	}
	if e, err := c.Endpoint(ctx, id); err != nil || !e.Workload.Retrying && e.Circuit.Cooldown == 0 {
		return replay, err
	}
	claim := c.claim
	c.claim = nil // it stands for one change, and this one does no harm twice
	_, err = c.SendNow(ctx, id)
	c.claim = claim
	return replay, err
}

// completeReplay checks a request, in which named messages need no selection.
func completeReplay(r *control.ReplayRequest) error {
	if r.MessageIDs != nil {
		if len(r.MessageIDs) == 0 || len(r.MessageIDs) > maxNamedMessages { // an empty list must not mean everything
			return input.Invalid("message_ids", "list 1 to %d ids, or leave the field out", maxNamedMessages)
		}
		r.Select = cmp.Or(r.Select, engine.SelectAll)
	}
	if selection := api.Selection(r.Select); !slices.Contains(selection.Values(), selection) {
		return input.Invalid("select", "use one of %q, or name the messages in message_ids", selection.Values())
	}
	if r.EventTypes != nil {
		if err := engine.ValidateTypePatterns("event_types", r.EventTypes); err != nil {
			return err
		}
	}
	return checkPeriod(engine.Period{Since: r.Since, Until: r.Until})
}

// Replays lists an endpoint's replays.
func (c *Call) Replays(ctx context.Context, id engine.EndpointID, paging engine.Paging) (*engine.List[*query.Replay], error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.Replays(ctx, c.tenant, id, paging)
}

// Replay returns a replay's progress.
func (c *Call) Replay(ctx context.Context, endpoint engine.EndpointID, id engine.ReplayID) (*query.Replay, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.Replay(ctx, c.tenant, endpoint, id)
}

// ReplayDeliveries lists the deliveries that a replay has made.
func (c *Call) ReplayDeliveries(ctx context.Context, endpoint engine.EndpointID, id engine.ReplayID, status engine.DeliveryStatus,
	paging engine.Paging,
) (*engine.List[Delivery], error) {
	ctx, err := c.begin(ctx, Read)
	if err := cmp.Or(err, checkFilter("status", api.DeliveryStatus(status))); err != nil {
		return nil, err
	}
	list, err := c.service.store.Query.ReplayDeliveries(ctx, c.tenant, endpoint, id, status, paging)
	if err != nil {
		return nil, err
	}
	return c.explain(ctx, list), nil
}

// CancelReplay cancels a replay and its pending deliveries.
func (c *Call) CancelReplay(ctx context.Context, endpoint engine.EndpointID, id engine.ReplayID) (*query.Replay, error) {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return nil, err
	}
	return c.service.store.Control.CancelReplay(ctx, c.tenant, endpoint, id)
}
