package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type statsCommand struct {
	Endpoint api.EndpointID    `arg:"" optional:"" help:"Only this endpoint. Without it and without a tenant, all tenants."`
	Since    moment            `placeholder:"TIME" help:"The start, as a time or as a time ago, such as 1h. Default: a day before the end."`
	Until    moment            `placeholder:"TIME" help:"The end. Default: now."`
	GroupBy  api.StatsGrouping `xor:"view" placeholder:"tenant|type" help:"One line for each tenant or type."`
	Sort     api.StatsSort     `placeholder:"FIELD" help:"The groups with most of this first: messages, attempts, failed_attempts or latency."`
	Slowest  bool              `xor:"view" help:"List the slowest deliveries."`
	Part     api.LatencyPart   `placeholder:"PART" help:"Rank the slowest by hookline, queue, held or receiver instead of the total."`
	Limit    int               `short:"n" placeholder:"N" help:"How many groups or deliveries to list."`
	clientSettings
}

func (c *statsCommand) Run(ctx context.Context) error {
	connect := c.connect
	switch {
	case c.Part != "" && !c.Slowest:
		return errors.New("--part ranks the slowest deliveries: add --slowest")
	case c.Sort != "" && c.GroupBy == "":
		return errors.New("--sort orders groups: add --group-by")
	case c.Endpoint != "" && c.GroupBy != "":
		return errors.New("an endpoint's statistics have no groups: leave out its id, or --group-by")
	case c.Endpoint != "":
		connect = c.connectToTenant
	}
	server, err := connect()
	if err != nil {
		return err
	}
	if c.Slowest {
		return c.listSlowest(ctx, server)
	}
	query := client.StatsQuery{StatsPeriod: client.StatsPeriod{Since: c.Since.Time, Until: c.Until.Time}, GroupBy: c.GroupBy, Sort: c.Sort, Limit: c.Limit}
	stats, err := show(func(record client.CallOption) (*api.Stats, error) {
		switch {
		case c.Endpoint != "":
			return server.GetEndpointStats(ctx, server.tenant, c.Endpoint, query.StatsPeriod, record)
		case server.tenant != "":
			return server.GetTenantStats(ctx, server.tenant, query, record)
		default:
			return server.GetStats(ctx, query, record)
		}
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(stats.raw)
	case c.GroupBy != "":
		return printGroups(stats.value)
	default:
		return printTotal(stats.value)
	}
}

func printTotal(stats *api.Stats) error {
	total, latency := &stats.Total, &stats.Total.Latency
	fmt.Printf("From %s to %s: %d delivered and %d failed, in %d attempts.\n\n",
		localTime(&stats.Since), localTime(&stats.Until), total.Succeeded, total.FailedDeliveries, total.Attempts)
	t := newTable()
	t.row("LATENCY", "MEAN", "P50", "P95", "P99")
	row := func(name api.LatencyPart, p api.PartStats) {
		t.row(string(name), took(p.Mean), took(p.P50), took(p.P95), took(p.P99))
	}
	row(api.PartHookline, latency.Hookline)
	row(api.PartQueue, latency.Queue)
	row(api.PartHeld, latency.Held)
	row(api.PartReceiver, latency.Receiver)
	row(api.PartTotal, api.PartStats{Mean: latency.Mean, Percentiles: latency.Percentiles})
	return t.Flush()
}

func printGroups(stats *api.Stats) error {
	t := newTable()
	t.row("NAME", "MESSAGES", "DELIVERED", "FAILED ATTEMPTS", "P99", "MEAN", "HOOKLINE", "QUEUE", "HELD", "RECEIVER")
	for _, g := range stats.Groups {
		l := &g.Latency
		t.row(string(g.Tenant)+string(g.Type), strconv.FormatInt(*g.Messages, 10), strconv.FormatInt(g.Succeeded, 10), strconv.FormatInt(g.FailedAttempts, 10),
			took(l.P99), took(l.Mean), took(l.Hookline.Mean), took(l.Queue.Mean), took(l.Held.Mean), took(l.Receiver.Mean))
	}
	err := t.Flush()
	if stats.MoreGroups {
		fmt.Fprintln(os.Stderr, "There are more: raise --limit, or choose another --sort.")
	}
	return err
}

func (c *statsCommand) listSlowest(ctx context.Context, server *connection) error {
	query := client.SlowestQuery{Since: c.Since.Time, Until: c.Until.Time, Part: c.Part, Limit: c.Limit}
	var reply client.Reply
	slowest, err := func(record client.CallOption) (*api.Slowest, error) {
		switch {
		case c.Endpoint != "":
			return server.GetEndpointSlowest(ctx, server.tenant, c.Endpoint, query, record)
		case server.tenant != "":
			return server.GetTenantSlowest(ctx, server.tenant, query, record)
		default:
			return server.GetSlowest(ctx, query, record)
		}
	}(client.Record(&reply))
	if err != nil {
		return err
	}
	t := newTable()
	if !c.JSON {
		t.row("TENANT", "ENDPOINT", "MESSAGE", "TOTAL", "HOOKLINE", "QUEUE", "HELD", "RECEIVER", "TRACE")
	}
	for _, item := range showEach(slowest.Data, &reply) {
		if d, l := item.value, item.value.Latency; !c.JSON {
			t.row(string(d.Tenant), d.EndpointID.String(), d.MessageID.String(),
				took(&l.Total), took(l.Hookline), took(l.Queue), took(l.Held), took(&l.Receiver), traceOf(d))
		} else if err := printJSON(item.raw); err != nil {
			return err
		}
	}
	return t.Flush()
}

func traceOf(d *api.SlowDelivery) string {
	if d.TraceURL == "" && d.TraceID != nil {
		return *d.TraceID
	}
	return d.TraceURL
}

// took writes milliseconds with about three digits, and nothing for what is not known.
func took[N int64 | float64](ms *N) string {
	if ms == nil {
		return ""
	}
	d, unit := time.Duration(float64(*ms)*float64(time.Millisecond)), 10*time.Microsecond
	for d >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}
