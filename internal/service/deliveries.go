package service

import (
	"cmp"
	"context"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

// inFlightTimeout bounds the time that one request spends asking the actors what they have open.
const inFlightTimeout = time.Second

// Delivery is a delivery with what it waits for.
type Delivery struct {
	*query.Delivery
	// WaitingFor is empty unless it is pending.
	WaitingFor engine.WaitReason
	// NextAttemptAt is zero unless a clock holds it back.
	NextAttemptAt time.Time
}

// Deliveries lists an endpoint's deliveries.
func (c *Call) Deliveries(ctx context.Context, id engine.EndpointID, filter query.DeliveryFilter, paging engine.Paging) (*engine.List[Delivery], error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	if err := checkDeliveryFilter(filter); err != nil {
		return nil, err
	}
	list, err := c.service.store.Query.Deliveries(ctx, c.tenant, id, filter, paging)
	if err != nil {
		return nil, err
	}
	return c.explain(ctx, list), nil
}

func checkDeliveryFilter(filter query.DeliveryFilter) error {
	if filter.Unrecovered && filter.Status != engine.Failed {
		return input.Invalid("unrecovered", "only failed deliveries recover: give status=failed too")
	}
	return cmp.Or(checkPeriod(filter.Period), checkFilter("status", api.DeliveryStatus(filter.Status)))
}

// explain is the one way by which deliveries are listed. It leaves out those that the caller may not see.
func (c *Call) explain(ctx context.Context, list *engine.List[*query.Delivery]) *engine.List[Delivery] {
	s := c.service
	list.Items = withoutHidden(c, list.Items, func(d *query.Delivery) engine.MessageType { return d.Type })
	ctx, cancel := context.WithTimeout(ctx, inFlightTimeout)
	defer cancel()
	actors := map[engine.EndpointID]engine.Sending{}
	nobodySends := s.deliveryOff && !s.store.Nodes.AnyDelivers(ctx)
	now := s.store.Nodes.Now()
	return withItems(list, func(_ int, d *query.Delivery) Delivery {
		c.maskAnswers(d)
		switch {
		case d.Status != engine.Pending:
			return Delivery{Delivery: d}
		case nobodySends:
			return Delivery{Delivery: d, WaitingFor: engine.WaitPaused}
		}
		endpoint := &d.Endpoint
		sending, asked := actors[endpoint.ID]
		if !asked && ctx.Err() == nil {
			sending = s.deliverer.Sending(ctx, endpoint.ID)
			actors[endpoint.ID] = sending
		}
		explained := Delivery{Delivery: d, WaitingFor: endpoint.WaitingFor(d.Place, d.Waiting, &sending, now)}
		if explained.WaitingFor != engine.WaitInFlight {
			explained.NextAttemptAt = endpoint.NotBefore(d.Waiting.DueAt, now)
		}
		return explained
	})
}
