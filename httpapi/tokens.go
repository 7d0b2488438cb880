package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/dashboard"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

type (
	tokenReply = reply[createdToken]
	tokenList  = reply[api.List[api.Token]]

	listTokensInput struct {
		param.InTenant
		param.Paging
	}
	anyTokenInput struct {
		ID string `path:"id"`
	}
)

func (a *restAPI) routeTokens() {
	const revocation = "It stops working at once on this process, and within a second on the others."
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/tokens", action: service.Grant, status: http.StatusCreated, repeatable: true,
		id: "createToken", tag: "Tokens", summary: "Create a token for a tenant",
		description: "publish may only publish. read may look at all but tokens and sources. manage may also change endpoints and replay. " +
			"A portal key gets an empty token, and only the link of a read or manage one, for up to 7 days.",
	}, func(ctx context.Context, c *call, _ *param.InTenant, body *api.TokenRequest) (*tokenReply, error) {
		return createToken(ctx, c, body)
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/tokens", action: service.Inspect,
		id: "listTokens", tag: "Tokens", summary: "List a tenant's tokens",
	}, func(ctx context.Context, c *call, in *listTokensInput) (*tokenList, error) {
		return listTokens(ctx, c, &in.Paging)
	})
	handle(a, route{
		method: http.MethodDelete, path: tenantPath + "/tokens/{id}", action: service.Revoke,
		id: "revokeToken", tag: "Tokens", summary: "Revoke a tenant's token", description: revocation,
	}, func(ctx context.Context, c *call, in *param.Item) (*noReply, error) {
		return nil, revokeToken(ctx, c, in.ID)
	})

	handleBody(a, route{
		method: http.MethodPost, path: "/v1/tokens", status: http.StatusCreated, repeatable: true,
		id: "createGlobalToken", tag: "Tokens", summary: "Create a token that publishes for all tenants",
		description: "The scope must be publish. The token does not reach _system.",
	}, func(ctx context.Context, c *call, _ *struct{}, body *api.TokenRequest) (*tokenReply, error) {
		return createToken(ctx, c, body)
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/tokens", action: service.Inspect,
		id: "listAllTokens", tag: "Tokens", summary: "List all tokens",
	}, listTokens)
	handle(a, route{
		method: http.MethodDelete, path: "/v1/tokens/{id}", action: service.Revoke,
		id: "revokeAnyToken", tag: "Tokens", summary: "Revoke any token", description: revocation,
	}, func(ctx context.Context, c *call, in *anyTokenInput) (*noReply, error) {
		return nil, revokeToken(ctx, c, in.ID)
	})
}

func createToken(ctx context.Context, c *call, body *api.TokenRequest) (*tokenReply, error) {
	made, err := c.CreateToken(ctx, service.TokenRequest{
		Scope: engine.Scope(body.Scope), Name: body.Name, Subject: body.Subject, Lifetime: (*time.Duration)(body.ExpiresIn),
		ReturnURL: body.ReturnURL,
	})
	if err != nil {
		return nil, err
	}
	shown := showToken(made.Token)
	if made.Link != "" {
		shown.PortalURL = dashboard.PortalURL(c.baseURL(), made.Link)
	}
	return replyWith(createdToken{shown, made.Key}), nil
}

func listTokens(ctx context.Context, c *call, query *param.Paging) (*tokenList, error) {
	paging, err := parsePaging(*query)
	if err != nil {
		return nil, err
	}
	list, err := c.Tokens(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showToken), nil
}

func revokeToken(ctx context.Context, c *call, text string) error {
	var id engine.TokenID
	if err := pathID(text, &id); err != nil {
		return err
	}
	return c.RevokeToken(ctx, id)
}

func showToken(t *catalog.Token) api.Token {
	return api.Token{
		ID: showID[api.TokenID](t.ID), Tenant: convert.OrNil(api.Tenant(t.Tenant)), Scope: api.Scope(t.Scope), Name: t.Name, Subject: t.Subject,
		CreatedAt: t.CreatedAt.UTC(), ExpiresAt: timeOrNull(t.ExpiresAt), PortalExpiresAt: timeOrNull(t.LinkExpiresAt), ReturnURL: t.ReturnURL,
	}
}
