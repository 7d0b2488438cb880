package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// CreateKey returns a new named key, whose token is not shown again.
func (c *Client) CreateKey(ctx context.Context, key api.KeyRequest, options ...CallOption) (*api.Key, error) {
	return call[api.Key](ctx, c, newRequest(http.MethodPost, "/v1/keys").withBody(key).repeated(withKey), options)
}

// ListKeys lists the named keys.
func (c *Client) ListKeys() List[api.Key] { return newList[api.Key](c, nil, "/v1/keys") }

// GetKey returns a named key.
func (c *Client) GetKey(ctx context.Context, id api.KeyID, options ...CallOption) (*api.Key, error) {
	return call[api.Key](ctx, c, newRequest(http.MethodGet, "/v1/keys/{id}", id), options)
}

// RevokeKey revokes a named key, and ends its dashboard sessions.
func (c *Client) RevokeKey(ctx context.Context, id api.KeyID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, "/v1/keys/{id}", id), options)
}
