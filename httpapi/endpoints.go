package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

const endpointPath = tenantPath + "/endpoints/{id}"

type listEndpointsInput struct {
	param.InTenant
	param.EndpointQuery
}

func (a *server) routeEndpoints() {
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/endpoints", access: managers, status: http.StatusCreated, conflicts: true, repeatable: true,
		id: "createEndpoint", tag: "Endpoints", summary: "Create an endpoint",
		description: "Only url is required. Keep the secret in the reply: it is not shown again.",
	}, a.createEndpoint)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/endpoints", access: readers,
		id: "listEndpoints", tag: "Endpoints", summary: "List a tenant's endpoints",
	}, func(ctx context.Context, in *listEndpointsInput) (*reply[api.List[api.Endpoint]], error) {
		return a.listEndpoints(ctx, in.Tenant, &in.EndpointQuery)
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/endpoints",
		id: "listAllEndpoints", tag: "Endpoints", summary: "List the endpoints of all tenants",
	}, func(ctx context.Context, in *param.EndpointQuery) (*reply[api.List[api.Endpoint]], error) {
		return a.listEndpoints(ctx, "", in)
	})
	handle(a, route{
		method: http.MethodGet, path: endpointPath, access: readers,
		id: "getEndpoint", tag: "Endpoints", summary: "Get an endpoint, as it is or as it was",
		replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[api.Endpoint]()},
	}, a.getEndpoint)
	handleBody(a, route{
		method: http.MethodPatch, path: endpointPath, access: managers, conflicts: true, conditional: true,
		id: "updateEndpoint", tag: "Endpoints", summary: "Change an endpoint",
		description: "A JSON merge patch: what is left out stays, and null resets a field. Masks and read-only fields change nothing.",
	}, a.updateEndpoint)
	handle(a, route{
		method: http.MethodDelete, path: endpointPath, access: managers, conditional: true,
		id: "deleteEndpoint", tag: "Endpoints", summary: "Delete an endpoint", description: "Its pending deliveries are cancelled.",
	}, a.deleteEndpoint)
}

type endpointReply = taggedReply[api.Endpoint]

func (a *server) createEndpoint(ctx context.Context, in *param.InTenant, _ *api.EndpointFields) (*endpointReply, error) {
	draft, err := newEndpoint(a.EndpointDefaults, bodyText(ctx), newSecret(catalog.CallOf(ctx)))
	if err != nil {
		return nil, err
	}
	draft.Tenant = in.Tenant
	if err := a.checkChanged(ctx, draft, &engine.Endpoint{}); err != nil {
		return nil, err
	}
	e, err := a.Store.Control.CreateEndpoint(ctx, draft)
	if err != nil {
		return nil, err
	}
	shown := showEndpoint(ctx, e, query.Workload{}, time.Now())
	shown.Secret = string(draft.Secret)
	return tagged(shown, catalog.EndpointRevision(e)), nil
}

type getEndpointInput struct {
	param.Item
	At string `query:"at" doc:"An RFC 3339 time within retention. Shows the settings, status and breaker as they were then."`
}

// getEndpoint replies with an api.Endpoint or an api.PastEndpoint.
func (a *server) getEndpoint(ctx context.Context, in *getEndpointInput) (*taggedReply[any], error) {
	if in.At != "" {
		past, err := a.pastEndpoint(ctx, in.Item, in.At)
		return &taggedReply[any]{Body: past}, err
	}
	e, err := a.endpoint(ctx, in.Item)
	if err != nil {
		return nil, err
	}
	present, err := a.replyWithEndpoint(ctx, e)
	if err != nil {
		return nil, err
	}
	return &taggedReply[any]{present.ETag, present.Body}, nil
}

func (a *server) updateEndpoint(ctx context.Context, in *param.Item, _ *api.EndpointFields) (*endpointReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	var shownSecret engine.Secret
	e, err := a.Store.Control.UpdateEndpoint(ctx, in.Tenant, id, func(e *engine.Endpoint) (control.Resumption, error) {
		previous := *e
		resumption, err := patchEndpoint(e, a.EndpointDefaults, bodyText(ctx), catalog.CallOf(ctx))
		if err == nil {
			err = a.checkChanged(ctx, e, &previous)
		}
		if shownSecret = ""; e.Signature != previous.Signature {
			shownSecret = e.Secret
		}
		return resumption, err
	})
	if err != nil {
		return nil, err
	}
	shown, err := a.replyWithEndpoint(ctx, e)
	if err == nil {
		shown.Body.Secret = string(shownSecret)
	}
	return shown, err
}

func (a *server) deleteEndpoint(ctx context.Context, in *param.Item) (*noReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	return nil, a.Store.Control.DeleteEndpoint(ctx, in.Tenant, id)
}

func (a *server) listEndpoints(ctx context.Context, tenant engine.Tenant, in *param.EndpointQuery) (*reply[api.List[api.Endpoint]], error) {
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(pagingErr, engine.ValidateLabel("external_id", in.ExternalID)); err != nil {
		return nil, err
	}
	if in.EventType != "" && (&engine.Message{Type: in.EventType}).Validate() != nil {
		return nil, input.Invalid("event_type", `use one type without wildcards, such as "invoice.paid"`)
	}
	list, err := a.Store.Query.Endpoints(ctx, query.EndpointFilter{Tenant: tenant, Status: engine.Status(in.Status), Type: in.EventType, ExternalID: in.ExternalID}, paging)
	if err != nil {
		return nil, err
	}
	workloads, err := a.Store.Query.Workloads(ctx, tenant, list.Items...)
	if err != nil {
		return nil, err
	}
	shown, now := make([]api.Endpoint, len(list.Items)), time.Now()
	for i, e := range list.Items {
		shown[i] = showEndpoint(ctx, e, workloads[i], now)
	}
	return page(paging, list, shown), nil
}

// endpoint returns the endpoint that a path names.
func (a *server) endpoint(ctx context.Context, path param.Item) (*engine.Endpoint, error) {
	id, err := endpointID(path)
	if err != nil {
		return nil, err
	}
	return a.Store.Query.Endpoint(ctx, path.Tenant, id)
}

func (a *server) replyWithEndpoint(ctx context.Context, e *engine.Endpoint) (*endpointReply, error) {
	workloads, err := a.Store.Query.Workloads(ctx, e.Tenant, e)
	if err != nil {
		return nil, err
	}
	return tagged(showEndpoint(ctx, e, workloads[0], time.Now()), catalog.EndpointRevision(e)), nil
}

// showEndpoint leaves out what the caller may not read.
func showEndpoint(ctx context.Context, e *engine.Endpoint, workload query.Workload, now time.Time) api.Endpoint {
	details := e.Masked()
	if catalog.CallOf(ctx).ByAdmin() {
		details = e.MaskedForAdmin()
	}
	if len(details.Metadata) == 0 {
		details.Metadata = []byte("{}")
	}
	return api.Endpoint{
		ID: showID[api.EndpointID](e.ID), Tenant: api.Tenant(e.Tenant), CreatedAt: e.CreatedAt.UTC(), UpdatedAt: e.UpdatedAt.UTC(),
		URL: details.URL, Name: details.Name, Metadata: details.Metadata, Headers: details.Headers, ExternalID: orNull(e.ExternalID),
		Status: api.EndpointStatus(e.Status), DisabledReason: orNull(api.DisabledReason(e.DisabledReason)), DisabledBy: orNull(api.Author(e.Disabler())),
		EventTypes: convertEach[api.TypePattern](e.EventTypes), Filter: orNull(e.Filter),
		Signature: api.SignatureScheme(e.Signature), PublicKey: e.PublicKey(), LegacySignature: (*api.LegacySignature)(e.LegacySignature),
		Format: api.Format(e.Format), Timeout: api.Duration(e.Timeout), Ordering: api.Ordering(e.Ordering),
		MaxInFlight: e.InFlightLimit(), RateLimit: orNull(e.RateLimit),
		Retry: api.RetryPolicy{
			Schedule:  showEach(e.Retry.Schedule, func(d engine.Duration) api.Duration { return api.Duration(d) }),
			StopOn4xx: e.Retry.StopOn4xx, DisableOnExhaustion: e.Retry.DisableOnExhaustion,
		},
		Breaker: api.BreakerPolicy{Failures: e.Breaker.Failures, Cooldown: api.Duration(e.Breaker.Cooldown)},
		Health: api.Health{
			Breaker: api.BreakerState(e.BreakerState(now)), Pending: workload.Pending, OldestPendingAt: timeOrNull(workload.OldestPending),
			LastSuccessAt: timeOrNull(e.Circuit.LastSuccess), FailingSince: timeOrNull(e.Circuit.FailingSince),
			HeldUntil: timeOrNull(e.NotBefore(time.Time{}, now)), FilterErrors: workload.FilterErrors,
		},
	}
}

// checkChanged checks a new URL and a new filter. One that is no longer allowed must not keep its endpoint from being paused.
func (a *server) checkChanged(ctx context.Context, e, previous *engine.Endpoint) (err error) {
	if e.URL != previous.URL {
		err = a.CheckURL(e.URL)
	}
	if err != nil || e.Filter == previous.Filter || e.Filter == "" {
		return err
	}
	if busy := a.Store.Journal.InFilterTurn(ctx, e.Tenant, func() { err = engine.ValidateFilter(e.Filter) }); busy != nil {
		return busy
	}
	return err
}
