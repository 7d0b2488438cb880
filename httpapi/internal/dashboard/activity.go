package dashboard

import (
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// timeRange is a stretch that the charts can show, with a bar for each step and a label for each interval.
type timeRange struct {
	choice
	length, step, interval time.Duration
	stepName, tickLayout   string
}

const defaultRange = "24h"

var timeRanges = []timeRange{
	{choice{"1h", "1 hour"}, time.Hour, time.Minute, 15 * time.Minute, "minute", "15:04"},
	{choice{defaultRange, "24 hours"}, day, 30 * time.Minute, 6 * time.Hour, "half hour", "15:04"},
	{choice{"7d", "7 days"}, 7 * day, 3 * time.Hour, 2 * day, "3 hours", "Jan 2"},
	{choice{"30d", "30 days"}, 30 * day, 12 * time.Hour, 7 * day, "12 hours", "Jan 2"},
}

// activity is the figures and charts of an endpoint, a tenant or all tenants.
type activity struct {
	Ranges  []link
	Figures []figure
	Charts  []chart
	// Idle says that nothing was accepted or attempted.
	Idle bool
}

type figure struct{ Label, Value, Note string }

const noValue = "–"

// stats are those of the endpoint or the tenant in the path, or else of all tenants.
func (v *visit) stats(period client.StatsPeriod) (*api.Stats, error) {
	switch {
	case v.endpointID() != "":
		return v.rest.GetEndpointStats(v.asVisitor, v.tenant, v.endpointID(), period)
	case v.tenant != "":
		return v.rest.GetTenantStats(v.asVisitor, v.tenant, period)
	default:
		return v.rest.GetStats(v.asVisitor, period)
	}
}

func loadActivity(v *visit) (*activity, error) {
	named := func(value string) int {
		return slices.IndexFunc(timeRanges, func(r timeRange) bool { return r.Value == value })
	}
	chosen := timeRanges[named(defaultRange)]
	if i := named(v.input("range")); i >= 0 {
		chosen = timeRanges[i]
	}
	since := time.Now().UTC().Add(chosen.step - chosen.length).Truncate(chosen.step)
	stats, err := v.stats(client.StatsPeriod{Since: since, Step: chosen.step})
	if err != nil {
		return nil, err
	}
	choices := make([]choice, len(timeRanges))
	for i, r := range timeRanges {
		choices[i] = r.choice
	}
	return &activity{
		Ranges: v.filterLinks("range", chosen.Value, choices), Figures: figuresOf(&stats.Total), Charts: chartsOf(stats.Steps, chosen),
		Idle: stats.Total.Attempts+orZero(stats.Total.Messages) == 0,
	}, nil
}

func figuresOf(t *api.Tally) []figure {
	rate := noValue
	if t.SuccessRate != nil { // rounded down, so that 100% means all
		rate = humanize.Ftoa(math.Floor(*t.SuccessRate*1000)/10) + "%"
	}
	delivered := figure{"Delivered", humanize.Comma(t.Succeeded), "in " + counted(t.Attempts, "attempt", "attempts")}
	if t.Messages != nil {
		delivered.Note = counted(*t.Messages, "message", "messages") + " accepted"
	}
	median := figure{"Median latency", noValue, "nothing to measure"}
	if l := t.Latency; l.P50 != nil {
		median.Value, median.Note = latency(l.P50), "p95: "+latency(l.P95)+" · p99: "+latency(l.P99)
	}
	return []figure{
		delivered,
		{"Success rate", rate, counted(t.FailedAttempts, "attempt", "attempts") + " failed"},
		{"Failed deliveries", humanize.Comma(t.FailedDeliveries), "with no retry left"},
		median,
	}
}

func latency(ms *float64) string {
	if ms == nil {
		return noValue
	}
	return span(time.Duration(*ms * float64(time.Millisecond)))
}

func chartsOf(steps []api.StatsStep, r timeRange) []chart {
	type tally = *api.Tally
	count := func(n int64) *float64 { return new(float64(n)) }
	charts := []chart{
		barChart("Throughput", "Deliveries that succeeded, per "+r.stepName, "Nothing was delivered in this period.", steps,
			measure{"Delivered", "accent", func(t tally) *float64 { return count(t.Succeeded) }}),
		barChart("Failures", "Attempts that failed, per "+r.stepName, "No attempt failed in this period.", steps,
			measure{"Gave up", "bad", func(t tally) *float64 { return count(t.FailedDeliveries) }},
			measure{"To be retried", "warning", func(t tally) *float64 { return count(max(t.FailedAttempts-t.FailedDeliveries, 0)) }}),
		latencyChart("Delivery latency", "From acceptance to the 2xx, on a log scale", "Nothing to measure in this period.", steps,
			measure{"p50", "accent", func(t tally) *float64 { return t.Latency.P50 }},
			measure{"p95", "teal", func(t tally) *float64 { return t.Latency.P95 }},
			measure{"p99", "pink", func(t tally) *float64 { return t.Latency.P99 }}),
	}
	for i := range charts {
		charts[i].Times = timeTicks(steps, r)
	}
	return charts
}

// timeTicks labels the round times, except so near an edge that the label would stick out.
func timeTicks(steps []api.StatsStep, r timeRange) (ticks []tick) {
	const margin = 0.04
	for i, s := range steps {
		at := percent(i) / percent(len(steps))
		if s.Start.Equal(s.Start.Truncate(r.interval)) && at > margin && at < 1-margin {
			ticks = append(ticks, tick{at, s.Start.UTC().Format(r.tickLayout)})
		}
	}
	return ticks
}
