package httpapi

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const (
	tenantPath = "/v1/tenants/{tenant}"
	// defaultTimeout ends a request that a silent database would hold for ever.
	defaultTimeout = 20 * time.Second
)

// route declares an operation, for the mux and for the OpenAPI document alike.
type route struct {
	method, path string
	// action says who is admitted; by default only the admin.
	action service.Action
	// public says that it takes no key.
	public bool

	id, tag, summary, description string
	// status is that of success: by default 200, or 204 without a reply.
	status int
	// replies documents successes that the handler's type does not tell.
	replies map[int]reflect.Type
	// streams documents a success that is streamed: for each media type, one of its lines.
	streams map[string]reflect.Type
	// conflicts says that it may answer 409.
	conflicts bool
	// repeatable says that it honours Idempotency-Key.
	repeatable bool
	// conditional says that it honours If-Match.
	conditional bool
	// timeout replaces defaultTimeout.
	timeout time.Duration

	// body documents the request's body. By default it is the type that handleBody reads.
	body         reflect.Type
	optionalBody bool
	// carriesData says that the body holds a message's data, so that its limit and leniency apply.
	carriesData bool
}

// reply is a handler's output with a JSON body.
type reply[T any] struct{ Body T }

type noReply struct{}

func replyWith[T any](body T) *reply[T] { return &reply[T]{body} }

// handle adds a route without a request body. I holds its parameters, with huma's tags.
func handle[I, O any](a *restAPI, r route, handler func(context.Context, *call, *I) (*O, error)) {
	huma.Register(a.huma, a.operation(&r), func(ctx context.Context, in *I) (*O, error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, defaultTimeout))
		defer cancel()
		c, _ := ctx.Value(callKey{}).(*call)
		out, err := handler(ctx, c, in)
		if err != nil {
			return nil, a.problemFor(ctx, r.pattern(), err)
		}
		return out, nil
	})
}

// handleBody adds a route whose request has a JSON body of type B.
func handleBody[I, B, O any](a *restAPI, r route, handler func(context.Context, *call, *I, *B) (*O, error)) {
	r.body = cmp.Or(r.body, reflect.TypeFor[B]())
	handle(a, r, func(ctx context.Context, c *call, in *I) (*O, error) {
		var body B
		if err := input.Object(c.body, &body, r.carriesData); err != nil {
			return nil, err
		}
		return handler(ctx, c, in, &body)
	})
}

// plainHandler takes its call by value, which keeps that off the heap.
type plainHandler func(http.ResponseWriter, *http.Request, service.Call)

// handlePlain adds a route that huma only documents. I holds its parameters.
func handlePlain[I any](a *restAPI, r route, handler plainHandler) {
	operation := a.operation(&r)
	operation.Metadata[plainKey] = handler
	huma.Register(a.huma, operation, func(context.Context, *I) (*noReply, error) { return nil, errInternal })
}

func (r *route) pattern() string { return r.method + " " + r.path }

// serve is the one door to the routes.
func (a *restAPI) serve(r *route, handler plainHandler) {
	a.mux.HandleFunc(r.pattern(), func(w http.ResponseWriter, request *http.Request) {
		admitted, err := a.admit(request, r)
		if err != nil {
			a.fail(w, request, err)
			return
		}
		handler(w, request, admitted)
	})
}

// The keys of an operation's metadata.
const (
	routeKey = "route"
	plainKey = "plain"
)

// adapter makes whatever is registered with huma pass through serve.
type adapter struct{ *restAPI }

func (a adapter) Handle(operation *huma.Operation, handler func(huma.Context)) {
	r := routeOf(operation)
	if plain, ok := operation.Metadata[plainKey].(plainHandler); ok {
		a.serve(r, plain)
		return
	}
	a.serve(r, func(w http.ResponseWriter, request *http.Request, admitted service.Call) {
		c := &call{Call: admitted, request: request, publicURL: a.PublicURL, traceURL: a.TraceURL}
		defer c.End()
		w.Header().Set("Cache-Control", "no-store")
		if r.conditional {
			c.Expects = parseIfMatch(strings.Join(request.Header.Values("If-Match"), ","))
		}
		if r.body != nil {
			body, err := a.bodies.readJSON(w, request, a.bodyLimit(r))
			if err != nil {
				a.fail(w, request, err)
				return
			}
			defer body.release()
			if c.body = body.text; r.optionalBody && input.IsBlank(c.body) {
				c.body = []byte("{}")
			}
		}
		if r.namesEndpoint() {
			if err := c.resolveEndpoint(); err != nil {
				a.fail(w, request, err)
				return
			}
		}
		run := func(w http.ResponseWriter) {
			handler(humago.NewContext(operation, request.WithContext(context.WithValue(request.Context(), callKey{}, c)), w))
		}
		if !r.repeatable || request.Header.Get(keyHeader) == "" {
			run(w)
		} else if err := serveOnce(w, request, &c.Call, c.body, run); err != nil {
			a.fail(w, request, err)
		}
	})
}

// routeOf gives an operation that was registered without a route one for the admin alone.
func routeOf(operation *huma.Operation) *route {
	if r, ok := operation.Metadata[routeKey].(*route); ok {
		return r
	}
	return &route{method: operation.Method, path: operation.Path}
}

func (a *restAPI) bodyLimit(r *route) int64 {
	if r.carriesData {
		return a.Service.MaxPayload() + envelopeBytes
	}
	return maxSettingsBytes
}

func newHuma(a *restAPI) huma.API {
	format := huma.Format{Marshal: func(w io.Writer, value any) error {
		text, err := encodeJSON(value)
		_, _ = w.Write(text) // huma would panic over a client that has left
		return err
	}}
	return huma.NewAPI(huma.Config{
		OpenAPI:                      a.newDocument(),
		Formats:                      map[string]huma.Format{jsonType: format, "json": format},
		RejectUnknownQueryParameters: true, // a misspelt filter would list everything
		Transformers: []huma.Transformer{func(ctx huma.Context, _ string, value any) (any, error) {
			if model, ok := value.(*huma.ErrorModel); ok {
				return a.problemFor(ctx.Context(), routeOf(ctx.Operation()).pattern(), parameterProblem(model)), nil
			}
			return value, nil
		}},
	}, adapter{a})
}
