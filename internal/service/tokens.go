package service

import (
	"cmp"
	"context"
	"encoding/base32"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/convert"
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

// TokenRequest asks for a token.
type TokenRequest struct {
	Scope   engine.Scope
	Name    string
	Subject string
	// Lifetime is nil for a token that lasts until it is revoked.
	Lifetime *time.Duration
	// ReturnURL is where its portal leads back to.
	ReturnURL string
}

// NewToken is a token with its secrets, which are not stored.
type NewToken struct {
	*catalog.Token
	// Key is "" for a portal key, which gets only the link.
	Key string
	// Link is the secret of its portal link, or "".
	Link string
}

// CreateToken makes a token for the call's tenant, or one that publishes for all.
func (c *Call) CreateToken(ctx context.Context, request TokenRequest) (*NewToken, error) {
	ctx, err := c.beginAcross(ctx, Grant)
	if err != nil {
		return nil, err
	}
	opensPortal := request.Scope != engine.ScopePublish
	switch scopeErr := engine.ValidateChoice("scope", api.Scope(request.Scope)); {
	case scopeErr != nil:
		return nil, scopeErr
	case !c.caller.admin && (!opensPortal || c.tenant == "" || c.tenant == engine.SystemTenant):
		return nil, ErrOnlyLinks
	case !c.caller.admin && convert.ValueOr(request.Lifetime, 0) > defaultLinkLifetime:
		return nil, input.Invalid("expires_in", `a portal key's links last 7 days at most: use "168h" or less`)
	case opensPortal && c.tenant == "":
		return nil, input.Invalid("scope", `only "publish" spans tenants: create this token at /v1/tenants/{tenant}/tokens`)
	case convert.ValueOr(request.Lifetime, 1) <= 0:
		return nil, input.Invalid("expires_in", `use a duration above zero, such as "1h", or leave it out for a token that lasts`)
	case !opensPortal && request.ReturnURL != "":
		return nil, input.Invalid("return_url", "a token that only publishes has no portal: leave it out")
	}
	if err := cmp.Or(engine.ValidateLabel("name", request.Name), engine.ValidateLabel("subject", request.Subject),
		engine.ValidateReturnURL("return_url", request.ReturnURL)); err != nil {
		return nil, err
	}
	if err := c.requireTenant(ctx); err != nil {
		return nil, err
	}
	draft := &catalog.Token{Tenant: c.tenant, Scope: request.Scope, Name: request.Name, Subject: request.Subject, CreatedAt: time.Now()}
	if request.Lifetime != nil {
		draft.ExpiresAt = draft.CreatedAt.Add(*request.Lifetime)
	} else if !c.caller.admin { // nothing is left of it after its link
		draft.ExpiresAt = draft.CreatedAt.Add(defaultLinkLifetime)
	}
	made, link := &NewToken{Key: randomKey(ctx, tokenPrefix)}, randomKey(ctx, linkPrefix)
	if opensPortal {
		draft.ReturnURL = request.ReturnURL
		made.Link, draft.LinkExpiresAt = link, cmp.Or(draft.ExpiresAt, draft.CreatedAt.Add(defaultLinkLifetime))
	}
	if made.Token, err = c.service.store.Catalog.CreateToken(ctx, draft, hashKey(made.Key), hashKey(link), c.caller.admin); err != nil {
		return nil, err
	}
	if !c.caller.admin {
		made.Key = ""
	}
	return made, nil
}

// Tenant returns the only tenant that the caller reaches, or "".
func (c Caller) Tenant() engine.Tenant {
	if c.token == nil {
		return ""
	}
	return c.token.Tenant
}

func randomKey(ctx context.Context, prefix string) string {
	random := catalog.CallOf(ctx).Random(prefix)
	return prefix + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(random[:]))
}

// Tokens lists those of the call's tenant, or all.
func (c *Call) Tokens(ctx context.Context, paging engine.Paging) (*engine.List[*catalog.Token], error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	return c.service.store.Catalog.Tokens(ctx, c.tenant, paging)
}

// RevokeToken ends a token at once on this process, and within a second on the others.
func (c *Call) RevokeToken(ctx context.Context, id engine.TokenID) error {
	ctx, err := c.beginAcross(ctx, Revoke)
	if err != nil {
		return err
	}
	defer c.service.callers.revocations.Add(1) // after an error too: the reply may be all that was lost
	return c.service.store.Catalog.RevokeToken(ctx, c.tenant, id)
}

// RevokeOwnToken ends the token with which the call is made, and its portal link.
func (c *Call) RevokeOwnToken(ctx context.Context) error {
	ctx, err := c.beginAcross(ctx, Resign)
	if err != nil {
		return err
	}
	token, byToken := c.Token()
	if !byToken {
		return ErrOnlyTokens
	}
	defer c.service.callers.revocations.Add(1)
	return c.service.store.Catalog.RevokeToken(ctx, c.tenant, token.ID)
}
