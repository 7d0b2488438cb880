package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeAudit() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/audit", action: service.ReadAudit,
		id: "listAudit", tag: "Audit", summary: "List who did what",
		description: "Each change, erasure, export, token made and sign-in. A token gets those of its own tenant. A page ends early after a search has passed 20,000 entries.",
	}, listAudit)
}

type listAuditInput struct {
	param.Paging
	Tenant  engine.Tenant      `query:"tenant" doc:"Also one that has been deleted."`
	Action  engine.TypePattern `query:"action" doc:"An action, or a pattern such as endpoint.*"`
	Actor   string             `query:"actor" doc:"The id of a key or token, or admin."`
	Subject string             `query:"subject" doc:"That of the acting token."`
	Object  string             `query:"object" doc:"The id or name of what it was done to."`
	Since   string             `query:"since" doc:"An RFC 3339 time: it was done then or later." example:"2026-01-31T09:00:00Z"`
	Until   string             `query:"until" doc:"An RFC 3339 time: it was done before then."`
}

func listAudit(ctx context.Context, c *call, in *listAuditInput) (*reply[api.List[api.AuditEntry]], error) {
	paging, pagingErr := parsePaging(in.Paging)
	period, periodErr := parsePeriod(param.Period{Since: in.Since, Until: in.Until})
	if err := cmp.Or(pagingErr, periodErr); err != nil {
		return nil, err
	}
	list, err := c.AuditTrail(ctx, catalog.AuditFilter{Period: period, Tenant: in.Tenant, Actor: in.Actor, Subject: in.Subject, Object: in.Object}, in.Action, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showAuditEntry), nil
}

func showAuditEntry(r *catalog.AuditRecord) api.AuditEntry {
	return api.AuditEntry{
		ID: showID[api.AuditEntryID](r.ID()), OccurredAt: r.OccurredAt.UTC(), Actor: *showActor(&r.Actor), Action: api.AuditAction(r.Action),
		Tenant: convert.OrNil(api.Tenant(r.Tenant)), Object: convert.OrNil(r.Object), Changed: append([]string{}, r.Changed...), Details: r.Details,
	}
}

func showActor(actor *engine.Actor) *api.Actor {
	if actor == nil {
		return nil
	}
	return &api.Actor{Type: api.ActorType(actor.Type), ID: actor.ID, Name: actor.Name, Subject: actor.Subject}
}
