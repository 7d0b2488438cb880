package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

const tenantPath = "/v1/tenants/{tenant}"

// DeleteTenant deletes a tenant with everything that it has.
func (c *Client) DeleteTenant(ctx context.Context, tenant api.Tenant, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, tenantPath, tenant).takingIfMatch(), options)
}
