package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

type searchInTenantInput struct {
	param.InTenant
	param.Search
}

type listTenantsInput struct {
	param.Paging
	Text string         `query:"q" doc:"A part of the id, the name or the external_id, in any case."`
	Sort api.TenantSort `query:"sort" doc:"By default created. desc puts the highest first. A tenant whose figure changes between two pages may be on both, or on neither."`
}

func (a *restAPI) routeSearch() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/search", action: service.Inspect,
		id: "searchAll", tag: "Search", summary: "Find tenants, endpoints and messages",
		description: "Ids are always found. Keys and external ids are looked for in the 5,000 busiest tenants, and names and URLs in the newest 5,000 endpoints.",
	}, search)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/search", action: service.Read,
		id: "search", tag: "Search", summary: "Find a tenant's endpoints and messages",
	}, func(ctx context.Context, c *call, in *searchInTenantInput) (*reply[api.SearchResult], error) {
		return search(ctx, c, &in.Search)
	})
}

func search(ctx context.Context, c *call, in *param.Search) (*reply[api.SearchResult], error) {
	found, err := c.Search(ctx, in.Text)
	if err != nil {
		return nil, err
	}
	return replyWith(api.SearchResult{
		Tenants: convert.Each(found.Tenants, showTenantSummary),
		Endpoints: convert.Each(found.Endpoints, func(e *engine.Endpoint) api.FoundEndpoint {
			return api.FoundEndpoint{
				ID: showID[api.EndpointID](e.ID), Tenant: api.Tenant(e.Tenant), Name: e.Name, URL: e.URL,
				ExternalID: convert.OrNil(e.ExternalID), Deleted: e.Status == engine.Deleted,
			}
		}),
		Messages: convert.Each(found.Messages, func(m *engine.Message) api.FoundMessage {
			return api.FoundMessage{ID: showID[api.MessageID](m.ID), Tenant: api.Tenant(m.Tenant), Type: api.MessageType(m.Type), AcceptedAt: m.AcceptedAt.UTC()}
		}),
		Incomplete: found.Incomplete,
	}), nil
}

func listTenants(ctx context.Context, c *call, in *listTenantsInput) (*reply[api.List[api.TenantSummary]], error) {
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := c.Tenants(ctx, query.TenantFilter{Text: in.Text, Sort: query.TenantSort(in.Sort)}, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showTenantSummary), nil
}

func showTenantSummary(t query.TenantSummary) api.TenantSummary {
	shown := api.TenantSummary{
		Name: api.Tenant(t.ID), DisplayName: t.Name, Status: api.TenantActive, CreatedAt: t.CreatedAt.UTC(), LastMessageAt: timeOrNull(t.LastMessage),
		ExternalID: convert.OrNil(t.ExternalID), Endpoints: t.Endpoints, Volume: t.Messages, Backlog: t.Backlog,
	}
	if t.Suspended {
		shown.Status = api.TenantSuspended
	}
	if t.Attempts > 0 {
		shown.FailureRate = new(float64(t.FailedAttempts) / float64(t.Attempts))
	}
	return shown
}
