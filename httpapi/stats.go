package httpapi

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

func (a *server) routeStats() {
	const description = "Counts and latency percentiles, in all and in steps of time. They are current, and reach as far back as retention."
	handle(a, route{
		method: http.MethodGet, path: "/v1/stats",
		id: "getStats", tag: "Statistics", summary: "Get the statistics of all tenants", description: description,
	}, func(ctx context.Context, in *param.Stats) (*reply[api.Stats], error) {
		return a.stats(ctx, query.StatsQuery{}, *in)
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/stats", access: readers,
		id: "getTenantStats", tag: "Statistics", summary: "Get a tenant's statistics", description: description,
	}, func(ctx context.Context, in *tenantStatsInput) (*reply[api.Stats], error) {
		return a.stats(ctx, query.StatsQuery{Tenant: in.Tenant}, in.Stats)
	})
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/stats", access: readers,
		id: "getEndpointStats", tag: "Statistics", summary: "Get an endpoint's statistics", description: description,
	}, a.endpointStats)
}

type tenantStatsInput struct {
	param.InTenant
	param.Stats
}

type endpointStatsInput struct {
	param.Item
	param.Stats
}

func (a *server) endpointStats(ctx context.Context, in *endpointStatsInput) (*reply[api.Stats], error) {
	id, err := endpointID(in.Item)
	if err != nil {
		return nil, err
	}
	if id.IsZero() { // to the store it would mean the whole tenant
		return nil, engine.ErrNotFound
	}
	return a.stats(ctx, query.StatsQuery{Tenant: in.Tenant, Endpoint: id}, in.Stats)
}

func (a *server) stats(ctx context.Context, query query.StatsQuery, in param.Stats) (_ *reply[api.Stats], err error) {
	if query.Period, err = parsePeriod(param.Period{Since: in.Since, Until: in.Until}); err != nil {
		return nil, err
	}
	if in.Step != "" {
		if err := (*api.Duration)(&query.Step).UnmarshalText([]byte(in.Step)); err != nil || query.Step == 0 {
			return nil, input.Invalid("step", `give a whole number of minutes or hours, such as "5m" or "24h"`)
		}
	}
	stats, err := a.Store.Query.Stats(ctx, query)
	if err != nil {
		return nil, err
	}
	withMessages := query.Endpoint.IsZero()
	shown := api.Stats{
		Since: stats.Period.Since, Until: stats.Period.Until, Step: api.Duration(stats.Step),
		Total: showTally(&stats.Total, withMessages), Steps: make([]api.StatsStep, len(stats.Steps)),
	}
	for i := range stats.Steps {
		shown.Steps[i] = api.StatsStep{Start: stats.Start(i), Tally: showTally(&stats.Steps[i], withMessages)}
	}
	return replyWith(shown), nil
}

func showTally(tally *query.Tally, withMessages bool) api.Tally {
	shown := api.Tally{
		Attempts: tally.Attempts, Succeeded: tally.Succeeded, FailedAttempts: tally.FailedAttempts(), FailedDeliveries: tally.FailedDeliveries,
		Latency: showPercentiles(&tally.Latency), Duration: showPercentiles(&tally.Duration),
	}
	if withMessages {
		shown.Messages = &tally.Messages
	}
	if rate, known := tally.SuccessRate(); known {
		shown.SuccessRate = &rate
	}
	return shown
}

func showPercentiles(histogram *query.Histogram) api.Percentiles {
	milliseconds := func(share float64) *float64 {
		value, known := histogram.Quantile(share)
		if !known {
			return nil
		}
		return new(math.Round(100*float64(value)/float64(time.Millisecond)) / 100)
	}
	return api.Percentiles{P50: milliseconds(0.5), P95: milliseconds(0.95), P99: milliseconds(0.99)}
}
