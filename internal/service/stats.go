package service

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// Stats returns the statistics of the call's tenant, or of all. A zero step leaves that to the store.
func (c *Call) Stats(ctx context.Context, period engine.Period, step time.Duration) (*query.Stats, error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.stats(ctx, query.StatsQuery{Tenant: c.tenant, Period: period, Step: step})
}

// EndpointStats is Stats for one endpoint.
func (c *Call) EndpointStats(ctx context.Context, id engine.EndpointID, period engine.Period, step time.Duration) (*query.Stats, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	if id.IsZero() { // to the store it would mean the whole tenant
		return nil, engine.ErrNotFound
	}
	return c.stats(ctx, query.StatsQuery{Tenant: c.tenant, Endpoint: id, Period: period, Step: step})
}

func (c *Call) stats(ctx context.Context, query query.StatsQuery) (*query.Stats, error) {
	if err := checkPeriod(query.Period); err != nil {
		return nil, err
	}
	return c.service.store.Query.Stats(ctx, query)
}
