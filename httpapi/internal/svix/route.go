package svix

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// Root is the path below which the dialect is served.
const Root = "/api/v1"

const (
	appPath      = "/app/{app}"
	endpointPath = appPath + "/endpoint/{endpoint}"
	// defaultTimeout ends a request that a silent database would hold for ever.
	defaultTimeout = 20 * time.Second
)

// Host is what the dialect shares with Hookline's own API.
type Host interface {
	// Identify returns whose the request's key is.
	Identify(r *http.Request) (service.Caller, error)
	// Context continues the caller's trace.
	Context(r *http.Request) context.Context
	// ReadBody reads JSON within the limits. The text is valid until release.
	ReadBody(w http.ResponseWriter, r *http.Request, tenant engine.Tenant, carriesData bool) (text []byte, release func(), err error)
	// Once gives all tries of a request with an idempotency key one effect and one reply. With an error it has written nothing.
	Once(w http.ResponseWriter, r *http.Request, c *service.Call, body []byte, run func(http.ResponseWriter)) error
	// Problem words an error, counts it, and logs it if it is a failure.
	Problem(r *http.Request, err error) (api.Problem, http.Header)
	// PortalURL returns the address for a link's secret.
	PortalURL(r *http.Request, link string) string
}

type dialect struct {
	service *service.Service
	host    Host
	mux     *http.ServeMux
	routes  []string
}

// New returns the handler of everything below Root.
func New(useCases *service.Service, host Host) http.Handler { return newDialect(useCases, host) }

// Routes lists the method and path of each route that takes a key.
func Routes() []string { return newDialect(nil, nil).routes }

func newDialect(useCases *service.Service, host Host) *dialect {
	d := &dialect{service: useCases, host: host, mux: http.NewServeMux()}
	d.routeApplications()
	d.routeEndpoints()
	d.routeEndpointSecrets()
	d.routeEventTypes()
	d.routePortal()
	d.routePublishing()
	d.routeMessages()
	d.routeAttempts()
	d.routeRecovery()
	d.routeExamples()
	d.routeHealth()
	d.mux.HandleFunc("/", d.serveUnknown)
	return d
}

func (d *dialect) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.EscapedPath(), "/") { // as older SDKs write every path
		r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), strings.TrimSuffix(r.URL.RawPath, "/")
	}
	w.Header().Set("Cache-Control", "no-store")
	d.mux.ServeHTTP(w, r)
}

func (d *dialect) serveUnknown(w http.ResponseWriter, r *http.Request) {
	_, err := d.host.Identify(r)
	d.fail(w, r, nil, cmp.Or[error](err, errNoRoute))
}

// route declares an operation. Its path lies below Root.
type route struct {
	method, path string
	// action says who is admitted; by default only the admin.
	action service.Action
	// creates admits a call about an application that does not exist. The call then has no tenant.
	creates bool
	// params are what the query may hold, beside those of a list if it is paged.
	params []string
	paged  bool
	// repeatable says that it honours idempotency-key.
	repeatable bool
	// carriesData says that the body holds a message's data, so that its limit and leniency apply.
	carriesData bool
	// fields gives Svix's names for those that Hookline's refusals use.
	fields map[string]string
	// timeout replaces defaultTimeout.
	timeout time.Duration

	hasBody bool
}

func (r *route) takes(param string) bool {
	return slices.Contains(r.params, param) || r.paged && slices.Contains(pagingParams, param)
}

// reply is a success. A body that is a jsontext.Value is written as it is.
type reply struct {
	status int
	body   any
}

var noContent = reply{status: http.StatusNoContent}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }

type handler func(context.Context, *call) (reply, error)

// handle adds a route without a request body.
func (d *dialect) handle(r route, h handler) {
	pattern := r.method + " " + Root + r.path
	d.routes = append(d.routes, pattern)
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
		if err := d.serve(w, request, &r, h); err != nil {
			d.fail(w, request, &r, err)
		}
	})
}

// handleBody adds a route whose request has a JSON body of type B, which embeds rest.
func handleBody[B any, P interface {
	*B
	refuseRest(prefix string) error
}](d *dialect, r route, h func(context.Context, *call, *B) (reply, error)) {
	r.hasBody = true
	d.handle(r, func(ctx context.Context, c *call) (reply, error) {
		var body B
		if !input.IsBlank(c.body) {
			if err := cmp.Or(input.Object(c.body, &body, r.carriesData), P(&body).refuseRest("")); err != nil {
				return reply{}, err
			}
		}
		return h(ctx, c, &body)
	})
}

// serve is the one door to the routes. With an error it has written nothing.
func (d *dialect) serve(w http.ResponseWriter, request *http.Request, r *route, h handler) error {
	c := &call{request: request, host: d.host}
	defer c.End()
	if err := d.admit(c, r); err != nil {
		return err
	}
	if err := c.readQuery(r); err != nil {
		return err
	}
	if r.hasBody {
		text, release, err := d.host.ReadBody(w, request, c.Tenant(), r.carriesData)
		if err != nil {
			return err
		}
		defer release()
		c.body = text
	}
	run := func(w http.ResponseWriter) {
		ctx, cancel := context.WithTimeout(d.host.Context(request), cmp.Or(r.timeout, defaultTimeout))
		defer cancel()
		answer, err := h(ctx, c)
		if err == nil {
			err = answer.write(w, request)
		}
		if err != nil {
			d.fail(w, request, r, err)
		}
	}
	if r.repeatable && request.Header.Get("Idempotency-Key") != "" {
		return d.host.Once(w, request, &c.Call, c.body, run)
	}
	run(w)
	return nil
}

func (d *dialect) admit(c *call, r *route) error {
	caller, err := d.host.Identify(c.request)
	if err != nil {
		return err
	}
	app := c.request.PathValue("app")
	if app == "" {
		c.Call, err = d.service.Admit(caller, r.action, "")
		return err
	}
	if c.Call, err = d.service.AdmitUnnamed(caller, r.action); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.request.Context(), defaultTimeout)
	defer cancel()
	if err = c.FindTenant(ctx, app); r.creates && errors.Is(err, engine.ErrNoTenant) {
		return nil
	}
	return err
}

// readQuery refuses a parameter that would be ignored, unless it asks for nothing.
func (c *call) readQuery(r *route) error {
	sent, err := url.ParseQuery(c.request.URL.RawQuery)
	if err != nil {
		return input.Invalid("query", "it is not well formed: percent-encode each name and value")
	}
	c.query = make(url.Values, len(sent))
	for name, values := range sent {
		name, _, _ = strings.Cut(name, "[") // some SDKs write a list as event_types[0]
		c.query[name] = append(c.query[name], values...)
		if !r.takes(name) && slices.ContainsFunc(values, func(value string) bool { return value != "" && value != "false" }) {
			return notOffered(name, "leave it out")
		}
	}
	return nil
}

// write has written nothing if it fails.
func (r reply) write(w http.ResponseWriter, request *http.Request) (err error) {
	text, verbatim := r.body.(jsontext.Value)
	if !verbatim && r.body != nil {
		if text, err = json.Marshal(r.body, optionsFor(request)); err != nil {
			return err
		}
	}
	if r.body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(text)
	return nil
}
