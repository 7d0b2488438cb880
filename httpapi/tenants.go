package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
)

func (a *server) routeTenants() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/tenants",
		id: "listTenants", tag: "Tenants", summary: "List the tenants",
	}, a.listTenants)
	handle(a, route{
		method: http.MethodDelete, path: tenantPath,
		id: "deleteTenant", tag: "Tenants", summary: "Delete a tenant with everything it has",
		description: "Its endpoints, tokens, sources and messages stop working and showing at once, and are then removed for good. " +
			"The name takes no message until the admin makes an endpoint, a source or a token for it.",
	}, a.deleteTenant)
}

func (a *server) deleteTenant(ctx context.Context, in *param.InTenant) (*noReply, error) {
	defer a.callers.revocations.Add(1)
	return nil, a.Store.Control.DeleteTenant(ctx, in.Tenant)
}

func (a *server) listTenants(ctx context.Context, in *param.Paging) (*reply[api.List[api.TenantSummary]], error) {
	paging, err := parsePaging(*in)
	if err != nil {
		return nil, err
	}
	list, err := a.Store.Query.Tenants(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, func(t query.TenantSummary) api.TenantSummary {
		return api.TenantSummary{Name: api.Tenant(t.Name), CreatedAt: t.Since.UTC(), LastMessageAt: timeOrNull(t.LastMessage), Endpoints: t.Endpoints}
	})), nil
}
