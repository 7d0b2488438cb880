package httpapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeTenantRecord() {
	handle(a, route{
		method: http.MethodGet, path: tenantPath, action: service.Read,
		id: "getTenant", tag: "Tenants", summary: "Get a tenant, with its status and limits",
	}, getTenant)
	handleBody(a, route{
		method: http.MethodPut, path: tenantPath, conditional: true, optionalBody: true, conflicts: true,
		id: "putTenant", tag: "Tenants", summary: "Create a tenant, or replace its fields",
		description: "What is left out goes back to its default, also the status.",
		replies:     map[int]reflect.Type{http.StatusCreated: reflect.TypeFor[api.TenantRecord]()},
	}, putTenant)
	handleBody(a, route{
		method: http.MethodPatch, path: tenantPath, conditional: true, conflicts: true,
		id: "updateTenant", tag: "Tenants", summary: "Change a tenant",
		description: "A JSON merge patch: what is left out stays, and null resets a field.",
	}, updateTenant)
}

type tenantReply struct {
	Status int
	ETag   string `header:"ETag" doc:"Names the present settings, for If-Match."`
	Body   api.TenantRecord
}

func getTenant(ctx context.Context, c *call, _ *param.InTenant) (*tenantReply, error) {
	return replyWithTenant(c.TenantRecord(ctx))
}

func putTenant(ctx context.Context, c *call, _ *param.InTenant, fields *api.TenantFields) (*tenantReply, error) {
	return replyWithTenant(c.PutTenant(ctx, fields))
}

func updateTenant(ctx context.Context, c *call, _ *param.InTenant, _ *api.TenantFields) (*tenantReply, error) {
	return replyWithTenant(c.UpdateTenant(ctx, func(fields *api.TenantFields) (err error) {
		var given map[string]jsontext.Value
		metadata := fields.Metadata
		fields.Metadata = nil
		if err := input.Object(c.body, fields, false); err != nil {
			return err
		}
		if err := json.Unmarshal(c.body, &given); err != nil {
			return err
		}
		fields.Metadata, err = mergeMetadata("metadata", metadata, given)
		return err
	}))
}

func replyWithTenant(t *service.TenantRecord, err error) (*tenantReply, error) {
	if err != nil {
		return nil, err
	}
	shown := tagged(api.TenantRecord{
		ID: api.Tenant(t.ID), Name: t.Name, ExternalID: convert.OrNil(t.ExternalID), Metadata: t.Metadata, Status: t.Terms.Status(), Notices: t.Terms.Notices,
		Limits: api.TenantLimits(service.LimitFields(t.Terms.Limits)), EffectiveLimits: api.TenantLimits(service.LimitFields(t.Effective)),
		Endpoints: t.Endpoints, CreatedAt: t.CreatedAt.UTC(), UpdatedAt: t.UpdatedAt.UTC(),
	}, t.Revision)
	if t.Created {
		return &tenantReply{http.StatusCreated, shown.ETag, shown.Body}, nil
	}
	return &tenantReply{http.StatusOK, shown.ETag, shown.Body}, nil
}
