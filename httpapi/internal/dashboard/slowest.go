package dashboard

import (
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	slowestPath = "/slowest"
	// ownPart stands for api.PartHookline in addresses, which customers see.
	ownPart = "own"
)

var latencyParts = []choice{{"", "Total"}, {ownPart, "Hookline"}, {"queue", "Queue"}, {"held", "Held"}, {"receiver", "Receiver"}}

// share is a part of one latency, and its place in a bar.
type share struct {
	Label, Colour, Took string
	X, Width            percent
}

// blame says whose time a latency was.
type blame struct {
	Total  string
	Shares []share
	// Cause explains the largest part.
	Cause string
}

func blameOf(l *api.Latency) *blame {
	if l == nil {
		return nil
	}
	b := &blame{Total: span(time.Duration(l.Total) * time.Millisecond)}
	var reached, largest int64
	add := func(label, colour, cause string, ms int64) {
		whole := percent(max(1, l.Total))
		b.Shares = append(b.Shares, share{label, colour, span(time.Duration(ms) * time.Millisecond), percent(reached) / whole, percent(ms) / whole})
		if reached += ms; ms > largest {
			largest, b.Cause = ms, cause
		}
	}
	if l.Hookline == nil {
		add("Waiting", "wait", "Mostly waiting, under a version that did not record why", l.Total-l.Receiver)
	} else {
		add("Hookline", "accent", "Mostly Hookline's own delay", *l.Hookline)
		add("Queue", "warning", "Mostly behind the endpoint's other requests", orZero(l.Queue))
		add("Held", "pink", "Mostly held by a retry, the breaker, a rate, order or a pause", orZero(l.Held))
	}
	add("Receiver", "teal", "Mostly the receiver's time to answer", l.Receiver)
	return b
}

// slowRow is a delivery on the page of the slowest.
type slowRow struct {
	api.SlowDelivery
	MessageURL, EndpointURL, EndpointName string
}

func (v *visit) slowest(query client.SlowestQuery) (*api.Slowest, error) {
	switch {
	case v.endpointID() != "":
		return v.rest.GetEndpointSlowest(v.asVisitor, v.tenant, v.endpointID(), query)
	case v.tenant != "":
		return v.rest.GetTenantSlowest(v.asVisitor, v.tenant, query)
	default:
		return v.rest.GetSlowest(v.asVisitor, query)
	}
}

func showSlowest(v *visit) error {
	p := choosePeriod(v)
	part := api.LatencyPart(v.input("part"))
	if part == ownPart {
		part = api.PartHookline
	}
	slowest, err := v.slowest(client.SlowestQuery{Since: p.since, Until: p.until, Part: part})
	if err != nil {
		return err
	}
	rows, names := make([]slowRow, len(slowest.Data)), endpointNames{}
	for i, d := range slowest.Data {
		e := &api.Endpoint{ID: d.EndpointID, Tenant: d.Tenant}
		name, err := names.of(v, e)
		if err != nil {
			return err
		}
		rows[i] = slowRow{d, messageURL(e, d.MessageID), endpointURL(e), name}
	}
	section := "Overview"
	if v.endpointID() != "" {
		section = endpointsSection
	}
	return v.render(screen{Template: "slowest", Title: "Slowest deliveries", Section: section}, struct {
		shownPeriod
		Since, Until time.Time
		Parts        []link
		Rows         []slowRow
		Charts       string
	}{p, slowest.Since, slowest.Until, v.filterLinks("part", v.input("part"), latencyParts), rows, p.link(v.scopeURL(), nil)})
}
