package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/hookline/hookline/api"
)

const eventTypePath = "/v1/event-types/{name}"

// PutEventType adds an entry to the event catalogue, or replaces it whole.
func (c *Client) PutEventType(ctx context.Context, name api.MessageType, fields api.EventTypeFields, options ...CallOption) (*api.EventType, error) {
	return call[api.EventType](ctx, c, newRequest(http.MethodPut, eventTypePath, name).withBody(fields).takingIfMatch().repeated(harmless), options)
}

// GetEventType returns an entry of the catalogue.
func (c *Client) GetEventType(ctx context.Context, name api.MessageType, options ...CallOption) (*api.EventType, error) {
	return call[api.EventType](ctx, c, newRequest(http.MethodGet, eventTypePath, name), options)
}

// DeleteEventType removes an entry. Messages of its type are delivered as before.
func (c *Client) DeleteEventType(ctx context.Context, name api.MessageType, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, eventTypePath, name).takingIfMatch(), options)
}

// EventTypeView says what a list has. Its zero value takes all of each entry that is not archived.
type EventTypeView struct {
	// Brief leaves out schemas and examples.
	Brief           bool
	IncludeArchived bool
}

func (v EventTypeView) params() params {
	p := params{"brief": strconv.FormatBool(v.Brief)}
	if v.IncludeArchived {
		p["include_archived"] = "true"
	}
	return p
}

// ListEventTypes lists the catalogue by name: for a token, within its tenant's limits.
func (c *Client) ListEventTypes(view EventTypeView) List[api.EventType] {
	return newList[api.EventType](c, view.params(), "/v1/event-types")
}

// ListTenantEventTypes lists the part of the catalogue that is within a tenant's limits.
func (c *Client) ListTenantEventTypes(tenant api.Tenant, view EventTypeView) List[api.EventType] {
	return newList[api.EventType](c, view.params(), tenantPath+"/event-types", tenant)
}

// GetMissingEventTypes returns up to 250 types that are published and that the catalogue lacks.
func (c *Client) GetMissingEventTypes(ctx context.Context, options ...CallOption) (*api.MissingEventTypes, error) {
	return call[api.MissingEventTypes](ctx, c, newRequest(http.MethodGet, "/v1/missing-event-types"), options)
}
