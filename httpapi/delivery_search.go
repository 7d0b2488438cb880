package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
)

type searchDeliveriesInput struct {
	param.InTenant
	param.DeliveryQuery
}

func (a *restAPI) routeDeliverySearch() {
	const description = "In the order of their messages. A page ends early after the search has passed 20,000 that do not match."
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/deliveries", action: service.Read,
		id: "listTenantDeliveries", tag: "Deliveries", summary: "List a tenant's deliveries", description: description,
	}, func(ctx context.Context, c *call, in *searchDeliveriesInput) (*reply[api.List[api.Delivery]], error) {
		return searchDeliveries(ctx, c, &in.DeliveryQuery)
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/deliveries", action: service.Inspect,
		id: "listAllDeliveries", tag: "Deliveries", summary: "List the deliveries of all tenants", description: description,
	}, searchDeliveries)
}

func searchDeliveries(ctx context.Context, c *call, in *param.DeliveryQuery) (*reply[api.List[api.Delivery]], error) {
	paging, pagingErr := parsePaging(in.Paging)
	filter, filterErr := parseDeliveryFilter(in.DeliveryFilter)
	if err := cmp.Or(pagingErr, filterErr); err != nil {
		return nil, err
	}
	list, err := c.SearchDeliveries(ctx, query.DeliverySearch{DeliveryFilter: filter, Type: in.Type}, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, func(d service.Delivery) api.Delivery {
		shown := showDelivery(d)
		shown.Tenant = api.Tenant(d.Endpoint.Tenant)
		return shown
	}), nil
}
