package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// EndpointMessage is a message with its latest delivery to one endpoint, which has no attempts.
type EndpointMessage struct {
	Message *engine.Message
	Latest  Delivery
}

// EndpointMessages lists the messages that have had a delivery at an endpoint, in the order of their latest.
func (c *Call) EndpointMessages(ctx context.Context, id engine.EndpointID, filter query.LatestFilter, paging engine.Paging) (*engine.List[EndpointMessage], error) {
	ctx, err := c.begin(ctx, Read)
	for _, status := range filter.Statuses {
		err = cmp.Or(err, engine.ValidateChoice("status", api.DeliveryStatus(status)))
	}
	if err := cmp.Or(err, checkPeriod(filter.Period), checkAbout(filter.About)); err != nil {
		return nil, err
	}
	filter.Allowed = c.sees
	deliveries, messages, err := c.service.store.Query.LatestDeliveries(ctx, c.tenant, id, filter, paging)
	if err != nil {
		return nil, err
	}
	byID := make(map[engine.MessageID]*engine.Message, len(messages))
	for _, m := range messages {
		c.maskData(m)
		byID[m.ID] = m
	}
	// Between the reads a delivery may have ended, and retention may have taken a message.
	deliveries.Items = slices.DeleteFunc(deliveries.Items, func(d *query.Delivery) bool {
		return byID[d.MessageID] == nil || len(filter.Statuses) > 0 && !slices.Contains(filter.Statuses, d.Status)
	})
	return withItems(c.explain(ctx, deliveries), func(_ int, d Delivery) EndpointMessage { return EndpointMessage{byID[d.MessageID], d} }), nil
}

// Destination is an endpoint, without its workload, and the latest delivery of one message to it, which has no attempts.
type Destination struct {
	Endpoint *Endpoint
	Latest   Delivery
}

// Destinations lists the endpoints that have had a delivery of a message, deleted ones too.
func (c *Call) Destinations(ctx context.Context, id engine.MessageID, paging engine.Paging) (*engine.List[Destination], error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	deliveries, endpoints, err := c.service.store.Query.Destinations(ctx, c.tenant, id, paging)
	if err != nil {
		return nil, err
	}
	byID := make(map[engine.EndpointID]*Endpoint, len(endpoints))
	for _, e := range endpoints {
		byID[e.ID] = c.mask(e, engine.Workload{})
	}
	deliveries.Items = slices.DeleteFunc(deliveries.Items, func(d *query.Delivery) bool { return byID[d.Endpoint.ID] == nil })
	return withItems(c.explain(ctx, deliveries), func(_ int, d Delivery) Destination { return Destination{byID[d.Endpoint.ID], d} }), nil
}
