package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// GetIdentity describes the client's own key or token.
func (c *Client) GetIdentity(ctx context.Context, options ...CallOption) (*api.Identity, error) {
	return call[api.Identity](ctx, c, newRequest(http.MethodGet, "/v1/me"), options)
}

// CreateToken returns a new token of a tenant, which is not shown again.
func (c *Client) CreateToken(ctx context.Context, tenant api.Tenant, token api.TokenRequest, options ...CallOption) (*api.Token, error) {
	return call[api.Token](ctx, c, newRequest(http.MethodPost, tenantPath+"/tokens", tenant).withBody(token).repeated(withKey), options)
}

// CreateGlobalToken returns a new token that publishes for all tenants.
func (c *Client) CreateGlobalToken(ctx context.Context, token api.TokenRequest, options ...CallOption) (*api.Token, error) {
	return call[api.Token](ctx, c, newRequest(http.MethodPost, "/v1/tokens").withBody(token).repeated(withKey), options)
}

// ListTokens lists a tenant's tokens.
func (c *Client) ListTokens(tenant api.Tenant) List[api.Token] {
	return newList[api.Token](c, nil, tenantPath+"/tokens", tenant)
}

// ListAllTokens lists all tokens.
func (c *Client) ListAllTokens() List[api.Token] {
	return newList[api.Token](c, nil, "/v1/tokens")
}

// RevokeToken revokes a tenant's token.
func (c *Client) RevokeToken(ctx context.Context, tenant api.Tenant, id api.TokenID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, tenantPath+"/tokens/{id}", tenant, id), options)
}

// RevokeAnyToken revokes a token, whoever's it is.
func (c *Client) RevokeAnyToken(ctx context.Context, id api.TokenID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, "/v1/tokens/{id}", id), options)
}
