package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/apitypes"
)

func (a *api) routeTenants() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/tenants",
		id: "listTenants", tag: "Tenants", summary: "List the tenants",
	}, a.listTenants)
}

func (a *api) listTenants(ctx context.Context, in *param.Paging) (*reply[apitypes.List[apitypes.Tenant]], error) {
	paging, err := parsePaging(*in)
	if err != nil {
		return nil, err
	}
	list, err := a.Store.Tenants(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, func(t eventstore.TenantSummary) apitypes.Tenant {
		return apitypes.Tenant{Name: t.Name, CreatedAt: t.Since.UTC(), LastMessageAt: timeOrNull(t.LastMessage), Endpoints: t.Endpoints}
	})), nil
}
