package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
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
	if err := cmp.Or(checkPeriod(filter.Period), checkFilter("status", api.DeliveryStatus(filter.Status))); err != nil {
		return nil, err
	}
	list, err := c.service.store.Query.Deliveries(ctx, c.tenant, id, filter, paging)
	if err != nil {
		return nil, err
	}
	return c.service.explain(ctx, list), nil
}

func (s *Service) explain(ctx context.Context, list *engine.List[*query.Delivery]) *engine.List[Delivery] {
	ctx, cancel := context.WithTimeout(ctx, inFlightTimeout)
	defer cancel()
	inFlight := map[engine.EndpointID][]engine.Place{}
	now := s.store.Nodes.Now()
	return withItems(list, func(_ int, d *query.Delivery) Delivery {
		switch {
		case d.Status != engine.Pending:
			return Delivery{Delivery: d}
		case s.deliveryOff:
			return Delivery{Delivery: d, WaitingFor: engine.WaitPaused}
		}
		endpoint := &d.Endpoint
		places, asked := inFlight[endpoint.ID]
		if !asked && ctx.Err() == nil {
			places = s.deliverer.InFlight(ctx, endpoint.ID)
			inFlight[endpoint.ID] = places
		}
		d.Waiting.InFlight = slices.Contains(places, d.Place)
		explained := Delivery{Delivery: d, WaitingFor: endpoint.WaitingFor(d.Waiting, now)}
		if !d.Waiting.InFlight {
			explained.NextAttemptAt = endpoint.NotBefore(d.Waiting.DueAt, now)
		}
		return explained
	})
}
