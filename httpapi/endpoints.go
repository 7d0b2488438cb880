package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

const endpointPath = tenantPath + "/endpoints/{id}"

type listEndpointsInput struct {
	param.InTenant
	param.EndpointQuery
}

func (a *restAPI) routeEndpoints() {
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/endpoints", action: service.Manage, status: http.StatusCreated, conflicts: true, repeatable: true,
		id: "createEndpoint", tag: "Endpoints", summary: "Create an endpoint",
		description: "Only url is required. Keep the secret in the reply: it is not shown again, unless the operator allows that.",
		body:        reflect.TypeFor[newEndpoint](), replies: map[int]reflect.Type{http.StatusCreated: reflect.TypeFor[createdEndpoint]()},
	}, createEndpoint)
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/endpoint-check", action: service.Manage,
		id: "checkEndpoint", tag: "Endpoints", summary: "Check the fields of a new endpoint",
		description: "Refuses the fields that a creation would, and stores nothing. The tenant's other endpoints do not count.",
	}, func(ctx context.Context, c *call, _ *param.InTenant, _ *api.EndpointFields) (*noReply, error) {
		return nil, c.CheckEndpoint(ctx, creation(c.body))
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/endpoints", action: service.Read,
		id: "listEndpoints", tag: "Endpoints", summary: "List a tenant's endpoints",
	}, func(ctx context.Context, c *call, in *listEndpointsInput) (*reply[api.List[api.Endpoint]], error) {
		return listEndpoints(ctx, c, &in.EndpointQuery)
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/endpoint-defaults", action: service.Read,
		id: "getEndpointDefaults", tag: "Endpoints", summary: "Get the settings that a new endpoint would have",
		description: "Those of a creation with nothing but a URL.",
	}, getEndpointDefaults)
	handle(a, route{
		method: http.MethodGet, path: "/v1/endpoints", action: service.Inspect,
		id: "listAllEndpoints", tag: "Endpoints", summary: "List the endpoints of all tenants",
	}, listEndpoints)
	handle(a, route{
		method: http.MethodGet, path: endpointPath, action: service.Read,
		id: "getEndpoint", tag: "Endpoints", summary: "Get an endpoint, as it is or as it was",
		replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[api.Endpoint]()},
	}, getEndpoint)
	handleBody(a, route{
		method: http.MethodPatch, path: endpointPath, action: service.Manage, conflicts: true, conditional: true,
		id: "updateEndpoint", tag: "Endpoints", summary: "Change an endpoint",
		description: "A JSON merge patch: what is left out stays, and null resets a field. Masks and read-only fields change nothing.",
	}, updateEndpoint)
	handle(a, route{
		method: http.MethodDelete, path: endpointPath, action: service.Manage, conditional: true,
		id: "deleteEndpoint", tag: "Endpoints", summary: "Delete an endpoint", description: "Its pending deliveries are cancelled.",
	}, deleteEndpoint)
}

type endpointReply = taggedReply[api.Endpoint]

func createEndpoint(ctx context.Context, c *call, _ *param.InTenant, _ *api.EndpointFields) (*endpointReply, error) {
	return replyWithEndpoint(c.CreateEndpoint(ctx, creation(c.body)))
}

func getEndpointDefaults(ctx context.Context, c *call, _ *param.InTenant) (*reply[api.EndpointDefaults], error) {
	draft, err := c.DefaultEndpoint(ctx)
	if err != nil {
		return nil, err
	}
	e := showEndpoint(draft, draft.At)
	return replyWith(api.EndpointDefaults{
		Name: e.Name, Metadata: e.Metadata, PrivateMetadata: e.PrivateMetadata, Locked: e.Locked, Status: e.Status, EventTypes: e.EventTypes, Filter: e.Filter,
		Channels:  e.Channels,
		Signature: e.Signature, LegacySignature: e.LegacySignature, Headers: e.Headers, Format: e.Format, Timeout: e.Timeout, Retry: e.Retry,
		Ordering: e.Ordering, MaxInFlight: e.MaxInFlight, RateLimit: e.RateLimit, Breaker: e.Breaker, Transform: e.Transform, HeaderPrefix: e.HeaderPrefix,
	}), nil
}

type getEndpointInput struct {
	param.Item
	At string `query:"at" doc:"An RFC 3339 time within retention. Shows the settings, status and breaker as they were then."`
}

// getEndpoint replies with an api.Endpoint or an api.PastEndpoint.
func getEndpoint(ctx context.Context, c *call, in *getEndpointInput) (*taggedReply[any], error) {
	id, err := endpointID(in.Item)
	if err != nil {
		return nil, err
	}
	if in.At != "" {
		past, err := pastEndpoint(ctx, c, id, in.At)
		return &taggedReply[any]{Body: past}, err
	}
	present, err := replyWithEndpoint(c.Endpoint(ctx, id))
	if err != nil {
		return nil, err
	}
	return &taggedReply[any]{present.ETag, present.Body}, nil
}

func updateEndpoint(ctx context.Context, c *call, in *param.Item, _ *api.EndpointFields) (*endpointReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	return replyWithEndpoint(c.UpdateEndpoint(ctx, id, patch(c.body)))
}

func deleteEndpoint(ctx context.Context, c *call, in *param.Item) (*noReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	return nil, c.DeleteEndpoint(ctx, id)
}

func listEndpoints(ctx context.Context, c *call, in *param.EndpointQuery) (*reply[api.List[api.Endpoint]], error) {
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := c.Endpoints(ctx, query.EndpointFilter{
		Status: engine.Status(in.Status), Type: in.EventType, ExternalID: in.ExternalID, Health: query.Health(in.Health), Sort: query.EndpointSort(in.Sort),
	}, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, func(e *service.Endpoint) api.Endpoint { return showEndpoint(e, e.At) }), nil
}

func replyWithEndpoint(e *service.Endpoint, err error) (*endpointReply, error) {
	if err != nil {
		return nil, err
	}
	return tagged(showEndpoint(e, e.At), e.Revision), nil
}

func showEndpoint(e *service.Endpoint, now time.Time) api.Endpoint {
	metadata := e.Metadata
	if len(metadata) == 0 {
		metadata = []byte("{}")
	}
	var overlap time.Time
	if e.Overlap.After(now) {
		overlap = e.Overlap.UTC()
	}
	return api.Endpoint{
		ID: showID[api.EndpointID](e.ID), Tenant: api.Tenant(e.Tenant), CreatedAt: e.CreatedAt.UTC(), UpdatedAt: e.UpdatedAt.UTC(),
		URL: e.URL, Name: e.Name, Metadata: metadata, Headers: e.Headers, ExternalID: convert.OrNil(e.ExternalID), FormerID: e.FormerID,
		Secret: string(e.NewSecret), OverlapUntil: overlap, Warnings: e.Warnings, PrivateMetadata: e.PrivateMetadata, Locked: append([]api.Lock{}, e.Locked...),
		Status: api.EndpointStatus(e.Status), DisabledReason: convert.OrNil(api.DisabledReason(e.DisabledReason)), DisabledBy: convert.OrNil(api.Author(e.Disabler())),
		EventTypes: convert.Strings[api.TypePattern](e.EventTypes), Channels: showChannels(e.Channels), Filter: convert.OrNil(e.Filter),
		Signature: api.SignatureScheme(e.Signature), PublicKey: e.PublicKey, LegacySignature: (*api.LegacySignature)(e.LegacySignature),
		Format: api.Format(e.Format), Transform: convert.OrNil(e.Transform), Timeout: api.Duration(e.Timeout), Ordering: api.Ordering(e.Ordering),
		MaxInFlight: e.InFlightLimit(), RateLimit: convert.OrNil(e.Rate()), HeaderPrefix: e.HeaderPrefix(),
		Retry: api.RetryPolicy{
			Schedule:  convert.Numbers[api.Duration](e.Retry.Schedule),
			StopOn4xx: e.Retry.StopOn4xx, DisableOnExhaustion: e.Retry.DisableOnExhaustion,
		},
		Breaker: api.BreakerPolicy{Failures: e.Breaker.Failures, Cooldown: api.Duration(e.Breaker.Cooldown)},
		Health:  showHealth(e, now),
		OAuth2:  (*api.OAuth2)(e.OAuth2), TLS: showTLS(e),
	}
}

func showTLS(e *service.Endpoint) *api.TLS {
	if e.TLS == nil {
		return nil
	}
	return &api.TLS{CA: e.TLS.CA, Certificate: e.TLS.Certificate, Key: e.TLS.Key, ExpiresAt: e.TLSExpiry.At}
}

func showHealth(e *service.Endpoint, now time.Time) api.Health {
	w := &e.Workload
	outlook := w.Outlook(&e.Endpoint)
	health := api.Health{
		Breaker: api.BreakerState(e.BreakerState(now)), Pending: w.Pending, OldestPendingAt: timeOrNull(w.OldestPending),
		LastSuccessAt: timeOrNull(e.Circuit.LastSuccess), FailingSince: timeOrNull(e.Circuit.FailingSince),
		HeldUntil: timeOrNull(e.NotBefore(time.Time{}, now)), FilterErrors: w.FilterErrors, FailureRate: w.FailureRate,
		Lost: w.Lost, StuckSince: timeOrNull(w.StuckSince),
		BehindSince: timeOrNull(w.BehindSince), CaughtUpAt: timeOrNull(outlook.CaughtUpAt),
		LimitedBy: convert.OrNil(api.Limit(outlook.LimitedBy)), SuggestedMaxInFlight: convert.OrNil(outlook.SuggestedInFlight),
	}
	if w.Pending > 0 {
		health.DrainRate = &outlook.DrainRate
	}
	return health
}
