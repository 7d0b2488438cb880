package httpapi

import (
	"cmp"
	"net/http"
	"strings"
)

// shareWithOrigin lets the pages of the portal's origins call the API with a tenant's token, and reports whether that
// answered the request. Cookies play no part: the API takes none.
func (a *restAPI) shareWithOrigin(w http.ResponseWriter, r *http.Request) (answered bool) {
	if len(a.Portal.Origins) == 0 || !strings.HasPrefix(r.URL.Path, "/v1/") {
		return false
	}
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if !a.Portal.Origins.Has(origin) {
		return false
	}
	if r.Method == http.MethodOptions { // a preflight does not say whose the request will be
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
		header.Set("Access-Control-Allow-Headers", cmp.Or(r.Header.Get("Access-Control-Request-Headers"), "Authorization"))
		header.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
		return true
	}
	// What reaches beyond one tenant does not belong in a browser. A refusal is shared, so that a page learns that its token has expired.
	if caller, err := a.identify(r); err != nil || caller.Tenant() != "" {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "ETag, Retry-After, Content-Disposition")
	}
	return false
}
