package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

type listSourcesInput struct {
	param.InTenant
	param.Paging
}

func (a *server) routeSources() {
	const sourcePath = tenantPath + "/sources/{id}"
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/sources", status: http.StatusCreated, repeatable: true,
		id: "createSource", tag: "Sources", summary: "Create a source",
		description: "A source publishes the webhooks that another service posts to its path. The secret may follow later.",
	}, a.createSource)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/sources",
		id: "listSources", tag: "Sources", summary: "List a tenant's sources",
	}, a.listSources)
	handle(a, route{
		method: http.MethodGet, path: sourcePath,
		id: "getSource", tag: "Sources", summary: "Get a source",
	}, a.getSource)
	handleBody(a, route{
		method: http.MethodPatch, path: sourcePath, conditional: true,
		id: "updateSource", tag: "Sources", summary: "Change a source",
		description: "A JSON merge patch: what is left out stays, and null clears a field. A new secret replaces the old one at once.",
	}, a.updateSource)
	handle(a, route{
		method: http.MethodDelete, path: sourcePath, conditional: true,
		id: "deleteSource", tag: "Sources", summary: "Delete a source", description: "Its messages stay.",
	}, a.deleteSource)
	a.routeInbound()
}

func (a *server) createSource(ctx context.Context, in *param.InTenant, fields *api.SourceFields) (*taggedReply[api.Source], error) {
	draft := &engine.Source{Tenant: in.Tenant}
	if err := applySourceFields(fields, draft); err != nil {
		return nil, err
	}
	return a.replyWithSource(a.Store.Catalog.CreateSource(ctx, draft))
}

func (a *server) listSources(ctx context.Context, in *listSourcesInput) (*reply[api.List[api.Source]], error) {
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := a.Store.Catalog.Sources(ctx, in.Tenant, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, a.showSource)), nil
}

func (a *server) getSource(ctx context.Context, in *param.Item) (*taggedReply[api.Source], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return a.replyWithSource(a.Store.Catalog.Source(ctx, in.Tenant, id))
}

func (a *server) updateSource(ctx context.Context, in *param.Item, _ *api.SourceFields) (*taggedReply[api.Source], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return a.replyWithSource(a.Store.Catalog.UpdateSource(ctx, in.Tenant, id, func(s *engine.Source) error {
		fields := &api.SourceFields{
			Name: s.Name, Verify: showVerification(s), Type: api.MessageType(s.Type),
			TypeHeader: s.TypeHeader, TypePointer: s.TypePointer, IDHeader: s.IDHeader, IDPointer: s.IDPointer,
		}
		if err := input.Object(bodyText(ctx), fields, false); err != nil {
			return err
		}
		return applySourceFields(fields, s)
	}))
}

func (a *server) deleteSource(ctx context.Context, in *param.Item) (*noReply, error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return nil, a.Store.Catalog.DeleteSource(ctx, in.Tenant, id)
}

func applySourceFields(f *api.SourceFields, s *engine.Source) error {
	s.SourceSettings = engine.SourceSettings{
		Name: f.Name, Scheme: engine.VerifyScheme(f.Verify.Scheme), Header: f.Verify.Header, Prefix: f.Verify.Prefix, Param: f.Verify.Param,
		Type: engine.MessageType(f.Type), TypeHeader: f.TypeHeader, TypePointer: f.TypePointer, IDHeader: f.IDHeader, IDPointer: f.IDPointer,
	}
	if err := s.SetSecret(f.Verify.Secret); err != nil {
		return err
	}
	return s.Validate()
}

func (a *server) replyWithSource(s *catalog.Source, err error) (*taggedReply[api.Source], error) {
	if err != nil {
		return nil, err
	}
	return tagged(a.showSource(s), s.Revision()), nil
}

func (a *server) showSource(s *catalog.Source) api.Source {
	path := inboundPath + s.ID.String()
	return api.Source{
		ID: showID[api.SourceID](s.ID), Tenant: api.Tenant(s.Tenant), Name: s.Name, Path: path, URL: a.PublicURL + path,
		Configured: s.Secret != "", Verify: showVerification(&s.Source), Type: api.MessageType(s.Type),
		TypeHeader: s.TypeHeader, TypePointer: s.TypePointer, IDHeader: s.IDHeader, IDPointer: s.IDPointer,
		CreatedAt: s.CreatedAt.UTC(), UpdatedAt: s.UpdatedAt.UTC(),
	}
}

func showVerification(s *engine.Source) api.SourceVerifyFields {
	return api.SourceVerifyFields{Scheme: api.VerifyScheme(s.Scheme), Secret: s.MaskedSecret(), Header: s.Header, Prefix: s.Prefix, Param: s.Param}
}
