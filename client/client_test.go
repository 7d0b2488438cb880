package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/propagation"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func connect(t *testing.T, options client.Options) *client.Client {
	t.Helper()
	c, err := client.New(options)
	require.NoError(t, err)
	return c
}

// admin returns a client of the shared server, and a tenant that nobody has used.
func admin(t *testing.T) (*client.Client, api.Tenant) {
	t.Helper()
	server := blackbox.Shared(t)
	return connect(t, client.Options{URL: server.URL(), APIKey: server.Env["HOOKLINE_API_KEY"]}), api.Tenant(server.Tenant(t).Name)
}

// sample returns a value in which every text, number and time is set.
func sample(kind reflect.Type) reflect.Value {
	value := reflect.New(kind).Elem()
	switch {
	case kind == reflect.TypeFor[context.Context]():
		return reflect.ValueOf(context.Background())
	case kind == reflect.TypeFor[time.Time]():
		return reflect.ValueOf(time.Now())
	case kind == reflect.TypeFor[json.RawMessage]():
		value.SetBytes([]byte("{}"))
	case kind.Kind() == reflect.String:
		value.SetString("a/b?%")
	case kind.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(1)
	case kind.Kind() == reflect.Struct:
		for i := range kind.NumField() {
			value.Field(i).Set(sample(kind.Field(i).Type))
		}
	}
	return value
}

func callWithSamples(method reflect.Value) []reflect.Value {
	var args []reflect.Value
	for kind := range method.Type().Ins() {
		args = append(args, sample(kind))
	}
	if method.Type().IsVariadic() {
		args = args[:len(args)-1]
	}
	return method.Call(args)
}

func TestEachOperationHasItsMethod(t *testing.T) {
	t.Parallel()
	c, _ := admin(t)
	text, err := c.GetOpenAPI(t.Context())
	require.NoError(t, err)
	var document struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []struct{ Name, In string }
		}
	}
	require.NoError(t, json.Unmarshal(text, &document))
	require.NotEmpty(t, document.Paths)

	var sent *http.Request
	spy := reflect.ValueOf(connect(t, client.Options{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent = r })}))
	called := map[string]bool{}
	invoke := func(name string) {
		method := spy.MethodByName(name)
		require.True(t, method.IsValid(), "there is no method %s", name)
		sent, called[name] = nil, true
		if result := callWithSamples(method)[0]; strings.HasPrefix(name, "List") {
			callWithSamples(result.MethodByName("Page"))
		}
		require.NotNil(t, sent, name)
	}
	variants := map[string]string{
		"GetEndpoint": "GetEndpointAt", "StartReplay": "CountReplay", "StartReplayJob": "CountReplayJob", "StartGlobalReplayJob": "CountGlobalReplayJob",
		"CancelDeliveries": "CountCancel", "EraseMessages": "CountErasure",
	}
	for path, operations := range document.Paths {
		for verb, operation := range operations {
			name := strings.ToUpper(operation.OperationID[:1]) + operation.OperationID[1:]
			var want, got []string
			for _, parameter := range operation.Parameters {
				// A message's key travels in the body.
				if parameter.In == "query" || (parameter.Name == "Idempotency-Key" && name != "PublishMessage") {
					want = append(want, parameter.Name)
				}
			}
			for each := range strings.FieldsSeq(name + " " + variants[name]) {
				invoke(each)
				require.Equal(t, strings.ToUpper(verb), sent.Method, each)
				require.Equal(t, regexp.MustCompile(`{\w+}`).ReplaceAllString(strings.Replace(path, "{number}", "1", 1), "a%2Fb%3F%25"), sent.URL.EscapedPath(), each)
				for parameter := range sent.URL.Query() {
					got = append(got, parameter)
				}
				if sent.Header.Get("Idempotency-Key") != "" {
					got = append(got, "Idempotency-Key")
				}
			}
			require.ElementsMatch(t, want, got, name)
		}
	}
	require.Len(t, called, spy.NumMethod(), "a method has no operation")
}

func TestEveryKindOfReplyIsRead(t *testing.T) {
	t.Parallel()
	c, tenant := admin(t)
	ctx, receiver := t.Context(), blackbox.NewReceiver(t)
	e, err := c.CreateEndpoint(ctx, tenant, api.EndpointFields{URL: &receiver.URL, Secret: &receiver.Secret, Format: new(api.FormatRaw), RateLimit: new(50.0)})
	require.NoError(t, err)

	const awkward, traceID = `{"z":1.10,  "a":"<é>\ud800","z":2}`, "0af7651916cd43dd8448eb211c80319c"
	traced := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": "00-" + traceID + "-b7ad6b7169203331-01"})
	m := api.NewMessage{Type: "data", Data: json.RawMessage(awkward), OrderingKey: `"data":0`}
	receipt, err := c.PublishMessage(traced, tenant, m)
	require.NoError(t, err)
	receipts, err := c.PublishBatch(ctx, tenant, []api.NewMessage{m, m})
	require.NoError(t, err)
	ping, err := c.TestEndpoint(ctx, tenant, e.ID, api.PingRequest{Data: m.Data})
	require.NoError(t, err)
	require.True(t, ping.Success)
	for _, request := range receiver.WaitRequests(4) {
		require.Equal(t, awkward, string(request.Body)) //nolint:testifylint // the bytes matter
	}
	stored, err := c.GetMessage(ctx, tenant, receipt.ID)
	require.NoError(t, err)
	require.Equal(t, []string{awkward, m.OrderingKey, traceID}, []string{string(stored.Data), *stored.OrderingKey, *stored.TraceID})

	messages := c.ListMessages(tenant, client.MessageFilter{}).All(ctx, client.Paging{Limit: 2, OldestFirst: true})
	for range 2 {
		var ids []api.MessageID
		for listed, err := range messages {
			require.NoError(t, err)
			ids = append(ids, listed.ID)
		}
		require.Equal(t, []api.MessageID{receipt.ID, receipts[0].ID, receipts[1].ID}, ids)
	}

	all := api.ReplayRequest{Select: api.SelectAll}
	count, err := c.CountReplay(ctx, tenant, e.ID, all)
	require.NoError(t, err)
	require.EqualValues(t, 3, count.Matched)
	replay, err := c.StartReplay(ctx, tenant, e.ID, all)
	require.NoError(t, err)
	require.NoError(t, errorOf(c.CancelReplay(ctx, tenant, e.ID, replay.ID)))

	reset, err := c.UpdateEndpoint(ctx, tenant, e.ID, api.EndpointFields{}, client.RawBody([]byte(`{"rate_limit":null}`)))
	require.NoError(t, err)
	require.Nil(t, reset.RateLimit)
	past, err := c.GetEndpointAt(ctx, tenant, e.ID, e.CreatedAt)
	require.NoError(t, err)
	require.Equal(t, e.RateLimit, past.RateLimit)

	const secret = "a secret of enough length"
	source, err := c.CreateSource(ctx, tenant, api.SourceFields{Type: "in", Verify: api.SourceVerifyFields{Scheme: "token", Secret: secret}})
	require.NoError(t, err)
	token, err := c.CreateToken(ctx, tenant, api.TokenRequest{Scope: api.ScopeRead})
	require.NoError(t, err)
	require.NoError(t, errors.Join(
		errorOf(c.ReceiveWebhook(ctx, source.ID, client.Webhook{Header: http.Header{"Authorization": {"Bearer " + secret}}, Body: []byte("{}")})),
		errorOf(c.ListHistory(tenant, e.ID, client.HistoryFilter{}).Page(ctx, client.Paging{})), errorOf(c.GetEndpointStats(ctx, tenant, e.ID, client.StatsPeriod{Step: time.Hour})),
		errorOf(c.GetReadiness(ctx)), errorOf(c.GetMetrics(ctx)),
		c.ErasePayload(ctx, tenant, receipt.ID), c.RevokeToken(ctx, tenant, token.ID), c.DeleteSource(ctx, tenant, source.ID), c.DeleteEndpoint(ctx, tenant, e.ID),
	))
	require.ErrorIs(t, errorOf(c.GetEndpoint(ctx, tenant, e.ID)), api.CodeNotFound)
	require.NoError(t, c.DeleteTenant(ctx, tenant))
}

func TestALostReplyRepeatsNothing(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	target, err := url.Parse(server.URL())
	require.NoError(t, err)
	var requests atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()

	c, name := connect(t, client.Options{URL: front.URL, APIKey: server.Env["HOOKLINE_API_KEY"]}), api.Tenant(tenant.Name)
	require.NoError(t, errorOf(c.PublishMessage(t.Context(), name, message)))
	require.NoError(t, errorOf(c.PublishBatch(t.Context(), name, []api.NewMessage{message, message})))
	e, err := c.CreateEndpoint(t.Context(), name, api.EndpointFields{URL: &front.URL})
	require.NoError(t, err)
	require.NotEmpty(t, e.Secret)
	require.EqualValues(t, 6, requests.Load())
	require.Len(t, tenant.List("/messages"), 3)
	require.Len(t, tenant.List("/endpoints"), 1)
}

func TestWhatWouldDoSomethingElseIsNotSent(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c, s := scripted(t, client.Options{}, accepted)
	for field, errs := range map[string][]error{
		"id":       {c.DeleteEndpoint(ctx, "t", ""), c.DeleteEndpoint(ctx, "t", "..")},
		"If-Match": {c.DeleteEndpoint(ctx, "t", "e", client.IfMatch("")), c.RevokeToken(ctx, "t", "k", client.IfMatch(`"1"`))},
		"Idempotency-Key": {
			errorOf(c.TestEndpoint(ctx, "t", "e", api.PingRequest{}, client.IdempotencyKey("k"))),
			errorOf(c.CreateEndpoint(ctx, "t", api.EndpointFields{}, client.IdempotencyKey("k\n"))),
		},
		"data":             {errorOf(c.PublishMessage(ctx, "t", api.NewMessage{Type: "a", Data: []byte(`1,"ordering_key":"k"`)}))},
		"messages[1].data": {errorOf(c.PublishBatch(ctx, "t", []api.NewMessage{message, {Type: "a"}}))},
		"body":             {errorOf(c.PublishMessage(ctx, "t", api.NewMessage{Type: "a", Data: message.Data, IdempotencyKey: "\xff"}))},
	} {
		for _, err := range errs {
			problem, ok := errors.AsType[*api.Problem](err)
			require.True(t, ok, field)
			require.Equal(t, field, problem.Field)
		}
	}
	require.Empty(t, s.tries)
}

func TestAnotherServerIsNotTakenForHookline(t *testing.T) {
	t.Parallel()
	for _, handler := range []http.Handler{
		http.NotFoundHandler(), http.RedirectHandler("/elsewhere", http.StatusFound),
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}),
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }),
	} {
		c := connect(t, client.Options{Handler: handler, URLName: "THE_URL"})
		require.ErrorContains(t, errorOf(c.PublishMessage(t.Context(), "t", message)), "check THE_URL")
		require.ErrorContains(t, errorOf(c.PublishBatch(t.Context(), "t", []api.NewMessage{message})), "check THE_URL")
	}
}

func TestItIsLightAndBuildsForWindows(t *testing.T) {
	t.Parallel()
	// Listing fails for a package that has no files for Windows, and takes no compiling.
	list := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}} {{.CgoFiles}}{{end}}", ".")
	list.Env = append(os.Environ(), "GOOS=windows", "GOFLAGS=")
	output, err := list.CombinedOutput()
	require.NoError(t, err, string(output))
	for line := range strings.Lines(string(output)) {
		require.Regexp(t, `^(\S+/hookline/(api|client)|(go.opentelemetry.io/otel|golang.org/x/(net|text)|github.com/(go-json-experiment|cenkalti|cespare))\S*) \[\]\n`, line)
	}
}
