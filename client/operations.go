package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// GetHealth checks, once, that the process is alive.
func (c *Client) GetHealth(ctx context.Context, options ...CallOption) (*api.ServerStatus, error) {
	return call[api.ServerStatus](ctx, c, newRequest(http.MethodGet, "/healthz").repeated(pointless), options)
}

// GetReadiness checks, once, that messages can be stored.
func (c *Client) GetReadiness(ctx context.Context, options ...CallOption) (*api.ServerStatus, error) {
	return call[api.ServerStatus](ctx, c, newRequest(http.MethodGet, "/readyz").repeated(pointless), options)
}

// GetMetrics returns the metrics in Prometheus's text format.
func (c *Client) GetMetrics(ctx context.Context, options ...CallOption) ([]byte, error) {
	return c.send(ctx, newRequest(http.MethodGet, "/metrics"), options)
}

// GetOpenAPI returns the server's OpenAPI document.
func (c *Client) GetOpenAPI(ctx context.Context, options ...CallOption) ([]byte, error) {
	return c.send(ctx, newRequest(http.MethodGet, "/openapi.json"), options)
}
