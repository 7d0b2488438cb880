package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// TenantFilter narrows a list of tenants. Its zero value takes all.
type TenantFilter struct {
	// Text is a part of the id, the name or the external id, in any case.
	Text string
	// Sort puts the highest first, or last with Paging.OldestFirst.
	Sort api.TenantSort
}

// ListTenants lists the tenants.
func (c *Client) ListTenants(filter TenantFilter) List[api.TenantSummary] {
	return newList[api.TenantSummary](c, params{"q": filter.Text, "sort": string(filter.Sort)}, "/v1/tenants")
}

// Search finds a tenant's endpoints and messages by a name, a URL, an idempotency key, or any text with an id in it.
func (c *Client) Search(ctx context.Context, tenant api.Tenant, text string, options ...CallOption) (*api.SearchResult, error) {
	return call[api.SearchResult](ctx, c, newRequest(http.MethodGet, tenantPath+"/search", tenant).withQuery(params{"q": text}.query()), options)
}

// SearchAll is [Client.Search] through all tenants, which it finds too.
func (c *Client) SearchAll(ctx context.Context, text string, options ...CallOption) (*api.SearchResult, error) {
	return call[api.SearchResult](ctx, c, newRequest(http.MethodGet, "/v1/search").withQuery(params{"q": text}.query()), options)
}
