package svix

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/service"
)

func (d *dialect) routePortal() {
	handleBody(d, route{
		method: http.MethodPost, path: "/auth/app-portal-access/{app}", action: service.Grant, creates: true, repeatable: true,
		fields: map[string]string{"subject": "sessionId"},
	}, grantPortalAccess)
	handleBody(d, route{method: http.MethodPost, path: "/auth/dashboard-access/{app}", action: service.Grant, repeatable: true}, grantPortalAccess)
	d.handle(route{method: http.MethodPost, path: "/auth/logout", action: service.Resign}, func(ctx context.Context, c *call) (reply, error) {
		return noContent, c.RevokeOwnToken(ctx)
	})
}

type portalAccessIn struct {
	Application  *applicationIn `json:"application"`
	ReadOnly     bool           `json:"readOnly"`
	Capabilities []string       `json:"capabilities"`
	Expiry       *int           `json:"expiry"`
	SessionID    string         `json:"sessionId"`
	// FeatureFlags would open the event types that have one, and none has.
	FeatureFlags []string `json:"featureFlags"`
	rest
}

// scope never gives more than was asked for.
func (in *portalAccessIn) scope() (engine.Scope, error) {
	has := func(capability string) bool { return slices.Contains(in.Capabilities, capability) }
	switch {
	case in.ReadOnly, slices.Equal(in.Capabilities, []string{"ViewBase"}):
		return engine.ScopeRead, nil
	case in.Capabilities == nil, has("ManageEndpoint") && has("ManageTransformations") && has("CreateAttempts"):
		return engine.ScopeManage, nil
	default:
		return "", notOffered("capabilities", `leave it out for all, or give only "ViewBase"`)
	}
}

type portalAccessOut struct {
	URL string `json:"url"`
	// Token is empty for a portal key, which gets only the link.
	Token string `json:"token"`
}

func grantPortalAccess(ctx context.Context, c *call, in *portalAccessIn) (reply, error) {
	scope, scopeErr := in.scope()
	lifetime, err := seconds("expiry", in.Expiry, time.Hour, week)
	if err := cmp.Or(scopeErr, err); err != nil {
		return reply{}, err
	}
	if err := c.ensureApplication(ctx, in.Application); err != nil {
		return reply{}, err
	}
	made, err := c.CreateToken(ctx, service.TokenRequest{Scope: scope, Subject: in.SessionID, Lifetime: &lifetime})
	if err != nil {
		return reply{}, err
	}
	return ok(portalAccessOut{c.host.PortalURL(c.request, made.Link), made.Key}), nil
}
