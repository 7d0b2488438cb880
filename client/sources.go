package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/hookline/hookline/api"
)

const (
	sourcesPath = tenantPath + "/sources"
	sourcePath  = sourcesPath + "/{id}"
)

// CreateSource makes an address that turns another service's webhooks into messages.
func (c *Client) CreateSource(ctx context.Context, tenant api.Tenant, fields api.SourceFields, options ...CallOption) (*api.Source, error) {
	return call[api.Source](ctx, c, newRequest(http.MethodPost, sourcesPath, tenant).withBody(fields).repeated(withKey), options)
}

// ListSources lists a tenant's sources.
func (c *Client) ListSources(tenant api.Tenant) List[api.Source] {
	return newList[api.Source](c, nil, sourcesPath, tenant)
}

// GetSource returns a source.
func (c *Client) GetSource(ctx context.Context, tenant api.Tenant, id api.SourceID, options ...CallOption) (*api.Source, error) {
	return call[api.Source](ctx, c, newRequest(http.MethodGet, sourcePath, tenant, id), options)
}

// UpdateSource changes the fields that are set. To clear one, see [RawBody].
func (c *Client) UpdateSource(ctx context.Context, tenant api.Tenant, id api.SourceID, fields api.SourceFields, options ...CallOption) (*api.Source, error) {
	return call[api.Source](ctx, c, newRequest(http.MethodPatch, sourcePath, tenant, id).withBody(fields).takingIfMatch(), options)
}

// DeleteSource deletes a source. Its messages stay.
func (c *Client) DeleteSource(ctx context.Context, tenant api.Tenant, id api.SourceID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, sourcePath, tenant, id).takingIfMatch(), options)
}

// Webhook is a request of another service, with the proof that its source asks for.
type Webhook struct {
	Header http.Header
	Query  url.Values
	Body   []byte
}

// ReceiveWebhook hands a webhook to a source, as its sender would: without the client's key.
// What a source's handshake answers has an empty receipt.
func (c *Client) ReceiveWebhook(ctx context.Context, id api.SourceID, webhook Webhook, options ...CallOption) (*api.Receipt, error) {
	r := newRequest(http.MethodPost, "/in/{id}", id).withQuery(webhook.Query)
	r.body, r.anonymous = webhook.Body, true
	if webhook.Header != nil {
		r.header = webhook.Header.Clone()
	}
	body, err := c.send(ctx, r, options)
	if err != nil {
		return nil, err
	}
	receipt := new(api.Receipt)
	if len(body) > 0 && json.Unmarshal(body, receipt) != nil {
		return nil, c.foreignReply()
	}
	return receipt, nil
}

// CheckSourceURL asks whether a source exists, as a sender would.
func (c *Client) CheckSourceURL(ctx context.Context, id api.SourceID, options ...CallOption) error {
	r := newRequest(http.MethodGet, "/in/{id}", id)
	r.anonymous = true
	return c.do(ctx, r, options)
}
