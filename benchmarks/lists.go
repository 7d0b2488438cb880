package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

const (
	// listBound is the time in which each list, statistic and page should answer, in milliseconds.
	listBound = 300
	// tenantListBound is that for the list of tenants, of which there are nearly as many as endpoints.
	tenantListBound = 100
	listTries       = 5
)

// listRequests lie under /v1. {busy} is the tenant with half of the messages and {endpoint} its one endpoint, {wide} has a hundredth
// of the endpoints and {widest} a tenth, and {quiet} has one with a few messages. {ago} is an hour ago.
var listRequests = []string{
	"/tenants", "/tenants?q=absent", "/tenants?sort=volume", "/tenants?sort=failure_rate", "/tenants?sort=backlog",
	"/tenants?sort=backlog&order=asc", "/tenants?sort=failure_rate&q=1&limit=250",
	"/search?q=absent", "/search?q={message}", "{widest}/search?q=absent",

	"/endpoints", "/endpoints?limit=250", "/endpoints?status=paused", "/endpoints?event_type=order.kind1",
	"/endpoints?sort=backlog", "/endpoints?sort=backlog&order=asc", "/endpoints?sort=backlog_age", "/endpoints?sort=failure_rate",
	"/endpoints?health=healthy", "/endpoints?health=behind", "/endpoints?health=failing", "/endpoints?health=unhealthy&sort=backlog",
	"/endpoints?health=unhealthy&sort=severity", "{wide}/endpoints?health=unhealthy&sort=severity",
	"{wide}/endpoints?sort=backlog", "{wide}/endpoints?sort=failure_rate", "{wide}/endpoints?health=behind",
	"{widest}/endpoints?sort=backlog_age", "{widest}/endpoints?sort=failure_rate", "{widest}/endpoints?health=failing",
	"{endpoint}", "{endpoint}/history", "{endpoint}/replays", "/replays",
	"{endpoint}/history?type=breaker.*", "{endpoint}/history?type=attempt.finished&until={ago}", "{endpoint}/deliveries?status=succeeded&limit=250",

	"/deliveries", "/deliveries?status=pending", "/deliveries?status=failed", "/deliveries?status=succeeded&until={ago}", "/deliveries?type=absent",
	"{busy}/deliveries", "{busy}/deliveries?status=pending", "{busy}/deliveries?status=failed&type=order.kind1",
	"{busy}/deliveries?status=succeeded", "{busy}/deliveries?type=absent", "{quiet}/deliveries?status=failed",
	"{wide}/deliveries?status=pending", "{widest}/deliveries?status=failed",
	"{endpoint}/deliveries", "{endpoint}/deliveries?status=failed", "{endpoint}/deliveries?status=succeeded&since={ago}",
	"/deliveries?status=failed&unrecovered=true", "{endpoint}/deliveries?status=failed&unrecovered=true",

	"{busy}/messages", "{busy}/messages?type=absent", "{busy}/messages?ordering_key=customer-7", "{busy}/messages?ordering_key=absent", "{quiet}/messages",

	"/stats", "/stats?since={ago}&step=1m", "{busy}/stats", "{widest}/stats", "{endpoint}/stats",
	"/stats?group_by=tenant", "/stats?group_by=type&sort=latency", "{widest}/stats?group_by=type",
	"/stats/slowest", "{busy}/stats/slowest?part=hookline", "{widest}/stats/slowest", "{endpoint}/stats/slowest",
}

// amidPlenty times some requests on a full database, with delivery off so that its backlog stays.
type amidPlenty struct {
	endpoints, messages int
	// requests lie under root.
	root     string
	requests []string
	// enter gives the client whatever it needs beside the admin key.
	enter func(context.Context, *run, *http.Client) error
}

func listsRow(s scale) *row {
	return amidPlenty{root: "/v1", requests: listRequests}.row(s, "lists", "Lists and statistics")
}

func (w amidPlenty) row(s scale, name, subject string) *row {
	w.endpoints, w.messages = s.of(100_000), s.of(1_000_000)
	r := &row{
		name: name, systems: []system{hookline}, long: true, method: w.run,
		title: fmt.Sprintf("%s among %s endpoints and %s messages, delivered, failed and pending: the median of %d requests, in ms",
			subject, count(w.endpoints), count(w.messages), listTries),
	}
	for _, request := range w.requests {
		bound := float64(listBound)
		if strings.HasPrefix(w.root+request, "/v1/tenants") {
			bound = tenantListBound
		}
		r.shown, r.targets = append(r.shown, metric(request)), append(r.targets, ceiling(metric(request), bound))
	}
	return r
}

func (w amidPlenty) run(ctx context.Context, r *run) error {
	names, err := w.fill(ctx, r)
	client := &http.Client{}
	if err == nil && w.enter != nil {
		err = w.enter(ctx, r, client)
	}
	if err != nil {
		return err
	}
	for _, request := range w.requests {
		r.display.step(request, nil)
		times := make(sample, listTries)
		for i := range times {
			started := time.Now()
			if _, err := r.fetch(ctx, client, w.root+names.Replace(request)); err != nil {
				return err
			}
			times[i] = milliseconds(time.Since(started))
		}
		slices.Sort(times)
		r.figures[metric(request)] = times.median()
	}
	return nil
}

// fill returns what the names in braces stand for.
func (w amidPlenty) fill(ctx context.Context, r *run) (*strings.Replacer, error) {
	var (
		busy   = traffic.Group{Tenants: 1, PerTenant: 1}
		wide   = traffic.Group{First: 1, Tenants: 1, PerTenant: max(1, w.endpoints/100)}
		widest = traffic.Group{First: wide.First + wide.PerTenant, Tenants: 1, PerTenant: max(1, w.endpoints/10)}
		quiet  = traffic.Group{First: widest.First + widest.PerTenant, PerTenant: 1}
	)
	quiet.Tenants = max(1, w.endpoints-quiet.First)
	ids, err := r.createEndpoints(ctx, busy)
	if err != nil {
		return nil, err
	}
	for _, g := range []traffic.Group{wide, widest, quiet} {
		if err := r.addIdle(ctx, g); err != nil {
			return nil, err
		}
	}
	r.variables = append(r.variables, "HOOKLINE_DELIVERY=off")
	if err := r.restart(ctx, func() error {
		r.display.step("writing "+count(w.messages)+" messages", nil)
		return rig.WriteHistory(ctx, r.databaseURL, w.messages)
	}); err != nil {
		return nil, err
	}
	endpoint := "/tenants/" + busy.Tenant(0) + "/endpoints/" + ids[0]
	var delivered api.List[api.Delivery]
	body, err := r.fetch(ctx, http.DefaultClient, "/v1"+endpoint+"/deliveries?status=succeeded&limit=1")
	if err := cmp.Or(err, json.Unmarshal(body, &delivered)); err != nil {
		return nil, err
	}
	if len(delivered.Data) == 0 {
		return nil, errors.New("the history has no success at this scale")
	}
	return strings.NewReplacer(
		"{busy}", "/tenants/"+busy.Tenant(0), "{endpoint}", endpoint,
		"{wide}", "/tenants/"+wide.Tenant(0), "{widest}", "/tenants/"+widest.Tenant(0), "{quiet}", "/tenants/"+quiet.Tenant(0),
		"{message}", delivered.Data[0].MessageID.String(), "{delivery}", delivered.Data[0].ID.String(),
		"{ago}", time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)), nil
}

func (r *run) fetch(ctx context.Context, client *http.Client, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.server.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.apiKey)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s answered %d: %s", path, response.StatusCode, body)
	}
	return body, errors.Join(err, response.Body.Close())
}
