package svix

import (
	"net/http"

	"github.com/hookline/hookline/api"
)

var errNotReady = &api.Problem{Status: http.StatusServiceUnavailable, Code: api.CodeUnavailable, Detail: "messages cannot be stored: check the database"}

// routeHealth adds the routes that take no key.
func (d *dialect) routeHealth() {
	d.mux.HandleFunc("GET "+Root+"/health/ping", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	d.mux.HandleFunc("GET "+Root+"/health", func(w http.ResponseWriter, r *http.Request) {
		if d.service.Ready(r.Context()) != nil {
			d.fail(w, r, nil, errNotReady)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	})
}
