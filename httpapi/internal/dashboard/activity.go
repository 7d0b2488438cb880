package dashboard

import (
	"math"
	"net/url"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// activity is the figures and charts of an endpoint, a tenant or all tenants.
type activity struct {
	shownPeriod
	// Details lead to the slowest deliveries and to the groups of the same period.
	Details []link
	Figures []figure
	Charts  []chart
	// Idle says that nothing was accepted or attempted.
	Idle bool
}

type figure struct{ Label, Value, Note string }

const noValue = "–"

// stats are those of the endpoint or the tenant in the path, or else of all tenants.
func (v *visit) stats(query client.StatsQuery) (*api.Stats, error) {
	switch {
	case v.endpointID() != "":
		return v.rest.GetEndpointStats(v.asVisitor, v.tenant, v.endpointID(), query.StatsPeriod)
	case v.tenant != "":
		return v.rest.GetTenantStats(v.asVisitor, v.tenant, query)
	default:
		return v.rest.GetStats(v.asVisitor, query)
	}
}

// scopeURL is the overview of the endpoint or the tenant in the path, or else of all tenants.
func (v *visit) scopeURL() string {
	if v.endpointID() != "" {
		return Root + v.endpointPath()
	}
	return Root + v.tenantPath()
}

func loadActivity(v *visit) (*activity, error) {
	p, base := choosePeriod(v), v.scopeURL()
	stats, err := v.stats(client.StatsQuery{StatsPeriod: client.StatsPeriod{Since: p.since.Truncate(p.step), Until: p.until, Step: p.step}})
	if err != nil {
		return nil, err
	}
	// The bars start at round times, so the first may reach back further than the figures must.
	exact := stats
	if stats.Since.Before(p.since.Truncate(time.Minute)) {
		if exact, err = v.stats(client.StatsQuery{StatsPeriod: client.StatsPeriod{Since: p.since, Until: p.until, Step: p.length}}); err != nil {
			return nil, err
		}
	}
	if v.isCustomer() {
		stats.Versions = nil // deploys are the operator's business
	}
	a := &activity{
		shownPeriod: p, Figures: figuresOf(&exact.Total), Charts: chartsOf(stats, p.timeRange, base+slowestPath),
		Details: []link{{Label: "Slowest deliveries", URL: p.link(base+slowestPath, nil)}},
		Idle:    stats.Total.Attempts+orZero(stats.Total.Messages) == 0,
	}
	if v.tenant == "" {
		a.Details = append(a.Details, link{Label: "By tenant", URL: p.link(base+groupsPath, url.Values{"by": {string(api.GroupByTenant)}})})
	}
	if v.endpointID() == "" {
		a.Details = append(a.Details, link{Label: "By type", URL: p.link(base+groupsPath, url.Values{"by": {string(api.GroupByType)}})})
	}
	return a, nil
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
		median.Value, median.Note = estimate(*l.P50), "p95 "+estimate(*l.P95)+" · p99 "+estimate(*l.P99)
	}
	return []figure{
		delivered,
		{"Success rate", rate, counted(t.FailedAttempts, "attempt", "attempts") + " failed"},
		{"Failed deliveries", humanize.Comma(t.FailedDeliveries), "before any replay"},
		median,
	}
}

func latency(ms *float64) string {
	if ms == nil {
		return noValue
	}
	return span(time.Duration(*ms * float64(time.Millisecond)))
}

// estimate writes a percentile. Single deliveries are shown in whole milliseconds, and none of those may seem quicker than it.
func estimate(ms float64) string {
	if ms < 1 {
		return "<\u00a01\u00a0ms"
	}
	return "≈\u00a0" + latency(new(math.Floor(ms)))
}

// chartsOf returns charts whose columns of latency lead to the page slowest.
func chartsOf(stats *api.Stats, r timeRange, slowest string) []chart {
	type tally = *api.StatsStep
	count := func(n int64) *float64 { return new(float64(n)) }
	steps := stats.Steps
	const unmeasured = "Nothing to measure in this period."
	charts := []chart{
		countChart("Throughput", "Deliveries that succeeded, per "+r.stepName, "Nothing was delivered in this period.", steps,
			measure{"Delivered", "accent", func(t tally) *float64 { return count(t.Succeeded) }}),
		countChart("Failures", "Attempts that failed, per "+r.stepName, "No attempt failed in this period.", steps,
			measure{"Gave up", "bad", func(t tally) *float64 { return count(t.FailedDeliveries) }},
			measure{"To be retried", "warning", func(t tally) *float64 { return count(max(t.FailedAttempts-t.FailedDeliveries, 0)) }}),
		countChart("Backlog", "The most that was pending, per "+r.stepName, "No backlog was seen in this period.", steps,
			measure{"Pending", "neutral", func(t tally) *float64 {
				if t.Backlog == nil {
					return nil
				}
				return count(*t.Backlog)
			}}),
		durationChart("Whose time was it?", "Mean latency. Click a bar for its slowest.", unmeasured, steps,
			measure{"Hookline", "accent", func(t tally) *float64 { return t.Latency.Hookline.Mean }},
			measure{"Queue", "warning", func(t tally) *float64 { return t.Latency.Queue.Mean }},
			measure{"Held", "pink", func(t tally) *float64 { return t.Latency.Held.Mean }},
			measure{"Receiver", "teal", func(t tally) *float64 { return t.Latency.Receiver.Mean }}).
			linked(stats, slowest, ""),
		latencyChart("Delivery latency", "Acceptance to 2xx. Estimates, log scale", unmeasured, steps,
			measure{"p50", "accent", func(t tally) *float64 { return t.Latency.P50 }},
			measure{"p95", "teal", func(t tally) *float64 { return t.Latency.P95 }},
			measure{"p99", "pink", func(t tally) *float64 { return t.Latency.P99 }}).
			linked(stats, slowest, ""),
		latencyChart("Hookline's own delay", "Estimates, without waits or receivers", unmeasured, steps,
			measure{"p50", "accent", func(t tally) *float64 { return t.Latency.Hookline.P50 }},
			measure{"p95", "teal", func(t tally) *float64 { return t.Latency.Hookline.P95 }},
			measure{"p99", "pink", func(t tally) *float64 { return t.Latency.Hookline.P99 }}).
			linked(stats, slowest, ownPart),
	}
	for i := range charts {
		charts[i].Times, charts[i].Versions = timeTicks(steps, r), versionMarks(stats)
	}
	return charts
}

// linked leads from each step that has a latency to its slowest deliveries.
func (c chart) linked(stats *api.Stats, slowest string, part api.LatencyPart) chart {
	for i := range stats.Steps {
		if s := &stats.Steps[i]; s.Latency.P50 != nil {
			query := periodQuery(s.Start, s.Start.Add(time.Duration(stats.Step)))
			query.Set("part", string(part))
			c.Columns[i].URL = withQuery(slowest, query)
		}
	}
	return c
}

func versionMarks(stats *api.Stats) (marks []tick) {
	width := time.Duration(stats.Step) * time.Duration(len(stats.Steps))
	for _, v := range stats.Versions {
		marks = append(marks, tick{percent(v.At.Sub(stats.Since)) / percent(width), "Version " + v.Version + " started at " + v.At.UTC().Format("Jan 2, 15:04")})
	}
	return marks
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
