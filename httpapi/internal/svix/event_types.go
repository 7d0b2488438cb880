package svix

import (
	"cmp"
	"context"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/fromsvix"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

var errEventTypeExists = &api.Problem{Status: http.StatusConflict, Code: "event_type_exists", Detail: "an event type has this name: update that one"}

func (d *dialect) routeEventTypes() {
	const list, one = "/event-type", "/event-type/{name}"
	fields := map[string]string{"schema": "schemas", "example": "schemas.examples"}
	d.handle(route{method: http.MethodGet, path: list, action: service.Browse, paged: true, params: []string{"include_archived", "with_content"}}, listEventTypes)
	handleBody(d, route{method: http.MethodPost, path: list, repeatable: true, fields: fields}, createEventType)
	d.handle(route{method: http.MethodGet, path: one, action: service.Browse}, func(ctx context.Context, c *call) (reply, error) {
		t, err := c.EventType(ctx, c.typeName())
		return replyWithEventType(t, false, err)
	})
	handleBody(d, route{method: http.MethodPut, path: one, fields: fields}, func(ctx context.Context, c *call, in *eventTypeIn) (reply, error) {
		return replyWithEventType(c.EditEventType(ctx, c.typeName(), in.edit(true)))
	})
	handleBody(d, route{method: http.MethodPatch, path: one, fields: fields}, func(ctx context.Context, c *call, in *eventTypeIn) (reply, error) {
		return replyWithEventType(c.EditEventType(ctx, c.typeName(), in.edit(false)))
	})
	d.handle(route{method: http.MethodDelete, path: one, params: []string{"expunge"}}, deleteEventType)
}

func (c *call) typeName() engine.MessageType { return engine.MessageType(c.request.PathValue("name")) }

// eventTypeIn is a whole event type, or a patch.
type eventTypeIn struct {
	Name        engine.MessageType `json:"name"`
	Description optional[string]   `json:"description"`
	Archived    optional[bool]     `json:"archived"`
	Deprecated  optional[bool]     `json:"deprecated"`
	// Schemas are by version.
	Schemas optional[map[string]jsontext.Value] `json:"schemas"`
	rest
}

// edit makes the entry only with whole, which also removes what is left out.
func (in *eventTypeIn) edit(whole bool) catalog.EventTypeEdit {
	return func(t *engine.EventType, exists bool) error {
		switch {
		case !exists && !whole:
			return engine.ErrNotFound
		case in.Name != "" && in.Name != t.Name:
			return input.Invalid("name", "it is not the name in the path: leave it out")
		case len(in.Schemas.value) > 1:
			return notOffered("schemas", "give one version")
		}
		if in.Description.given || whole {
			t.Description = in.Description.value
		}
		if in.Archived.given || whole {
			t.Archived = in.Archived.value
		}
		if in.Deprecated.given || whole {
			t.Deprecated = in.Deprecated.value
		}
		if !in.Schemas.given && !whole {
			return nil
		}
		var schema []byte
		for _, only := range in.Schemas.value {
			if schema = only; only.Kind() != '{' {
				return input.Invalid("schemas", `give a JSON Schema under its version, as in {"1": {"type": "object"}}`)
			}
		}
		// An example that was given in Hookline's own API stays with its schema.
		if !engine.SameMetadata(schema, t.Schema) {
			t.Example = fromsvix.Example(schema)
		}
		t.Schema = schema
		return nil
	}
}

type eventTypeOut struct {
	Name        engine.MessageType        `json:"name"`
	Description string                    `json:"description"`
	Archived    bool                      `json:"archived"`
	Deprecated  bool                      `json:"deprecated"`
	Schemas     map[string]jsontext.Value `json:"schemas,omitzero"`
	CreatedAt   time.Time                 `json:"createdAt"`
	UpdatedAt   time.Time                 `json:"updatedAt"`
}

func showEventType(t *catalog.EventType) eventTypeOut {
	shown := eventTypeOut{
		Name: t.Name, Description: t.Description, Archived: t.Archived, Deprecated: t.Deprecated, CreatedAt: t.CreatedAt.UTC(), UpdatedAt: t.UpdatedAt.UTC(),
	}
	if schema := jsontext.Value(t.Schema); schema.Kind() == '{' {
		shown.Schemas = map[string]jsontext.Value{"1": schema}
	}
	return shown
}

func replyWithEventType(t *catalog.EventType, isNew bool, err error) (reply, error) {
	switch {
	case err != nil:
		return reply{}, err
	case isNew:
		return created(showEventType(t)), nil
	default:
		return ok(showEventType(t)), nil
	}
}

func listEventTypes(ctx context.Context, c *call) (reply, error) {
	p, iterator, pagingErr := c.pagingFrom(ascending)
	includeArchived, archivedErr := c.flag("include_archived", false)
	withContent, contentErr := c.flag("with_content", false)
	if err := cmp.Or(pagingErr, archivedErr, contentErr); err != nil {
		return reply{}, err
	}
	after, err := hex.DecodeString(iterator) // a name could start like a prevIterator
	if err != nil {
		return reply{}, errBadIterator
	}
	types, more, err := c.EventTypes(ctx, service.EventTypeQuery{
		After: engine.MessageType(after), Limit: p.Limit, Descending: !p.Ascending, Brief: !withContent, IncludeArchived: includeArchived,
	})
	if err != nil {
		return reply{}, err
	}
	var first, last string
	if len(types) > 0 {
		first, last = hex.EncodeToString([]byte(types[0].Name)), hex.EncodeToString([]byte(types[len(types)-1].Name))
	}
	return ok(pageBetween(p, convert.Each(types, showEventType), first, last, more)), nil
}

// createEventType also brings back one that is archived.
func createEventType(ctx context.Context, c *call, in *eventTypeIn) (reply, error) {
	t, _, err := c.EditEventType(ctx, in.Name, func(t *engine.EventType, exists bool) error {
		if exists && !t.Archived {
			return errEventTypeExists
		}
		return in.edit(true)(t, exists)
	})
	return replyWithEventType(t, true, err)
}

func deleteEventType(ctx context.Context, c *call) (reply, error) {
	expunge, err := c.flag("expunge", false)
	switch {
	case err != nil:
	case expunge:
		err = c.DeleteEventType(ctx, c.typeName())
	default:
		archive := eventTypeIn{Archived: optional[bool]{value: true, given: true}}
		_, _, err = c.EditEventType(ctx, c.typeName(), archive.edit(false))
	}
	return noContent, err
}
