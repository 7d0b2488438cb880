package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// GetTenant returns a tenant, with its status and limits.
func (c *Client) GetTenant(ctx context.Context, tenant api.Tenant, options ...CallOption) (*api.TenantRecord, error) {
	return call[api.TenantRecord](ctx, c, newRequest(http.MethodGet, tenantPath, tenant), options)
}

// PutTenant creates a tenant, or replaces its fields: those that are not set go back to their defaults.
func (c *Client) PutTenant(ctx context.Context, tenant api.Tenant, fields api.TenantFields, options ...CallOption) (*api.TenantRecord, error) {
	return call[api.TenantRecord](ctx, c, newRequest(http.MethodPut, tenantPath, tenant).withBody(fields).takingIfMatch(), options)
}

// UpdateTenant changes the fields that are set. To reset one to its default, see [RawBody].
func (c *Client) UpdateTenant(ctx context.Context, tenant api.Tenant, fields api.TenantFields, options ...CallOption) (*api.TenantRecord, error) {
	return call[api.TenantRecord](ctx, c, newRequest(http.MethodPatch, tenantPath, tenant).withBody(fields).takingIfMatch(), options)
}
