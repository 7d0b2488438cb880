package client

import (
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
)

const (
	endpointsPath = tenantPath + "/endpoints"
	endpointPath  = endpointsPath + "/{id}"
)

// CreateEndpoint returns the new endpoint with its secret, which is not shown again.
func (c *Client) CreateEndpoint(ctx context.Context, tenant api.Tenant, fields api.EndpointFields, options ...CallOption) (*api.Endpoint, error) {
	return call[api.Endpoint](ctx, c, newRequest(http.MethodPost, endpointsPath, tenant).withBody(fields).repeated(withKey), options)
}

// CheckEndpoint refuses the fields that CreateEndpoint would, and stores nothing.
func (c *Client) CheckEndpoint(ctx context.Context, tenant api.Tenant, fields api.EndpointFields, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodPost, tenantPath+"/endpoint-check", tenant).withBody(fields).repeated(harmless), options)
}

// GetEndpointDefaults returns the settings that a new endpoint of the tenant would have.
func (c *Client) GetEndpointDefaults(ctx context.Context, tenant api.Tenant, options ...CallOption) (*api.EndpointDefaults, error) {
	return call[api.EndpointDefaults](ctx, c, newRequest(http.MethodGet, tenantPath+"/endpoint-defaults", tenant), options)
}

// EndpointFilter narrows a list of endpoints. Its zero value takes all.
type EndpointFilter struct {
	Status api.EndpointStatus
	// EventType takes those whose event types match it.
	EventType  api.MessageType
	ExternalID string
	Health     api.EndpointHealth
	// Sort puts the worst first, or last with Paging.OldestFirst.
	Sort api.EndpointSort
}

func (f EndpointFilter) params() params {
	return params{
		"status": string(f.Status), "event_type": string(f.EventType), "external_id": f.ExternalID, "health": string(f.Health), "sort": string(f.Sort),
	}
}

// ListEndpoints lists a tenant's endpoints.
func (c *Client) ListEndpoints(tenant api.Tenant, filter EndpointFilter) List[api.Endpoint] {
	return newList[api.Endpoint](c, filter.params(), endpointsPath, tenant)
}

// ListAllEndpoints lists the endpoints of all tenants.
func (c *Client) ListAllEndpoints(filter EndpointFilter) List[api.Endpoint] {
	return newList[api.Endpoint](c, filter.params(), "/v1/endpoints")
}

// GetEndpoint returns an endpoint as it is.
func (c *Client) GetEndpoint(ctx context.Context, tenant api.Tenant, id api.EndpointID, options ...CallOption) (*api.Endpoint, error) {
	return call[api.Endpoint](ctx, c, newRequest(http.MethodGet, endpointPath, tenant, id), options)
}

// GetEndpointAt returns an endpoint as it was.
func (c *Client) GetEndpointAt(ctx context.Context, tenant api.Tenant, id api.EndpointID, at time.Time, options ...CallOption) (*api.PastEndpoint, error) {
	return call[api.PastEndpoint](ctx, c, newRequest(http.MethodGet, endpointPath, tenant, id).withQuery(params{"at": timeParam(at)}.query()), options)
}

// UpdateEndpoint changes the fields that are set. To reset one to its default, see [RawBody].
func (c *Client) UpdateEndpoint(ctx context.Context, tenant api.Tenant, id api.EndpointID, fields api.EndpointFields, options ...CallOption) (*api.Endpoint, error) {
	return call[api.Endpoint](ctx, c, newRequest(http.MethodPatch, endpointPath, tenant, id).withBody(fields).takingIfMatch(), options)
}

// DeleteEndpoint deletes an endpoint, and cancels its pending deliveries.
func (c *Client) DeleteEndpoint(ctx context.Context, tenant api.Tenant, id api.EndpointID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, endpointPath, tenant, id).takingIfMatch(), options)
}

// TestEndpoint sends the endpoint a test request. That this fails is a result, and not an error.
func (c *Client) TestEndpoint(ctx context.Context, tenant api.Tenant, id api.EndpointID, ping api.PingRequest, options ...CallOption) (*api.PingResult, error) {
	r := newRequest(http.MethodPost, endpointPath+"/test", tenant, id)
	if ping.Data == nil {
		r.body = r.encode(ping)
	} else {
		data := ping.Data
		ping.Data = dataMark
		r.body = r.encodeAround(ping, "data", data)
	}
	return call[api.PingResult](ctx, c, r, options)
}

// RotateSecret gives an endpoint a new signing secret.
func (c *Client) RotateSecret(ctx context.Context, tenant api.Tenant, id api.EndpointID, rotation api.RotateRequest, options ...CallOption) (*api.RotatedSecret, error) {
	return call[api.RotatedSecret](ctx, c, newRequest(http.MethodPost, endpointPath+"/secret/rotate", tenant, id).withBody(rotation).repeated(withKey).takingIfMatch(), options)
}

// RevealSecret reads an endpoint's signing secret again, where the operator allows that.
func (c *Client) RevealSecret(ctx context.Context, tenant api.Tenant, id api.EndpointID, options ...CallOption) (*api.RevealedSecret, error) {
	return call[api.RevealedSecret](ctx, c, newRequest(http.MethodGet, endpointPath+"/secret", tenant, id), options)
}

// HistoryFilter narrows a list of events. Its zero value takes all.
type HistoryFilter struct {
	// Type is a kind of event, or a pattern such as "endpoint.*".
	Type api.TypePattern
	// Since, which is inclusive, and Until bound the time at which the event occurred.
	Since, Until time.Time
}

// ListHistory lists an endpoint's events.
func (c *Client) ListHistory(tenant api.Tenant, id api.EndpointID, filter HistoryFilter) List[api.Event] {
	return newList[api.Event](c, params{
		"type": string(filter.Type), "since": timeParam(filter.Since), "until": timeParam(filter.Until),
	}, endpointPath+"/history", tenant, id)
}

// DeliveryFilter narrows a list of deliveries. Its zero value takes all.
type DeliveryFilter struct {
	Status api.DeliveryStatus
	// Unrecovered leaves out the failed ones that a replay has made good. It needs that Status.
	Unrecovered bool
	// Since, which is inclusive, and Until bound the time at which the message was accepted.
	Since, Until time.Time
}

func (f DeliveryFilter) params() params {
	p := params{"status": string(f.Status), "since": timeParam(f.Since), "until": timeParam(f.Until)}
	if f.Unrecovered {
		p["unrecovered"] = "true"
	}
	return p
}

// ListDeliveries lists an endpoint's deliveries with their attempts.
func (c *Client) ListDeliveries(tenant api.Tenant, id api.EndpointID, filter DeliveryFilter) List[api.Delivery] {
	return newList[api.Delivery](c, filter.params(), endpointPath+"/deliveries", tenant, id)
}
