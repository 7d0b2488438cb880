package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

type listSourcesInput struct {
	param.InTenant
	param.Paging
}

const sourcePath = tenantPath + "/sources/{id}"

func (a *restAPI) routeSources() {
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/sources", status: http.StatusCreated, repeatable: true,
		id: "createSource", tag: "Sources", summary: "Create a source",
		description: "A source publishes the webhooks that another service posts to its path. A preset and a secret are enough, and the secret may follow later. " +
			"With a broker it consumes a topic instead.",
	}, createSource)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/sources", action: service.Inspect,
		id: "listSources", tag: "Sources", summary: "List a tenant's sources",
	}, listSources)
	handle(a, route{
		method: http.MethodGet, path: sourcePath, action: service.Inspect,
		id: "getSource", tag: "Sources", summary: "Get a source",
	}, getSource)
	handleBody(a, route{
		method: http.MethodPatch, path: sourcePath, conditional: true,
		id: "updateSource", tag: "Sources", summary: "Change a source",
		description: "A JSON merge patch: what is left out stays, and null clears a field. A new secret replaces the old one at once; second_secret lets two overlap.",
	}, updateSource)
	handle(a, route{
		method: http.MethodDelete, path: sourcePath, conditional: true,
		id: "deleteSource", tag: "Sources", summary: "Delete a source", description: "Its messages stay. A broker's records that it has parked, or that wait, are deleted.",
	}, deleteSource)
	a.routeInbound()
	a.routeParkedRecords()
}

func createSource(ctx context.Context, c *call, _ *param.InTenant, fields *api.SourceFields) (*taggedReply[api.Source], error) {
	source, err := c.CreateSource(ctx, readSourceFields(fields))
	return replyWithSource(c, source, err)
}

func listSources(ctx context.Context, c *call, in *listSourcesInput) (*reply[api.List[api.Source]], error) {
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := c.Sources(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, func(s *catalog.Source) api.Source { return showSource(c, s) }), nil
}

func getSource(ctx context.Context, c *call, in *param.Item) (*taggedReply[api.Source], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	source, err := c.Source(ctx, id)
	return replyWithSource(c, source, err)
}

func updateSource(ctx context.Context, c *call, in *param.Item, _ *api.SourceFields) (*taggedReply[api.Source], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	source, err := c.UpdateSource(ctx, id, func(s *service.SourceFields) error {
		fields := &api.SourceFields{
			Name: s.Name, Preset: s.Preset, Verify: showVerification(s), Type: api.MessageType(s.Type),
			TypeHeader: s.TypeHeader, TypePointer: s.TypePointer, IDHeader: s.IDHeader, IDPointer: s.IDPointer,
			OrderingKeyHeader: s.OrderingKeyHeader, OrderingKeyPointer: s.OrderingKeyPointer, TenantHeader: s.TenantHeader, TenantPointer: s.TenantPointer,
			SuccessStatus: s.SuccessStatus, Handshake: s.Handshake, Broker: showBroker(s),
		}
		err := input.Object(c.body, fields, false)
		*s = readSourceFields(fields)
		return err
	})
	return replyWithSource(c, source, err)
}

func deleteSource(ctx context.Context, c *call, in *param.Item) (*noReply, error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return nil, c.DeleteSource(ctx, id)
}

func readSourceFields(f *api.SourceFields) service.SourceFields {
	broker, secrets := readBroker(&f.Broker)
	return service.SourceFields{Secret: f.Verify.Secret, SecondSecret: f.Verify.SecondSecret, BrokerSecrets: secrets, SourceSettings: engine.SourceSettings{
		Name: f.Name, Preset: f.Preset, SuccessStatus: f.SuccessStatus, Handshake: f.Handshake,
		Scheme: engine.VerifyScheme(f.Verify.Scheme), Header: f.Verify.Header, Prefix: f.Verify.Prefix, Param: f.Verify.Param,
		Signed: f.Verify.Signed, TimestampHeader: f.Verify.TimestampHeader, Tolerance: time.Duration(f.Verify.Tolerance),
		Type: engine.MessageType(f.Type), TypeHeader: f.TypeHeader, TypePointer: f.TypePointer, IDHeader: f.IDHeader, IDPointer: f.IDPointer,
		OrderingKeyHeader: f.OrderingKeyHeader, OrderingKeyPointer: f.OrderingKeyPointer, TenantHeader: f.TenantHeader, TenantPointer: f.TenantPointer, Broker: broker,
	}}
}

func replyWithSource(c *call, s *catalog.Source, err error) (*taggedReply[api.Source], error) {
	if err != nil {
		return nil, err
	}
	return tagged(showSource(c, s), s.Revision()), nil
}

func showSource(c *call, s *catalog.Source) api.Source {
	path, fields := inboundPath+s.ID.String(), service.FieldsOfSource(s.Source)
	shown := api.Source{
		ID: showID[api.SourceID](s.ID), Tenant: api.Tenant(s.Tenant), Name: s.Name, Preset: s.Preset, Path: path, URL: c.baseURL() + path,
		Configured: s.Secret != "", Verify: showVerification(&fields), Type: api.MessageType(s.Type),
		TypeHeader: s.TypeHeader, TypePointer: s.TypePointer, IDHeader: s.IDHeader, IDPointer: s.IDPointer,
		OrderingKeyHeader: s.OrderingKeyHeader, OrderingKeyPointer: s.OrderingKeyPointer, TenantHeader: s.TenantHeader, TenantPointer: s.TenantPointer,
		SuccessStatus: s.SuccessStatus, Handshake: s.Handshake, LastAcceptedAt: timeOrNull(s.Activity.AcceptedAt),
		CreatedAt: s.CreatedAt.UTC(), UpdatedAt: s.UpdatedAt.UTC(),
	}
	if s.HasBroker() {
		shown.Path, shown.URL, shown.Configured, shown.Broker, shown.Consumption = "", "", true, showBroker(&fields), showConsumption(s)
	}
	if at, why := s.Activity.RefusedAt, s.Activity.Refusal; !at.IsZero() {
		shown.LastRefused = &api.SourceRefusal{At: at.UTC(), Status: why.Status, Code: api.Code(why.Code), Detail: why.Detail}
	}
	return shown
}

func showVerification(s *service.SourceFields) api.SourceVerifyFields {
	return api.SourceVerifyFields{
		Scheme: api.VerifyScheme(s.Scheme), Secret: s.Secret, SecondSecret: s.SecondSecret, Header: s.Header, Prefix: s.Prefix, Param: s.Param,
		Signed: s.Signed, TimestampHeader: s.TimestampHeader, Tolerance: api.Duration(s.Tolerance),
	}
}
