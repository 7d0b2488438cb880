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

// StatsGroups groups what Stats counted in the period that it returned, and reports whether there are more groups.
func (c *Call) StatsGroups(ctx context.Context, period engine.Period, by api.StatsGrouping, sort api.StatsSort, limit int) ([]query.Group, bool, error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, false, err
	}
	if by == api.GroupByTenant && c.tenant != "" {
		return nil, false, input.Invalid("group_by", `one tenant's statistics group by "type": ask /v1/stats for those of each tenant`)
	}
	if err := cmp.Or(engine.ValidateChoice("group_by", by), engine.ValidateChoice("sort", sort), c.service.checkStatsUpgraded()); err != nil {
		return nil, false, err
	}
	return c.service.store.Query.StatsGroups(ctx, c.tenant, period, query.Grouping{By: query.GroupBy(by), Sort: query.GroupSort(sort), Limit: limit, Allowed: c.sees})
}

// Slowest returns the slowest deliveries of the call's tenant or of all, or of an endpoint if that is not nil.
func (c *Call) Slowest(ctx context.Context, id *engine.EndpointID, period engine.Period, part api.LatencyPart, limit int) (*query.Slowest, error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, err
	}
	q := query.SlowestQuery{Tenant: c.tenant, Period: period, Part: query.LatencyPart(part), Limit: limit}
	if id != nil {
		if q.Endpoint = *id; id.IsZero() || c.tenant == "" { // to the store either would mean any
			return nil, engine.ErrNotFound
		}
	}
	if err := cmp.Or(checkPeriod(period), engine.ValidateChoice("part", part)); err != nil {
		return nil, err
	}
	if part != api.PartTotal {
		if err := c.service.checkStatsUpgraded(); err != nil {
			return nil, err
		}
	}
	slowest, err := c.service.store.Query.Slowest(ctx, q)
	if err != nil {
		return nil, err
	}
	slowest.Deliveries = withoutHidden(c, slowest.Deliveries, func(d query.SlowDelivery) engine.MessageType { return d.Type })
	for _, d := range slowest.Deliveries {
		c.maskAnswers(d.Delivery)
	}
	return slowest, nil
}

// checkStatsUpgraded refuses what needs the columns that the statistics get when the last older node has gone.
func (s *Service) checkStatsUpgraded() error {
	if s.store.Nodes.Upgrading() {
		return ErrStatsUpgrading
	}
	return nil
}
