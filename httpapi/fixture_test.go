package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/hookline/hookline/actors"
	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/consumer"
	"github.com/hookline/hookline/internal/service"
	"github.com/hookline/hookline/internal/testkit/pgtest"
	"github.com/hookline/hookline/migrations"
)

const (
	adminKey = "the-admin-key-of-these-tests"
	acme     = "/v1/tenants/acme"
	// nowhere is the URL of endpoints that are paused or get no message.
	nowhere   = "https://receiver.invalid/hook"
	timeLimit = time.Minute
	tick      = 20 * time.Millisecond
)

var encryptionKey = secrets.GenerateKey()

func TestMain(m *testing.M) { pgtest.Main(m) }

const defaultMaxPayload = 1 << 20

// setup is how a fixture's service and handler are made.
type setup struct {
	service.Options
	web Options
}

// fixture is the API over real HTTP, Postgres and actors. It checks every reply against the OpenAPI document.
type fixture struct {
	t           testing.TB
	server      *restAPI
	setup       setup
	url         string
	databaseURL string
	// key is what requests carry.
	key string
}

func newFixture(t testing.TB, adjust ...func(*setup)) *fixture {
	t.Helper()
	return newFixtureOn(t, pgtest.NewMigratedDatabase(t), adjust...)
}

func newFixtureOn(t testing.TB, databaseURL string, adjust ...func(*setup)) *fixture {
	t.Helper()
	config, err := pgx.ParseConfig(databaseURL)
	require.NoError(t, err)
	_, err = migrations.Apply(t.Context(), config)
	require.NoError(t, err)
	keyring, err := secrets.ParseKeys(encryptionKey)
	require.NoError(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	store, err := eventstore.Open(t.Context(), config, 0, keyring, log)
	require.NoError(t, err)
	t.Cleanup(store.Close)

	outside := sender.New(sender.Options{AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	t.Cleanup(outside.Close)
	node, err := actors.Start(actors.Options{
		Store: store, Sender: outside, MaxInFlight: 64, DisableAfter: time.Hour, IdleAfter: time.Minute,
		Log: log, TracerProvider: tracenoop.NewTracerProvider(), MeterProvider: metricnoop.NewMeterProvider(),
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		node.Stop(ctx)
	})
	base := &fixture{t: t, databaseURL: databaseURL, setup: setup{
		Options: service.Options{
			Store: store, Deliverer: node, CheckURL: outside.CheckURL, CheckBroker: consumer.Drivers{}.Check, AdminKey: adminKey, MaxPayload: defaultMaxPayload,
		},
		web: Options{PublicURL: "https://hooks.example.com/", Log: log, Metrics: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})},
	}}
	return base.peer(adjust...)
}

// peer serves the same database from a handler of its own, as another process would.
func (f *fixture) peer(adjust ...func(*setup)) *fixture {
	f.t.Helper()
	options := f.setup
	for _, change := range adjust {
		change(&options)
	}
	var err error
	options.web.Service, err = service.New(options.Options)
	require.NoError(f.t, err)
	handler, err := New(options.web)
	require.NoError(f.t, err)
	for _, schema := range handler.(*restAPI).schemas.Map() {
		if schema.Properties != nil && schema.AdditionalProperties == nil {
			schema.AdditionalProperties = false // only later versions may add to a reply
		}
	}
	web := httptest.NewUnstartedServer(nil)
	web.Config = NewServer(handler)
	web.Start()
	f.t.Cleanup(web.Close)
	return &fixture{t: f.t, server: handler.(*restAPI), setup: options, url: web.URL, databaseURL: f.databaseURL, key: adminKey}
}

// subtests returns a function that runs a test on this fixture's database, with a process of its own.
func (f *fixture) subtests(t *testing.T) func(string, func(*testing.T, *fixture)) {
	t.Helper()
	return func(name string, test func(*testing.T, *fixture)) {
		t.Run(name, func(t *testing.T) {
			own := *f
			own.t = t
			test(t, own.peer())
		})
	}
}

// as returns the fixture for a caller with another key.
func (f *fixture) as(key string) *fixture {
	other := *f
	other.key = key
	return &other
}

type response struct {
	t       testing.TB
	request string
	status  int
	header  http.Header
	body    string
}

// call takes headers as pairs of a name and a value.
func (f *fixture) call(method, path, body string, headers ...string) *response {
	f.t.Helper()
	return f.send(method, path, strings.NewReader(body), headers...)
}

func (f *fixture) send(method, path string, body io.Reader, headers ...string) *response {
	f.t.Helper()
	request, err := http.NewRequest(method, f.url+path, body)
	require.NoError(f.t, err)
	if f.key != "" {
		request.Header.Set("Authorization", "Bearer "+f.key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := http.DefaultClient.Do(request)
	require.NoError(f.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(f.t, err)
	r := &response{f.t, method + " " + path, answer.StatusCode, answer.Header, string(text)}
	f.checkAgainstDocument(request, r)
	return r
}

func (f *fixture) get(path string) *response        { return f.call(http.MethodGet, path, "") }
func (f *fixture) delete(path string) *response     { return f.call(http.MethodDelete, path, "") }
func (f *fixture) post(path, body string) *response { return f.call(http.MethodPost, path, body) }
func (f *fixture) patch(path, body string) *response {
	return f.call(http.MethodPatch, path, body)
}

func (f *fixture) checkAgainstDocument(request *http.Request, r *response) {
	f.t.Helper()
	_, pattern := f.server.mux.Handler(request)
	method, path, _ := strings.Cut(pattern, " ")
	document := f.server.huma.OpenAPI()
	item := document.Paths[path]
	if item == nil || !strings.HasPrefix(path, "/v1/") || strings.Contains(request.URL.EscapedPath(), "//") {
		return
	}
	operation := map[string]*huma.Operation{"GET": item.Get, "POST": item.Post, "PUT": item.Put, "PATCH": item.Patch, "DELETE": item.Delete}[method]
	documented := operation.Responses[strconv.Itoa(r.status)]
	require.NotNil(f.t, documented, "%s: status %d is not documented: %s", r.request, r.status, r.body)
	if r.status == http.StatusNoContent {
		return
	}
	media := documented.Content[r.header.Get("Content-Type")]
	require.NotNil(f.t, media, "%s: %q is not documented", r.request, r.header.Get("Content-Type"))
	if media.Schema.Type == huma.TypeString || (r.body == "" && r.header.Get("Content-Type") == api.ExportJSONLines.MediaType()) {
		return
	}
	decoder := json.NewDecoder(strings.NewReader(r.body))
	decoder.UseNumber()
	var value any
	require.NoError(f.t, decoder.Decode(&value), r.request)
	var result huma.ValidateResult
	huma.Validate(document.Components.Schemas, media.Schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer, value, &result)
	require.Empty(f.t, result.Errors, "%s: the reply is not as documented", r.request)
}

func (r *response) is(status int) *response {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%s: %.500s", r.request, r.body)
	return r
}

// refused checks that the reply is a problem. An empty field stands for none.
func (r *response) refused(status int, code api.Code, field string) api.Problem {
	r.t.Helper()
	p := decode[api.Problem](r, status)
	assert.Equal(r.t, problemType, r.header.Get("Content-Type"), r.request)
	assert.Equal(r.t, api.Problem{Title: http.StatusText(status), Status: status, Code: code, Field: field, Detail: p.Detail, Limit: p.Limit}, p, r.request)
	assert.Greater(r.t, len(p.Detail), len(field)+2, r.request)
	return p
}

func (r *response) invalid(field string) api.Problem {
	r.t.Helper()
	return r.refused(http.StatusUnprocessableEntity, api.CodeInvalidField, field)
}

func (r *response) notFound() {
	r.t.Helper()
	r.refused(http.StatusNotFound, api.CodeNotFound, "")
}

func decode[T any](r *response, status int) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.is(status).body), &value))
	return value
}

func list[T any](f *fixture, path string) []T {
	f.t.Helper()
	return decode[api.List[T]](f.get(path), http.StatusOK).Data
}

func (f *fixture) publish(body string) api.Receipt {
	f.t.Helper()
	return decode[api.Receipt](f.post(acme+"/messages", body), http.StatusAccepted)
}

func (f *fixture) message(receipt api.Receipt) api.Message {
	f.t.Helper()
	return decode[api.Message](f.get(acme+"/messages/"+receipt.ID.String()), http.StatusOK)
}

// createEndpoint takes the members that follow the URL, each with its comma in front.
func (f *fixture) createEndpoint(url, members string) (e api.Endpoint, path string) {
	f.t.Helper()
	e = decode[api.Endpoint](f.post(acme+"/endpoints", `{"url":"`+url+`"`+members+`}`), http.StatusCreated)
	return e, acme + "/endpoints/" + e.ID.String()
}

func (f *fixture) createToken(under, body string) api.Token {
	f.t.Helper()
	return decode[api.Token](f.post(under+"/tokens", body), http.StatusCreated)
}

// await polls on the test's own goroutine, so that the condition may fail the test.
func (f *fixture) await(what string, condition func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(timeLimit); !condition(); time.Sleep(tick) {
		require.True(f.t, time.Now().Before(deadline), "still waiting for %s", what)
	}
}

func (f *fixture) connect() *pgx.Conn {
	f.t.Helper()
	conn, err := pgx.Connect(f.t.Context(), f.databaseURL)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// newReceiver starts a server that answers as told, given each request and its body.
func newReceiver(t testing.TB, answer func(w http.ResponseWriter, r *http.Request, body []byte)) (url string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		_, _ = body.ReadFrom(r.Body)
		answer(w, r, body.Bytes())
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func batchOf(messages ...string) string { return `{"messages":[` + strings.Join(messages, ",") + `]}` }
