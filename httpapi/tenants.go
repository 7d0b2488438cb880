package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeTenants() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/tenants", action: service.Inspect,
		id: "listTenants", tag: "Tenants", summary: "List the tenants",
	}, listTenants)
	handle(a, route{
		method: http.MethodDelete, path: tenantPath, conditional: true,
		id: "deleteTenant", tag: "Tenants", summary: "Delete a tenant with everything it has",
		description: "Its endpoints, tokens, sources and messages stop working and showing at once, and are then removed for good. " +
			"The name takes no message until the admin makes an endpoint, a source or a token for it.",
	}, deleteTenant)
}

func deleteTenant(ctx context.Context, c *call, _ *param.InTenant) (*noReply, error) {
	return nil, c.DeleteTenant(ctx)
}
