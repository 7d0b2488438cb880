package httpapi

import (
	"net/http"
	"reflect"

	"github.com/hookline/hookline/api"
)

func (a *server) routeIdentity() {
	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/v1/me", access: holders,
		id: "getIdentity", tag: "Tokens", summary: "Describe the caller's key or token",
		status: http.StatusOK, replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[api.Identity]()},
	}, func(w http.ResponseWriter, r *http.Request) {
		token, err := a.callers.identify(r)
		if err != nil {
			a.fail(w, r, err)
			return
		}
		identity := api.Identity{Admin: true}
		if token != nil {
			identity = api.Identity{Scope: new(api.Scope(token.Scope)), Tenant: orNull(api.Tenant(token.Tenant)), ExpiresAt: timeOrNull(token.ExpiresAt)}
		}
		text, _ := encodeJSON(identity) // names and a time that the store gave
		w.Header().Set("Cache-Control", "no-store")
		writeJSON(w, http.StatusOK, text)
	})
}
