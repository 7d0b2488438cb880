package httpapi

import (
	"net/http"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeIdentity() {
	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/v1/me", action: service.Describe,
		id: "getIdentity", tag: "Tokens", summary: "Describe the caller's key or token",
		status: http.StatusOK, replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[api.Identity]()},
	}, func(w http.ResponseWriter, _ *http.Request, c service.Call) {
		identity := api.Identity{Admin: true}
		if token, ok := c.Token(); ok {
			identity = api.Identity{Scope: new(api.Scope(token.Scope)), Tenant: convert.OrNil(api.Tenant(token.Tenant)), Subject: token.Subject, ExpiresAt: timeOrNull(token.ExpiresAt)}
		}
		if key, ok := c.OwnKey(); ok {
			identity = api.Identity{
				Admin: key.Role == engine.RoleAdmin, Role: api.Role(key.Role), Name: key.Name, NoPayloads: !key.Payloads, ExpiresAt: timeOrNull(key.ExpiresAt),
			}
		}
		identity.RevealsSecrets = c.RevealsSecrets()
		text, _ := encodeJSON(identity) // names and a time that the store gave
		w.Header().Set("Cache-Control", "no-store")
		writeJSON(w, http.StatusOK, text)
	})
}
