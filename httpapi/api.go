package httpapi

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.opentelemetry.io/otel/metric"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/portal"
	"github.com/hookline/hookline/internal/service"
)

const (
	maxHeaderBytes = 32 << 10
	// idleTimeout outlasts the minute or so for which clients and proxies tend to reuse a connection.
	idleTimeout  = 2 * time.Minute
	writeTimeout = 5 * time.Minute
)

// Options configure the API. Service is required.
type Options struct {
	Service *service.Service
	// SessionKeys encrypt the dashboard's cookies: the first seals, and any opens. Without them there is no dashboard.
	SessionKeys [][32]byte
	// PublicURL is the base of portal links and of sources' URLs. The default is the address at which a request arrives.
	PublicURL string
	// Portal says how customers' pages look, and which origins may embed them or call the API.
	Portal portal.Settings
	// TraceURL leads to a trace, whose id replaces {trace_id} or is appended.
	TraceURL      string
	Version       string
	Log           *slog.Logger
	MeterProvider metric.MeterProvider
	// Metrics serves /metrics.
	Metrics http.Handler
	// SvixAPI also serves Svix's API.
	SvixAPI bool
	// Balancing lets the owner take the API out of service.
	Balancing *Balancing
}

type restAPI struct {
	Options

	mux         *http.ServeMux
	huma        huma.API
	schemas     enumRegistry
	operations  []*huma.Operation
	bodies      *bodyBudget
	lingering   lingering
	instruments *instruments
}

// New returns the API's handler.
func New(options Options) (http.Handler, error) {
	if options.Service == nil {
		return nil, errors.New("the API needs a service")
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	options.PublicURL = strings.TrimRight(options.PublicURL, "/")
	options.Balancing = cmp.Or(options.Balancing, new(Balancing))
	a := &restAPI{
		Options: options, mux: http.NewServeMux(), schemas: newEnumRegistry(),
		bodies: newBodyBudget(options.Service.MaxPayload()), lingering: defaultLingering,
	}
	var err error
	if a.instruments, err = newInstruments(options.MeterProvider); err != nil {
		return nil, err
	}
	a.routeREST()
	return a, errors.Join(a.routeDashboard(), a.routeDocument())
}

// routeREST adds the routes of the OpenAPI document. It does not use the service, so that Document needs none.
func (a *restAPI) routeREST() {
	a.huma = newHuma(a)

	a.routePublishing()
	a.routeMessages()
	a.routeEndpoints()
	a.routeEndpointActions()
	a.routePreview()
	a.routeDeliveries()
	a.routeDeliverySearch()
	a.routeReplays()
	a.routeTasks()
	a.routeHistory()
	a.routeExport()
	a.routeTokens()
	a.routeKeys()
	a.routeAudit()
	a.routeIdentity()
	a.routeSources()
	a.routeOutbox()
	a.routeEventTypes()
	a.routeTenants()
	a.routeTenantRecord()
	a.routeSearch()
	a.routeStats()
	a.routeOperations()
	a.routeSvix()
	a.mux.HandleFunc("/", a.serveUnknown)
}

// NewServer returns a server with limits on what a client can make it hold.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readTimeout,
		ReadTimeout:       readTimeout, // a body that keeps coming extends it
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
}

func (a *restAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if a.Balancing.withdrawn.Load() {
		w.Header().Set("Connection", "close")
	}
	body := r.Body // a handler may put a limit in its place
	a.answer(w, r)
	if needsLingering(r) {
		a.lingering.discard(w, body)
	}
}

func (a *restAPI) answer(w http.ResponseWriter, r *http.Request) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			a.Log.ErrorContext(r.Context(), "a request caused a panic", "route", r.Pattern, "panic", cause, "stack", string(debug.Stack()))
			a.fail(w, r, errInternal)
		}
	}()
	if a.shareWithOrigin(w, r) {
		return
	}
	// The mux would redirect to another route, which hides the usual cause.
	if strings.Contains(r.URL.EscapedPath(), "//") {
		a.fail(w, r, newProblem(http.StatusNotFound, api.CodeNotFound,
			`the path has an empty part: look for a missing tenant or id, or a base URL that ends in "/"`))
		return
	}
	a.mux.ServeHTTP(w, r)
}

func (a *restAPI) serveUnknown(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/v1/") {
		if _, err := a.identify(r); err != nil {
			a.fail(w, r, err)
			return
		}
	}
	if strings.HasSuffix(r.URL.EscapedPath(), "/") && r.URL.Path != "/" {
		a.serveWithoutSlash(w, r)
		return
	}
	if name, ok := strings.CutPrefix(r.URL.EscapedPath(), eventTypesPath+"/"); ok && strings.Contains(name, "/") {
		r = r.Clone(r.Context()) // people leave a type's "/" as it is, and some proxies decode it
		r.URL.RawPath = eventTypesPath + "/" + strings.ReplaceAll(name, "/", "%2F")
		a.mux.ServeHTTP(w, r)
		return
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		a.fail(w, r, newProblem(http.StatusNotFound, api.CodeNotFound, "there is no such route: /openapi.json lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.fail(w, r, newProblem(http.StatusMethodNotAllowed, api.CodeMethodNotAllowed, "use %s on this path", strings.Join(allowed, " or ")))
}

// serveWithoutSlash forgives a last "/", except in a DELETE: what is missing after it would have deleted less.
func (a *restAPI) serveWithoutSlash(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodDelete {
		a.fail(w, r, newProblem(http.StatusNotFound, api.CodeNotFound, `the path ends in "/": remove that, or add the missing id`))
		return
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), strings.TrimSuffix(r.URL.RawPath, "/")
	a.mux.ServeHTTP(w, r)
}
