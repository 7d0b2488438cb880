package svix

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

func (d *dialect) routeApplications() {
	fields := map[string]string{"external_id": "uid"}
	d.handle(route{method: http.MethodGet, path: "/app", action: service.Inspect, paged: true}, listApplications)
	handleBody(d, route{method: http.MethodPost, path: "/app", params: []string{"get_if_exists"}, repeatable: true, fields: fields}, postApplication)
	d.handle(route{method: http.MethodGet, path: appPath, action: service.Read}, getApplication)
	handleBody(d, route{method: http.MethodPut, path: appPath, creates: true, fields: fields}, putApplication)
	handleBody(d, route{method: http.MethodPatch, path: appPath, fields: fields}, func(ctx context.Context, c *call, in *applicationIn) (reply, error) {
		return c.updateApplication(ctx, in, false)
	})
	d.handle(route{method: http.MethodDelete, path: appPath}, func(ctx context.Context, c *call) (reply, error) {
		return noContent, c.DeleteTenant(ctx)
	})
}

// applicationIn is a whole application, or a patch.
type applicationIn struct {
	Name     optional[string]   `json:"name"`
	UID      optional[*string]  `json:"uid"`
	Metadata optional[metadata] `json:"metadata"`
	rateIn
	rest
}

// apply leaves alone what Svix has no field for. With whole, what is left out is removed.
func (in *applicationIn) apply(fields *api.TenantFields, whole bool) error {
	if in.Name.given {
		fields.Name = &in.Name.value
	}
	if in.UID.given || whole {
		fields.ExternalID = in.UID.value
	}
	if in.Metadata.given || whole {
		fields.Metadata = in.Metadata.value.replace(fields.Metadata)
	}
	fields.Limits = cmp.Or(fields.Limits, &api.TenantLimitFields{})
	return cmp.Or(required("name", in.Name, whole), checkUID(in.UID.value, "app_"), in.applyRate(&fields.Limits.RateLimit, whole))
}

type applicationOut struct {
	ID       engine.Tenant `json:"id"`
	UID      string        `json:"uid,omitzero"`
	Name     string        `json:"name"`
	Metadata metadata      `json:"metadata"`
	rateOut
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func showApplication(t *service.TenantRecord) applicationOut {
	return applicationOut{
		ID: t.ID, UID: t.ExternalID, Name: cmp.Or(t.Name, string(t.ID)), Metadata: showMetadata(t.Metadata), rateOut: showRate(t.Terms.Limits.RateLimit),
		CreatedAt: t.CreatedAt.UTC(), UpdatedAt: t.UpdatedAt.UTC(),
	}
}

func replyWithApplication(t *service.TenantRecord, err error) (reply, error) {
	switch {
	case err != nil:
		return reply{}, err
	case t.Created:
		return created(showApplication(t)), nil
	default:
		return ok(showApplication(t)), nil
	}
}

func listApplications(ctx context.Context, c *call) (reply, error) {
	p, err := c.paging(ascending)
	if err != nil {
		return reply{}, err
	}
	list, err := c.TenantRecords(ctx, p.Paging)
	if err != nil {
		return reply{}, err
	}
	return ok(page(p, list, showApplication)), nil
}

func getApplication(ctx context.Context, c *call) (reply, error) {
	return replyWithApplication(c.TenantRecord(ctx))
}

func postApplication(ctx context.Context, c *call, in *applicationIn) (reply, error) {
	switch getIfExists, err := c.flag("get_if_exists", false); {
	case err != nil:
		return reply{}, err
	case getIfExists && in.UID.value != nil:
		return replyWithApplication(c.findOrCreateApplication(ctx, in))
	default:
		return replyWithApplication(c.createApplication(ctx, in))
	}
}

func putApplication(ctx context.Context, c *call, in *applicationIn) (reply, error) {
	if c.Tenant() == "" {
		made, err := c.createApplication(ctx, in)
		// Another request may just have made it.
		if !errors.Is(err, engine.ErrTenantExternalIDTaken) || c.FindTenant(ctx, c.request.PathValue("app")) != nil {
			return replyWithApplication(made, err)
		}
	}
	return c.updateApplication(ctx, in, true)
}

func (c *call) updateApplication(ctx context.Context, in *applicationIn, whole bool) (reply, error) {
	return replyWithApplication(c.UpdateTenant(ctx, func(fields *api.TenantFields) error { return in.apply(fields, whole) }))
}

func (c *call) createApplication(ctx context.Context, in *applicationIn) (*service.TenantRecord, error) {
	var fields api.TenantFields
	if err := in.apply(&fields, true); err != nil {
		return nil, err
	}
	return c.CreateTenant(ctx, &fields)
}

// findOrCreateApplication needs a uid.
func (c *call) findOrCreateApplication(ctx context.Context, in *applicationIn) (*service.TenantRecord, error) {
	err := cmp.Or(in.apply(&api.TenantFields{}, true), c.FindTenant(ctx, *in.UID.value))
	if errors.Is(err, engine.ErrNoTenant) {
		made, createErr := c.createApplication(ctx, in)
		if !errors.Is(createErr, engine.ErrTenantExternalIDTaken) {
			return made, createErr
		}
		err = c.FindTenant(ctx, *in.UID.value) // another request has just made it
	}
	if err != nil {
		return nil, err
	}
	defer c.End() // so that a change which follows takes a turn of its own kind
	return c.TenantRecord(ctx)
}

// ensureApplication makes the application of a route that creates, if that is missing and the request describes it.
func (c *call) ensureApplication(ctx context.Context, in *applicationIn) error {
	switch {
	case c.Tenant() != "":
		return nil
	case in == nil:
		return engine.ErrNoTenant
	case convert.ValueOr(in.UID.value, "") != c.request.PathValue("app"):
		return input.Invalid("application.uid", "it must be the uid that is in the path")
	}
	if err := in.refuseRest("application."); err != nil {
		return err
	}
	_, err := c.findOrCreateApplication(ctx, in)
	if field, invalid := errors.AsType[*engine.FieldError](err); invalid {
		return input.Invalid("application."+field.Field, "%s", field.Remedy)
	}
	return err
}
