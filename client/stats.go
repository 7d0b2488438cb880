package client

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
)

// StatsPeriod is what statistics cover. Its zero value is the last day, in round steps.
type StatsPeriod struct {
	Since, Until time.Time
	// Step is a whole number of minutes.
	Step time.Duration
}

func (p StatsPeriod) params() params {
	given := params{"since": timeParam(p.Since), "until": timeParam(p.Until)}
	if p.Step != 0 {
		given["step"] = p.Step.String()
	}
	return given
}

// StatsQuery is a period, and how to group what happened in it. Any field may be zero.
type StatsQuery struct {
	StatsPeriod
	GroupBy api.StatsGrouping
	Sort    api.StatsSort
	// Limit bounds the groups.
	Limit int
}

func (q StatsQuery) params() params {
	given := q.StatsPeriod.params()
	given["group_by"], given["sort"], given["limit"] = string(q.GroupBy), string(q.Sort), limitParam(q.Limit)
	return given
}

// SlowestQuery asks for the deliveries of a period in which a part of the latency was longest. Any field may be zero.
type SlowestQuery struct {
	Since, Until time.Time
	Part         api.LatencyPart
	Limit        int
}

func (q SlowestQuery) params() params {
	return params{"since": timeParam(q.Since), "until": timeParam(q.Until), "part": string(q.Part), "limit": limitParam(q.Limit)}
}

func limitParam(limit int) string {
	if limit == 0 {
		return ""
	}
	return strconv.Itoa(limit)
}

// GetStats returns the statistics of all tenants.
func (c *Client) GetStats(ctx context.Context, query StatsQuery, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, "/v1/stats").withQuery(query.params().query()), options)
}

// GetTenantStats returns a tenant's statistics.
func (c *Client) GetTenantStats(ctx context.Context, tenant api.Tenant, query StatsQuery, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, tenantPath+"/stats", tenant).withQuery(query.params().query()), options)
}

// GetEndpointStats returns an endpoint's statistics.
func (c *Client) GetEndpointStats(ctx context.Context, tenant api.Tenant, id api.EndpointID, period StatsPeriod, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, endpointPath+"/stats", tenant, id).withQuery(period.params().query()), options)
}

// GetSlowest returns the slowest deliveries of all tenants.
func (c *Client) GetSlowest(ctx context.Context, query SlowestQuery, options ...CallOption) (*api.Slowest, error) {
	return call[api.Slowest](ctx, c, newRequest(http.MethodGet, "/v1/stats/slowest").withQuery(query.params().query()), options)
}

// GetTenantSlowest returns a tenant's slowest deliveries.
func (c *Client) GetTenantSlowest(ctx context.Context, tenant api.Tenant, query SlowestQuery, options ...CallOption) (*api.Slowest, error) {
	return call[api.Slowest](ctx, c, newRequest(http.MethodGet, tenantPath+"/stats/slowest", tenant).withQuery(query.params().query()), options)
}

// GetEndpointSlowest returns an endpoint's slowest deliveries.
func (c *Client) GetEndpointSlowest(ctx context.Context, tenant api.Tenant, id api.EndpointID, query SlowestQuery, options ...CallOption) (*api.Slowest, error) {
	return call[api.Slowest](ctx, c, newRequest(http.MethodGet, endpointPath+"/stats/slowest", tenant, id).withQuery(query.params().query()), options)
}
