package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/hookline/hookline/api"
)

// StatsPeriod is what statistics cover. Its zero value is the last day, in round steps.
type StatsPeriod struct {
	Since, Until time.Time
	// Step is a whole number of minutes.
	Step time.Duration
}

func (p StatsPeriod) query() url.Values {
	given := params{"since": timeParam(p.Since), "until": timeParam(p.Until)}
	if p.Step != 0 {
		given["step"] = p.Step.String()
	}
	return given.query()
}

// GetStats returns the statistics of all tenants.
func (c *Client) GetStats(ctx context.Context, period StatsPeriod, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, "/v1/stats").withQuery(period.query()), options)
}

// GetTenantStats returns a tenant's statistics.
func (c *Client) GetTenantStats(ctx context.Context, tenant api.Tenant, period StatsPeriod, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, tenantPath+"/stats", tenant).withQuery(period.query()), options)
}

// GetEndpointStats returns an endpoint's statistics.
func (c *Client) GetEndpointStats(ctx context.Context, tenant api.Tenant, id api.EndpointID, period StatsPeriod, options ...CallOption) (*api.Stats, error) {
	return call[api.Stats](ctx, c, newRequest(http.MethodGet, endpointPath+"/stats", tenant, id).withQuery(period.query()), options)
}
