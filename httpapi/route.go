package httpapi

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/input"
)

const (
	tenantPath = "/v1/tenants/{tenant}"
	// defaultPatience ends a request that a silent database would hold for ever.
	defaultPatience = 20 * time.Second
)

// route declares an operation, for the mux and for the OpenAPI document alike.
type route struct {
	method, path string
	// access is who may call it; by default only the admin.
	access access

	id, tag, summary, description string
	// status is that of success: by default 200, or 204 without a reply.
	status int
	// replies documents successes that the handler's type does not tell.
	replies map[int]reflect.Type
	// conflicts says that it may answer 409.
	conflicts bool
	// duringUpgrade says that it changes nothing that an older node would mishandle. Reads never do.
	duringUpgrade bool
	// repeatable says that it honours Idempotency-Key. Its handler takes ids and secrets from the call's claim.
	repeatable bool
	// conditional says that it honours If-Match.
	conditional bool
	// patience replaces defaultPatience.
	patience time.Duration

	// body is the type of the request's body, which handleBody sets.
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
func handle[I, O any](a *server, r route, handler func(context.Context, *I) (*O, error)) {
	huma.Register(a.huma, a.operation(&r), func(ctx context.Context, in *I) (*O, error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.patience, defaultPatience))
		defer cancel()
		out, err := handler(ctx, in)
		if err != nil {
			return nil, a.problemFor(ctx, r.pattern(), err)
		}
		return out, nil
	})
}

// handleBody adds a route whose request has a JSON body of type B.
func handleBody[I, B, O any](a *server, r route, handler func(context.Context, *I, *B) (*O, error)) {
	r.body = reflect.TypeFor[B]()
	handle(a, r, func(ctx context.Context, in *I) (*O, error) {
		var body B
		if err := input.Object(bodyText(ctx), &body, r.carriesData); err != nil {
			return nil, err
		}
		return handler(ctx, in, &body)
	})
}

// handlePlain adds a route that huma only documents. I holds its parameters.
func handlePlain[I any](a *server, r route, handler http.HandlerFunc) {
	operation := a.operation(&r)
	operation.Metadata[plainKey] = handler
	huma.Register(a.huma, operation, func(context.Context, *I) (*noReply, error) { return nil, errInternal })
}

func (r *route) pattern() string { return r.method + " " + r.path }

// serve is the one door to the routes.
func (a *server) serve(r *route, handler http.HandlerFunc) {
	a.mux.HandleFunc(r.pattern(), func(w http.ResponseWriter, request *http.Request) {
		if err := a.callers.admit(request, r.access); err != nil {
			a.fail(w, request, err)
			return
		}
		if r.method != http.MethodGet && !r.duringUpgrade && a.Store.Nodes.Upgrading() {
			a.fail(w, request, errUpgrading)
			return
		}
		handler(w, request)
	})
}

// The keys of an operation's metadata.
const (
	routeKey = "route"
	plainKey = "plain"
)

// adapter makes whatever is registered with huma pass through serve.
type adapter struct{ *server }

func (a adapter) Handle(operation *huma.Operation, handler func(huma.Context)) {
	r := routeOf(operation)
	if plain, ok := operation.Metadata[plainKey].(http.HandlerFunc); ok {
		a.serve(r, plain)
		return
	}
	a.serve(r, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if tenant := request.PathValue("tenant"); tenant != "" && r.method == http.MethodGet {
			done, err := a.readTurns.take(request.Context(), tenant)
			if err != nil {
				a.fail(w, request, err)
				return
			}
			defer done()
		}
		call, err := a.callOf(request, r)
		if err != nil {
			a.fail(w, request, err)
			return
		}
		request = request.WithContext(catalog.WithCall(request.Context(), call))
		if r.body != nil {
			body, err := a.bodies.readJSON(w, request, a.bodyLimit(r))
			if err != nil {
				a.fail(w, request, err)
				return
			}
			defer body.release()
			text := body.text
			if r.optionalBody && input.IsBlank(text) {
				text = []byte("{}")
			}
			request = request.WithContext(context.WithValue(request.Context(), bodyKey{}, text))
		}
		// After the body has come, and not for routes that may take long, which have turns of their own.
		if tenant := request.PathValue("tenant"); tenant != "" && r.method != http.MethodGet && r.patience == 0 {
			done, err := a.changeTurns.take(request.Context(), tenant)
			if err != nil {
				a.fail(w, request, err)
				return
			}
			defer done()
		}
		run := func(w http.ResponseWriter, request *http.Request) { handler(humago.NewContext(operation, request, w)) }
		if r.repeatable && request.Header.Get(keyHeader) != "" {
			a.serveOnce(w, request, run)
		} else {
			run(w, request)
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

func (a *server) bodyLimit(r *route) int64 {
	if r.carriesData {
		return a.MaxPayload + envelopeBytes
	}
	return maxSettingsBytes
}

type bodyKey struct{}

// bodyText returns the request's body, which is valid until the handler returns.
func bodyText(ctx context.Context) []byte {
	text, _ := ctx.Value(bodyKey{}).([]byte)
	return text
}

func newHuma(a *server) huma.API {
	format := huma.Format{Marshal: func(w io.Writer, value any) error {
		text, err := encodeJSON(value)
		_, _ = w.Write(text) // huma would panic over a client that has left
		return err
	}}
	return huma.NewAPI(huma.Config{
		OpenAPI:                      newDocument(a.Version, a.schemas),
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
