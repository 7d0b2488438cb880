package httpapi

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const (
	eventTypesPath = "/v1/event-types"
	eventTypePath  = eventTypesPath + "/{name}"
)

type (
	eventTypeInput struct {
		Name engine.MessageType `path:"name" doc:"The type, percent-encoded." example:"invoice.paid"`
	}
	tenantEventTypesInput struct {
		param.InTenant
		param.EventTypeQuery
	}
	putEventTypeReply struct {
		Status int
		ETag   string `header:"ETag" doc:"Names the present entry, for If-Match."`
		Body   api.EventType
	}
)

func (a *restAPI) routeEventTypes() {
	const tag = "Event types"
	handleBody(a, route{
		method: http.MethodPut, path: eventTypePath, conditional: true, replies: map[int]reflect.Type{http.StatusCreated: reflect.TypeFor[api.EventType]()},
		id: "putEventType", tag: tag, summary: "Add or replace an entry of the event catalogue",
		description: "The catalogue is for people to read. Messages are not checked against it.",
	}, putEventType)
	handle(a, route{
		method: http.MethodGet, path: eventTypesPath, action: service.Browse,
		id: "listEventTypes", tag: tag, summary: "List the event catalogue", description: "By name. A token gets the types within its tenant's limits.",
	}, listEventTypes)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/event-types", action: service.Browse,
		id: "listTenantEventTypes", tag: tag, summary: "List the event types within a tenant's limits",
	}, func(ctx context.Context, c *call, in *tenantEventTypesInput) (*reply[api.List[api.EventType]], error) {
		return listEventTypes(ctx, c, &in.EventTypeQuery)
	})
	handle(a, route{
		method: http.MethodGet, path: eventTypePath, action: service.Browse,
		id: "getEventType", tag: tag, summary: "Get an event type", description: "To a token, one beyond its tenant's limits is not found.",
	}, getEventType)
	handle(a, route{
		method: http.MethodDelete, path: eventTypePath, conditional: true,
		id: "deleteEventType", tag: tag, summary: "Remove an event type from the catalogue", description: "Its messages are delivered as before.",
	}, func(ctx context.Context, c *call, in *eventTypeInput) (*noReply, error) {
		return nil, orNoSuchType(c.DeleteEventType(ctx, in.Name))
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/missing-event-types", action: service.Inspect,
		id: "getMissingEventTypes", tag: tag, summary: "List the types that are published and not in the catalogue",
		description: "Over all tenants but _system, in the last 30 days.",
	}, getMissingEventTypes)
}

func putEventType(ctx context.Context, c *call, in *eventTypeInput, f *api.EventTypeFields) (*putEventTypeReply, error) {
	if f.Name != "" && engine.MessageType(f.Name) != in.Name {
		return nil, input.Invalid("name", "it is not the name in the path: leave it out")
	}
	t, created, err := c.PutEventType(ctx, engine.EventType{
		Name: in.Name, Description: f.Description, Schema: f.Schema, Example: f.Example, Deprecated: f.Deprecated, Archived: f.Archived,
	})
	if err != nil {
		return nil, err
	}
	shown, status := tagged(showEventType(t), t.Revision()), http.StatusOK
	if created {
		status = http.StatusCreated
	}
	return &putEventTypeReply{status, shown.ETag, shown.Body}, nil
}

func getEventType(ctx context.Context, c *call, in *eventTypeInput) (*taggedReply[api.EventType], error) {
	t, err := c.EventType(ctx, in.Name)
	if err != nil {
		return nil, orNoSuchType(err)
	}
	return tagged(showEventType(t), t.Revision()), nil
}

func orNoSuchType(err error) error {
	if errors.Is(err, engine.ErrNotFound) {
		return newProblem(http.StatusNotFound, api.CodeNotFound, "the catalogue has no such type: check the name against its list")
	}
	return err
}

func listEventTypes(ctx context.Context, c *call, in *param.EventTypeQuery) (*reply[api.List[api.EventType]], error) {
	after, err := base64.RawURLEncoding.DecodeString(in.Cursor)
	if err != nil || (in.Cursor != "" && !engine.MessageType(after).Valid()) {
		return nil, errBadCursor
	}
	types, more, err := c.EventTypes(ctx, service.EventTypeQuery{
		After: engine.MessageType(after), Limit: in.Limit, Descending: in.Order == "desc", Brief: in.Brief, IncludeArchived: in.IncludeArchived,
	})
	if err != nil {
		return nil, err
	}
	shown := api.List[api.EventType]{Data: convert.Each(types, showEventType)}
	if more {
		shown.NextCursor = new(base64.RawURLEncoding.EncodeToString([]byte(types[len(types)-1].Name)))
	}
	return replyWith(shown), nil
}

func getMissingEventTypes(ctx context.Context, c *call, _ *struct{}) (*reply[api.MissingEventTypes], error) {
	types, more, err := c.MissingEventTypes(ctx)
	shown := api.MissingEventTypes{More: more}
	for _, t := range types {
		shown.Data = append(shown.Data, api.MissingEventType{Name: api.MessageType(t.Name), Messages: t.Messages})
	}
	return replyWith(shown), err
}

func showEventType(t *catalog.EventType) api.EventType {
	return api.EventType{
		Name: api.MessageType(t.Name), Description: t.Description, Schema: t.Schema, Example: t.Example, Deprecated: t.Deprecated,
		Archived: t.Archived, HasExample: t.HasExample, CreatedAt: t.CreatedAt.UTC(), UpdatedAt: t.UpdatedAt.UTC(),
	}
}
