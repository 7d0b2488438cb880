package svix

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/fromsvix"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

var endpointFieldNames = map[string]string{
	"external_id": "uid", "name": "description", "event_types": "filterTypes", "rate_limit": "rateLimit", "status": "disabled",
}

func (d *dialect) routeEndpoints() {
	const list = appPath + "/endpoint"
	d.handle(route{method: http.MethodGet, path: list, action: service.Read, paged: true}, listEndpoints)
	handleBody(d, route{method: http.MethodPost, path: list, action: service.Manage, repeatable: true, fields: endpointFieldNames}, createEndpoint)
	d.handle(route{method: http.MethodGet, path: endpointPath, action: service.Read}, func(ctx context.Context, c *call) (reply, error) {
		return replyWithEndpoint(c.endpoint(ctx))
	})
	handleBody(d, route{method: http.MethodPut, path: endpointPath, action: service.Manage, fields: endpointFieldNames}, putEndpoint)
	handleBody(d, route{method: http.MethodPatch, path: endpointPath, action: service.Manage, fields: endpointFieldNames},
		func(ctx context.Context, c *call, in *endpointIn) (reply, error) {
			return replyWithEndpoint(c.editEndpoint(ctx, in.edit(false)))
		})
	d.handle(route{method: http.MethodDelete, path: endpointPath, action: service.Manage, fields: endpointFieldNames}, deleteEndpoint)
}

// endpointIn is a whole endpoint, or a patch.
type endpointIn struct {
	URL         optional[string]            `json:"url"`
	Description optional[string]            `json:"description"`
	UID         optional[*string]           `json:"uid"`
	Disabled    optional[bool]              `json:"disabled"`
	EventTypes  optional[[]api.TypePattern] `json:"eventTypes"`
	FilterTypes optional[[]api.TypePattern] `json:"filterTypes"` // the older name
	Channels    optional[[]api.Channel]     `json:"channels"`
	Metadata    optional[metadata]          `json:"metadata"`
	Secret      *string                     `json:"secret"`
	Headers     map[string]*string          `json:"headers"`
	// Version has no effect at Svix either.
	Version *int `json:"version"`
	rateIn
	rest
}

// edit leaves alone what Svix has no field for. With whole, what is left out is removed, but for the secret and the headers.
func (in *endpointIn) edit(whole bool) service.EndpointEdit {
	return func(fields *api.EndpointFields) (named service.Named, _ error) {
		types := in.EventTypes.or(in.FilterTypes, func(types []api.TypePattern) bool { return types != nil })
		if in.URL.given {
			fields.URL = &in.URL.value
		}
		if in.Description.given || whole {
			fields.Name = &in.Description.value
		}
		if in.UID.given || whole {
			fields.ExternalID = in.UID.value
		}
		if types.given || whole {
			fields.EventTypes = types.value
		}
		if in.Channels.given || whole {
			fields.Channels = in.Channels.value
		}
		if in.Metadata.given || whole {
			fields.Metadata = in.Metadata.value.replace(fields.Metadata)
		}
		if in.Secret != nil {
			secret, scheme := fromsvix.Secret(*in.Secret)
			fields.Secret, fields.Signature = &secret, &scheme
		}
		fields.Headers = service.MergeHeaders(fields.Headers, in.Headers)
		if in.Disabled.given || whole {
			named.Status = setDisabled(fields, in.Disabled.value)
		}
		return named, cmp.Or(required("url", in.URL, whole), checkUID(in.UID.value, "ep_"), in.applyRate(&fields.RateLimit, whole),
			refuseEmpty("filterTypes", types.value), refuseEmpty("channels", in.Channels.value))
	}
}

// setDisabled reports whether the status changes. A paused endpoint is not disabled, so it stays paused.
func setDisabled(fields *api.EndpointFields, disabled bool) bool {
	switch was := convert.ValueOr(fields.Status, "") == api.StatusDisabled; {
	case disabled == was:
		return false
	case disabled:
		fields.Status = new(api.StatusDisabled)
	default:
		fields.Status, fields.CatchUp = new(api.StatusActive), new(false) // as at Svix, recovering is a step of its own
	}
	return true
}

// refuseEmpty keeps a list that selects nothing from being taken for no list, which selects everything.
func refuseEmpty[T any](field string, list []T) error {
	if list != nil && len(list) == 0 {
		return input.Invalid(field, "give at least one, or null for all")
	}
	return nil
}

type endpointOut struct {
	ID          string                      `json:"id"`
	UID         string                      `json:"uid,omitzero"`
	URL         string                      `json:"url"`
	Description string                      `json:"description"`
	Disabled    bool                        `json:"disabled"`
	EventTypes  newer[[]engine.TypePattern] `json:"eventTypes,omitempty"`
	FilterTypes []engine.TypePattern        `json:"filterTypes,omitempty"`
	Channels    engine.Channels             `json:"channels,omitempty"`
	Metadata    metadata                    `json:"metadata"`
	Version     int                         `json:"version"`
	rateOut
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func showEndpoint(e *service.Endpoint) endpointOut {
	shown := endpointOut{
		ID: shownID(&e.Endpoint), UID: e.ExternalID, URL: e.URL, Description: e.Name, Disabled: e.Status == engine.Disabled, Channels: e.Channels,
		Metadata: showMetadata(e.Metadata), Version: 1, rateOut: showRate(e.RateLimit), CreatedAt: e.CreatedAt.UTC(), UpdatedAt: e.UpdatedAt.UTC(),
	}
	if !slices.Equal(e.EventTypes, engine.DefaultSettings().EventTypes) {
		shown.EventTypes.value, shown.FilterTypes = e.EventTypes, e.EventTypes
	}
	return shown
}

func replyWithEndpoint(e *service.Endpoint, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return ok(showEndpoint(e)), nil
}

// endpoint returns the one that the path names.
func (c *call) endpoint(ctx context.Context) (*service.Endpoint, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return nil, err
	}
	return c.Endpoint(ctx, id)
}

func (c *call) editEndpoint(ctx context.Context, edit service.EndpointEdit) (*service.Endpoint, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return nil, err
	}
	return c.UpdateEndpoint(ctx, id, edit)
}

func listEndpoints(ctx context.Context, c *call) (reply, error) {
	p, err := c.paging(descending)
	if err != nil {
		return reply{}, err
	}
	list, err := c.Endpoints(ctx, query.EndpointFilter{}, p.Paging)
	if err != nil {
		return reply{}, err
	}
	return ok(page(p, list, showEndpoint)), nil
}

// createEndpoint lays the request over the operator's defaults.
func createEndpoint(ctx context.Context, c *call, in *endpointIn) (reply, error) {
	plain, err := c.DefaultEndpoint(ctx)
	if err := cmp.Or(err, required("url", in.URL, true)); err != nil {
		return reply{}, err
	}
	c.End() // the change takes a turn of its own kind
	e, err := c.CreateEndpoint(ctx, func(fields *api.EndpointFields) (service.Named, error) {
		fromsvix.SetUp(fields, plain.Terms.Limits.MaxInFlight)
		return in.edit(false)(fields)
	})
	if err != nil {
		return reply{}, err
	}
	return created(showEndpoint(e)), nil
}

func putEndpoint(ctx context.Context, c *call, in *endpointIn) (reply, error) {
	e, err := c.editEndpoint(ctx, in.edit(true))
	if errors.Is(err, engine.ErrNotFound) {
		made, createErr := createEndpoint(ctx, c, in)
		if !errors.Is(createErr, engine.ErrExternalIDTaken) {
			return made, createErr
		}
		// Another request may just have made it.
		if e, err = c.editEndpoint(ctx, in.edit(true)); errors.Is(err, engine.ErrNotFound) {
			return reply{}, createErr
		}
	}
	return replyWithEndpoint(e, err)
}

func deleteEndpoint(ctx context.Context, c *call) (reply, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	return noContent, c.DeleteEndpoint(ctx, id)
}
