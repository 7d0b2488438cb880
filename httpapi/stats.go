package httpapi

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeStats() {
	const description = "Counts and latency percentiles, in all and in steps of time. They are current, and reach as far back as retention."
	handle(a, route{
		method: http.MethodGet, path: "/v1/stats", action: service.Inspect,
		id: "getStats", tag: "Statistics", summary: "Get the statistics of all tenants", description: description,
	}, getStats)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/stats", action: service.Read,
		id: "getTenantStats", tag: "Statistics", summary: "Get a tenant's statistics", description: description,
	}, func(ctx context.Context, c *call, in *tenantStatsInput) (*reply[api.Stats], error) {
		return getStats(ctx, c, &in.GroupedStats)
	})
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/stats", action: service.Read,
		id: "getEndpointStats", tag: "Statistics", summary: "Get an endpoint's statistics", description: description,
	}, endpointStats)
	a.routeSlowest()
}

type tenantStatsInput struct {
	param.InTenant
	param.GroupedStats
}

type endpointStatsInput struct {
	param.Item
	param.Stats
}

func getStats(ctx context.Context, c *call, in *param.GroupedStats) (*reply[api.Stats], error) {
	period, step, err := parseStats(&in.Stats)
	if err != nil {
		return nil, err
	}
	stats, err := c.Stats(ctx, period, step)
	if err != nil {
		return nil, err
	}
	shown := showStats(stats, true)
	if in.GroupBy == "" {
		return shown, nil
	}
	groups, more, err := c.StatsGroups(ctx, stats.Period, in.GroupBy, in.Sort, in.Limit)
	if err != nil {
		return nil, err
	}
	shown.Body.Groups, shown.Body.MoreGroups = make([]api.StatsGroup, len(groups)), more
	for i := range groups {
		group := &shown.Body.Groups[i]
		if group.Tally = showTally(&groups[i].Tally, true); in.GroupBy == api.GroupByTenant {
			group.Tenant = api.Tenant(groups[i].Name)
		} else {
			group.Type = api.MessageType(groups[i].Name)
		}
	}
	return shown, nil
}

func endpointStats(ctx context.Context, c *call, in *endpointStatsInput) (*reply[api.Stats], error) {
	id, idErr := endpointID(in.Item)
	period, step, queryErr := parseStats(&in.Stats)
	if err := cmp.Or(idErr, queryErr); err != nil {
		return nil, err
	}
	stats, err := c.EndpointStats(ctx, id, period, step)
	if err != nil {
		return nil, err
	}
	return showStats(stats, false), nil
}

func parseStats(in *param.Stats) (period engine.Period, step time.Duration, err error) {
	period, err = parsePeriod(param.Period{Since: in.Since, Until: in.Until})
	if err == nil && in.Step != "" && ((*api.Duration)(&step).UnmarshalText([]byte(in.Step)) != nil || step == 0) {
		err = input.Invalid("step", `give a whole number of minutes or hours, such as "5m" or "24h"`)
	}
	return period, step, err
}

func showStats(stats *query.Stats, withMessages bool) *reply[api.Stats] {
	shown := api.Stats{
		Since: stats.Period.Since, Until: stats.Period.Until, Step: api.Duration(stats.Step),
		Total: showTally(&stats.Total, withMessages), Steps: make([]api.StatsStep, len(stats.Steps)),
		Versions: make([]api.VersionStart, len(stats.Versions)),
	}
	for i, v := range stats.Versions {
		shown.Versions[i] = api.VersionStart{At: v.At.UTC(), Version: v.Version}
	}
	for i := range stats.Steps {
		shown.Steps[i] = api.StatsStep{Start: stats.Start(i), Backlog: stats.Backlog[i], Tally: showTally(&stats.Steps[i], withMessages)}
	}
	return replyWith(shown)
}

func showTally(tally *query.Tally, withMessages bool) api.Tally {
	shown := api.Tally{
		Attempts: tally.Attempts, Succeeded: tally.Succeeded, FailedAttempts: tally.FailedAttempts(), FailedDeliveries: tally.FailedDeliveries,
		Latency: showLatencyStats(tally), Duration: showPercentiles(&tally.Duration),
	}
	if withMessages {
		shown.Messages = &tally.Messages
	}
	if rate, known := tally.SuccessRate(); known {
		shown.SuccessRate = &rate
	}
	return shown
}

func showLatencyStats(tally *query.Tally) api.LatencyStats {
	var (
		sum      time.Duration
		anySplit bool
	)
	show := func(part *query.Part) api.PartStats {
		mean, known := part.Mean()
		sum, anySplit = sum+mean, known
		return api.PartStats{Mean: milliseconds(mean, known), Percentiles: showPercentiles(&part.Histogram)}
	}
	shown := api.LatencyStats{
		Percentiles: showPercentiles(&tally.Latency),
		Hookline:    show(&tally.Hookline), Queue: show(&tally.Queue), Held: show(&tally.Held), Receiver: show(&tally.Receiver),
	}
	shown.Mean = milliseconds(sum, anySplit)
	return shown
}

func showPercentiles(h *query.Histogram) api.Percentiles {
	return api.Percentiles{P50: milliseconds(h.Quantile(0.5)), P95: milliseconds(h.Quantile(0.95)), P99: milliseconds(h.Quantile(0.99))}
}

func milliseconds(value time.Duration, known bool) *float64 {
	if !known {
		return nil
	}
	return new(math.Round(100*float64(value)/float64(time.Millisecond)) / 100)
}
