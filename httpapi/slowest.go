package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeSlowest() {
	const description = "The deliveries behind the latency of the statistics: those that succeeded in the period, without replays. " +
		"Beyond 100,000 messages and attempts, only the minutes that had the slowest are searched."
	handle(a, route{
		method: http.MethodGet, path: "/v1/stats/slowest", action: service.Inspect,
		id: "getSlowest", tag: "Statistics", summary: "Get the slowest deliveries of all tenants", description: description,
	}, func(ctx context.Context, c *call, in *param.Slowest) (*reply[api.Slowest], error) {
		return getSlowest(ctx, c, nil, in)
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/stats/slowest", action: service.Read,
		id: "getTenantSlowest", tag: "Statistics", summary: "Get a tenant's slowest deliveries", description: description,
	}, func(ctx context.Context, c *call, in *tenantSlowestInput) (*reply[api.Slowest], error) {
		return getSlowest(ctx, c, nil, &in.Slowest)
	})
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/stats/slowest", action: service.Read,
		id: "getEndpointSlowest", tag: "Statistics", summary: "Get an endpoint's slowest deliveries", description: description,
	}, func(ctx context.Context, c *call, in *endpointSlowestInput) (*reply[api.Slowest], error) {
		id, err := endpointID(in.Item)
		if err != nil {
			return nil, err
		}
		return getSlowest(ctx, c, &id, &in.Slowest)
	})
}

type tenantSlowestInput struct {
	param.InTenant
	param.Slowest
}

type endpointSlowestInput struct {
	param.Item
	param.Slowest
}

func getSlowest(ctx context.Context, c *call, id *engine.EndpointID, in *param.Slowest) (*reply[api.Slowest], error) {
	period, err := parsePeriod(param.Period{Since: in.Since, Until: in.Until})
	if err != nil {
		return nil, err
	}
	slowest, err := c.Slowest(ctx, id, period, in.Part, in.Limit)
	if err != nil {
		return nil, err
	}
	shown := api.Slowest{Since: slowest.Period.Since, Until: slowest.Period.Until, Data: make([]api.SlowDelivery, len(slowest.Deliveries))}
	for i, d := range slowest.Deliveries {
		trace := traceID(d.Traceparent)
		shown.Data[i] = api.SlowDelivery{
			Delivery: showDelivery(service.Delivery{Delivery: d.Delivery}), TraceID: convert.OrNil(trace), TraceURL: c.traceLink(trace),
		}
		shown.Data[i].Tenant = api.Tenant(d.Tenant)
	}
	return replyWith(shown), nil
}
