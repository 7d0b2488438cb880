package httpapi

import (
	"net/http"
	"reflect"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/service"
)

var (
	statusOK = []byte(`{"status":"ok"}` + "\n")

	errNotReady = newProblem(http.StatusServiceUnavailable, api.CodeUnavailable, "messages cannot be stored: check the database")
	errStopping = newProblem(http.StatusServiceUnavailable, api.CodeUnavailable, "this server is stopping: send requests to another")
)

// routeOperations adds what probes and scrapers call. These ignore the query, to which such programs add their own.
func (a *restAPI) routeOperations() {
	status := map[int]reflect.Type{http.StatusOK: reflect.TypeFor[api.ServerStatus]()}
	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/healthz", public: true, status: http.StatusOK, replies: status,
		id: "getHealth", tag: "Operations", summary: "Check that the process is alive",
	}, func(w http.ResponseWriter, _ *http.Request, _ service.Call) { writeJSON(w, http.StatusOK, statusOK) })

	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/readyz", public: true, status: http.StatusOK, replies: status,
		id: "getReadiness", tag: "Operations", summary: "Check that messages can be stored", description: "Answers 503 while they cannot, and once the server is stopping.",
	}, func(w http.ResponseWriter, r *http.Request, _ service.Call) {
		switch {
		case a.Balancing.withdrawn.Load():
			a.fail(w, r, errStopping)
		case a.Service.Ready(r.Context()) != nil:
			a.fail(w, r, errNotReady)
		default:
			if r.UserAgent() != HealthCheckAgent {
				a.Balancing.lastReady.Store(new(time.Now()))
			}
			writeJSON(w, http.StatusOK, statusOK)
		}
	})

	if a.Metrics != nil {
		handlePlain[struct{}](a, route{
			method: http.MethodGet, path: "/metrics", action: service.Scrape,
			status: http.StatusOK, replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[string]()},
			id: "getMetrics", tag: "Operations", summary: "Get the metrics in Prometheus's format", description: "Also takes HOOKLINE_METRICS_KEY.",
		}, func(w http.ResponseWriter, r *http.Request, _ service.Call) { a.Metrics.ServeHTTP(w, r) })
	}
}
