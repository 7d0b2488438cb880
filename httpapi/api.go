package httpapi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

const (
	defaultMaxPayload = 1 << 20
	maxHeaderBytes    = 32 << 10
	// idleTimeout outlasts the minute or so for which clients and proxies tend to reuse a connection.
	idleTimeout  = 2 * time.Minute
	writeTimeout = 5 * time.Minute
)

// Courier is the delivery side, as the API needs it.
type Courier interface {
	// Ping makes one attempt now, whatever the endpoint's status, and records nothing.
	Ping(ctx context.Context, endpoint *engine.Endpoint, message *engine.Message) engine.Attempt
	// InFlight returns the endpoint's deliveries that have a request open.
	InFlight(ctx context.Context, endpoint engine.EndpointID) []engine.Place
}

// Options configure the API. Store, Courier, CheckURL and AdminKey are required.
type Options struct {
	Store   *eventstore.Store
	Courier Courier
	// CheckURL returns a *engine.FieldError for a URL to which nothing would be sent.
	CheckURL func(string) error
	AdminKey string
	// SessionKeys encrypt the dashboard's cookies: the first seals, and any opens. Without them there is no dashboard.
	SessionKeys [][32]byte
	// MaxPayload bounds a message's data, in bytes. The default is 1 MiB.
	MaxPayload int64
	// EndpointDefaults is a JSON object of endpoint fields, applied on creation.
	EndpointDefaults []byte
	// PublicURL is the base of portal links.
	PublicURL string
	Version   string
	// DeliveryOff says that nothing is being sent, so that pending deliveries show as paused.
	DeliveryOff    bool
	Log            *slog.Logger
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Metrics serves /metrics.
	Metrics http.Handler
}

type server struct {
	Options

	mux         *http.ServeMux
	huma        huma.API
	schemas     enumRegistry
	callers     *authenticator
	bodies      *bodyBudget
	sources     *sourceFinder
	instruments *instruments

	readTurns, changeTurns, dryRunTurns, pingTurns, sourceTurns *turns
}

// New returns the API's handler.
func New(options Options) (http.Handler, error) {
	if options.Store == nil || options.Courier == nil || options.CheckURL == nil || options.AdminKey == "" {
		return nil, errors.New("the API needs a store, a courier, a check of URLs and an admin key")
	}
	options.MaxPayload = cmp.Or(options.MaxPayload, defaultMaxPayload)
	options.Log = cmp.Or(options.Log, slog.Default())
	options.PublicURL = strings.TrimRight(options.PublicURL, "/")
	a := &server{
		Options: options,
		mux:     http.NewServeMux(),
		schemas: newEnumRegistry(),
		callers: newAuthenticator(options.AdminKey, options.Store),
		bodies:  newBodyBudget(options.MaxPayload),

		readTurns:   newTurns("of this tenant's reads", readRule),
		changeTurns: newTurns("of this tenant's changes", changeRule),
		dryRunTurns: newTurns("of this tenant's dry runs", dryRunRule),
		pingTurns:   newTurns("test requests", pingRule),
		sources:     newSourceFinder(options.Store),
		sourceTurns: newTurns("of this source's requests", readRule),
	}
	var err error
	if a.instruments, err = newInstruments(options.TracerProvider, options.MeterProvider); err != nil {
		return nil, err
	}
	if a.EndpointDefaults, err = checkEndpointDefaults(options.EndpointDefaults); err != nil {
		return nil, err
	}
	a.huma = newHuma(a)

	a.routePublishing()
	a.routeMessages()
	a.routeEndpoints()
	a.routeEndpointActions()
	a.routeDeliveries()
	a.routeReplays()
	a.routeHistory()
	a.routeTokens()
	a.routeIdentity()
	a.routeSources()
	a.routeTenants()
	a.routeStats()
	a.routeOperations()
	a.mux.HandleFunc("/", a.serveUnknown)
	return a, errors.Join(a.routeDashboard(), a.routeDocument())
}

// NewServer returns a server with limits on what a client can make it hold.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readPatience,
		ReadTimeout:       readPatience, // a body that keeps coming extends it
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
}

func (a *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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
	// The mux would redirect to another route, which hides the usual cause.
	if strings.Contains(r.URL.Path, "//") {
		a.fail(w, r, newProblem(http.StatusNotFound, api.CodeNotFound,
			`the path has an empty part: look for a missing tenant or id, or a base URL that ends in "/"`))
		return
	}
	a.mux.ServeHTTP(w, r)
}

func (a *server) serveUnknown(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/v1/") {
		if _, err := a.callers.identify(r); err != nil {
			a.fail(w, r, err)
			return
		}
	}
	if strings.HasSuffix(r.URL.EscapedPath(), "/") && r.URL.Path != "/" {
		a.serveWithoutSlash(w, r)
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
func (a *server) serveWithoutSlash(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodDelete {
		a.fail(w, r, newProblem(http.StatusNotFound, api.CodeNotFound, `the path ends in "/": remove that, or add the missing id`))
		return
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), strings.TrimSuffix(r.URL.RawPath, "/")
	a.mux.ServeHTTP(w, r)
}
