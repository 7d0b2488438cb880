package httpapi

import (
	"cmp"
	"context"
	"encoding/base32"
	"net/http"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/dashboard"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

const (
	// tokenPrefix lets secret scanners, and the check of a key, tell a token on sight.
	tokenPrefix = "hlt_"
	// linkPrefix marks the secret of a portal link, which opens the dashboard and nothing else.
	linkPrefix = "hlp_"
	// defaultLinkLifetime holds even for a token that lasts: links end up in mail and in browsers' histories.
	defaultLinkLifetime = 7 * 24 * time.Hour
)

type (
	tokenReply = reply[api.Token]
	tokenList  = reply[api.List[api.Token]]

	listTokensInput struct {
		param.InTenant
		param.Paging
	}
	anyTokenInput struct {
		ID string `path:"id"`
	}
)

func (a *server) routeTokens() {
	const revocation = "It stops working at once on this process, and within a second on the others."
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/tokens", status: http.StatusCreated, repeatable: true,
		id: "createToken", tag: "Tokens", summary: "Create a token for a tenant",
		description: "publish may only publish. read may look at all but tokens and sources. manage may also change endpoints and replay.",
	}, func(ctx context.Context, in *param.InTenant, body *api.TokenRequest) (*tokenReply, error) {
		return a.createToken(ctx, in.Tenant, body)
	})
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/tokens",
		id: "listTokens", tag: "Tokens", summary: "List a tenant's tokens",
	}, func(ctx context.Context, in *listTokensInput) (*tokenList, error) {
		return a.listTokens(ctx, in.Tenant, in.Paging)
	})
	handle(a, route{
		method: http.MethodDelete, path: tenantPath + "/tokens/{id}", duringUpgrade: true,
		id: "revokeToken", tag: "Tokens", summary: "Revoke a tenant's token", description: revocation,
	}, func(ctx context.Context, in *param.Item) (*noReply, error) {
		return nil, a.revokeToken(ctx, in.Tenant, in.ID)
	})

	handleBody(a, route{
		method: http.MethodPost, path: "/v1/tokens", status: http.StatusCreated, repeatable: true,
		id: "createGlobalToken", tag: "Tokens", summary: "Create a token that publishes for all tenants",
		description: "The scope must be publish. The token does not reach _system.",
	}, func(ctx context.Context, _ *struct{}, body *api.TokenRequest) (*tokenReply, error) {
		return a.createToken(ctx, "", body)
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/tokens",
		id: "listAllTokens", tag: "Tokens", summary: "List all tokens",
	}, func(ctx context.Context, in *param.Paging) (*tokenList, error) { return a.listTokens(ctx, "", *in) })
	handle(a, route{
		method: http.MethodDelete, path: "/v1/tokens/{id}", duringUpgrade: true,
		id: "revokeAnyToken", tag: "Tokens", summary: "Revoke any token", description: revocation,
	}, func(ctx context.Context, in *anyTokenInput) (*noReply, error) {
		return nil, a.revokeToken(ctx, "", in.ID)
	})
}

func (a *server) createToken(ctx context.Context, tenant engine.Tenant, request *api.TokenRequest) (*tokenReply, error) {
	opensPortal := request.Scope == api.ScopeRead || request.Scope == api.ScopeManage
	switch {
	case !opensPortal && request.Scope != api.ScopePublish:
		return nil, input.Invalid("scope", `use "publish", "read" or "manage"`)
	case opensPortal && tenant == "":
		return nil, input.Invalid("scope", `only "publish" spans tenants: create this token at /v1/tenants/{tenant}/tokens`)
	case valueOr(request.ExpiresIn, 1) <= 0:
		return nil, input.Invalid("expires_in", `use a duration above zero, such as "1h", or leave it out for a token that lasts`)
	}
	if err := engine.ValidateLabel("name", request.Name); err != nil {
		return nil, err
	}
	draft := &catalog.Token{Tenant: tenant, Scope: engine.Scope(request.Scope), Name: request.Name, CreatedAt: time.Now()}
	if request.ExpiresIn != nil {
		draft.ExpiresAt = draft.CreatedAt.Add(time.Duration(*request.ExpiresIn))
	}
	if opensPortal {
		draft.LinkExpiresAt = cmp.Or(draft.ExpiresAt, draft.CreatedAt.Add(defaultLinkLifetime))
	}
	text, link := randomKey(ctx, tokenPrefix), randomKey(ctx, linkPrefix)
	token, err := a.Store.Catalog.CreateToken(ctx, draft, hashKey(text), hashKey(link))
	if err != nil {
		return nil, err
	}
	shown := showToken(token)
	shown.Token = text
	if opensPortal {
		shown.PortalURL = dashboard.PortalURL(a.PublicURL, link)
	}
	return replyWith(shown), nil
}

func randomKey(ctx context.Context, prefix string) string {
	random := catalog.CallOf(ctx).Random(prefix)
	return prefix + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(random[:]))
}

func (a *server) listTokens(ctx context.Context, tenant engine.Tenant, query param.Paging) (*tokenList, error) {
	paging, err := parsePaging(query)
	if err != nil {
		return nil, err
	}
	list, err := a.Store.Catalog.Tokens(ctx, tenant, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, showToken)), nil
}

func (a *server) revokeToken(ctx context.Context, tenant engine.Tenant, text string) error {
	var id engine.TokenID
	if err := pathID(text, &id); err != nil {
		return err
	}
	defer a.callers.revocations.Add(1) // after an error too: the reply may be all that was lost
	return a.Store.Catalog.RevokeToken(ctx, tenant, id)
}

func showToken(t *catalog.Token) api.Token {
	return api.Token{
		ID: showID[api.TokenID](t.ID), Tenant: orNull(api.Tenant(t.Tenant)), Scope: api.Scope(t.Scope), Name: t.Name,
		CreatedAt: t.CreatedAt.UTC(), ExpiresAt: timeOrNull(t.ExpiresAt), PortalExpiresAt: timeOrNull(t.LinkExpiresAt),
	}
}
