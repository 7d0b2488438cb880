package httpapi

import (
	"net/http"
	"reflect"

	"github.com/hookline/hookline/internal/apitypes"
)

func (a *api) routeIdentity() {
	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/v1/me", access: holders,
		id: "getIdentity", tag: "Tokens", summary: "Describe the caller's key or token",
		status: http.StatusOK, replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[apitypes.Identity]()},
	}, func(w http.ResponseWriter, r *http.Request) {
		token, err := a.callers.identify(r)
		if err != nil {
			a.fail(w, r, err)
			return
		}
		identity := apitypes.Identity{Admin: true}
		if token != nil {
			identity = apitypes.Identity{Scope: &token.Scope, Tenant: orNull(token.Tenant), ExpiresAt: timeOrNull(token.ExpiresAt)}
		}
		text, _ := encodeJSON(identity) // names and a time that the store gave
		w.Header().Set("Cache-Control", "no-store")
		writeJSON(w, http.StatusOK, text)
	})
}
