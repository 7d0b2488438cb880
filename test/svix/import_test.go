package svix

import (
	"bytes"
	"encoding/base64"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "github.com/svix/svix-webhooks/go"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// move is an account and the server that it goes to.
type move struct {
	*account
	t       *testing.T
	dialect *dialect
}

func newMove(t *testing.T) *move {
	t.Helper()
	t.Parallel()
	return &move{newAccount(t), t, newDialect(t)}
}

// run imports, and returns the report.
func (m *move) run(exitCode int, flags ...string) gjson.Result {
	m.t.Helper()
	process := m.importing(m.dialect.Server, append(flags, "--json")...).Run(m.t)
	require.Equal(m.t, exitCode, process.ExitCode(), process.Output())
	assert.NotContains(m.t, process.Output(), "marker")
	assert.NotContains(m.t, process.Output(), strings.TrimPrefix(accountSecret, "whsec_"))
	return gjson.Parse(process.Stdout())
}

func (m *move) tenant(app string) blackbox.Tenant {
	return m.dialect.Server.TenantNamed(m.t, idIn(app))
}

// here returns what has become of the endpoint at a path of Svix's.
func (m *move) here(path string) blackbox.Endpoint {
	m.t.Helper()
	app, id, _ := strings.Cut(path, "/endpoint/")
	found := m.tenant(app).Get("/endpoints").Get(`data.#(former_id=="` + id + `").id`)
	require.True(m.t, found.Exists(), path)
	return m.tenant(app).EndpointWithID(found.Str)
}

// inDialect returns the path of one of Svix's records below /api/v1.
func inDialect(path string) string { return strings.TrimPrefix(path, "/api/v1") }

// findingsOf returns the outcomes and details of what is at a path.
func findingsOf(report gjson.Result, path string) (text string) {
	for _, f := range report.Get("findings").Array() {
		if object := f.Get("object").Str; object == idIn(path) || (object == "" && f.Get("tenant").Str == idIn(path)) {
			text += f.Get("outcome").Str + ": " + f.Get("detail").Str + "\n"
		}
	}
	return text
}

// countsOf is created, updated, deleted, unchanged and left out.
func countsOf(report gjson.Result, kind string) string { return report.Get(kind + ".@values").Raw }

func TestAnImportedAccountIsAsIfMadeThroughTheDialect(t *testing.T) {
	m := newMove(t)
	receiver := blackbox.NewReceiver(t).SkipVerifying()
	uid, paid := "acme-"+m.newID("u"), m.newID("paid")
	app := m.addApp(record{"uid": uid, "name": "Acme Inc.", "metadata": record{"plan": "gold"}, "rateLimit": 500})
	fields := record{
		"url": receiver.URL, "description": "Billing", "metadata": record{"team": "b"}, "filterTypes": []string{paid}, "channels": []string{"eu"}, "rateLimit": 100,
	}
	endpoint := m.addEndpoint(app, fields)
	m.set(endpoint, record{"uid": "billing"})
	longSecret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 75)))
	m.set(endpoint+"/secret", record{"key": longSecret})
	m.set(endpoint+"/headers", record{"headers": record{"X-Team": "marker-header"}})
	disabled := m.addEndpoint(app, record{"disabled": true, "rateLimit": 9000})
	m.addEndpoint(app, record{"eventTypes": []string{"other"}, "url": "http://127.0.0.1:1/#top"})
	m.addApp(nil)
	m.addApp(nil)
	schema := record{"type": "object", "examples": []record{{"n": 1}}}
	m.addEventType(paid, record{"description": "Paid.", "schemas": record{"1": schema}})
	archived := m.addEventType(m.newID("old"), record{"archived": true, "deprecated": true})

	dry := m.run(0, "--dry-run")
	m.tenant(app).Get("").Expect(http.StatusNotFound)
	m.dialect.Get(inDialect(archived)).Expect(http.StatusNotFound)
	report := m.run(0)
	for kind, counts := range map[string]string{"applications": "[3,0,0,0,0]", "endpoints": "[3,0,0,0,0]", "event_types": "[2,0,0,0,0]"} {
		assert.Equal(t, counts, countsOf(report, kind))
		assert.Equal(t, counts, countsOf(dry, kind))
	}

	for _, path := range []string{inDialect(app), "/app/" + uid} {
		assert.JSONEq(t, `["`+idIn(app)+`","Acme Inc.",{"plan":"gold"},500]`, m.dialect.Get(path).Get("[id,name,metadata,rateLimit]").Raw)
		assert.Equal(t, idIn(endpoint), m.dialect.Get(path+"/endpoint/billing").Str("id"))
		assert.Equal(t, "billing", m.dialect.Get(path+"/endpoint/"+idIn(endpoint)).Str("uid"))
	}
	assert.True(t, m.dialect.Get(inDialect(disabled)).Get("disabled").Bool())
	assert.Equal(t, "[true,true]", m.dialect.Get(inDialect(archived)).Get("[archived,deprecated]").Raw)
	assert.JSONEq(t, `{"n":1}`, m.dialect.Server.Admin(t).Get("/v1/event-types/"+paid).Get("example").Raw)

	m.tenant(app).Post("/messages", record{"type": paid, "channels": []string{"eu"}, "data": record{"n": 2}}).Expect(http.StatusAccepted)
	request := receiver.WaitRequests(1)[0]
	assert.JSONEq(t, `{"n":2}`, string(request.Body))
	assert.Equal(t, "marker-header", request.Header.Get("X-Team"))
	verifier, err := sdk.NewWebhook(longSecret)
	require.NoError(t, err)
	request.Header.Del("Webhook-Signature")
	require.NoError(t, verifier.Verify(request.Body, request.Header))
	m.requireSameAsThroughTheDialect(endpoint, fields)

	trail := func() string { return m.dialect.Server.Admin(t).Get("/v1/audit?tenant=" + idIn(app)).Str("data.0.id") }
	before, again := trail(), m.run(0)
	assert.Equal(t, "[0,0,0,3,0][0,0,0,3,0][0,0,0,2,0]", countsOf(again, "applications")+countsOf(again, "endpoints")+countsOf(again, "event_types"))
	assert.Equal(t, before, trail())
}

func (m *move) requireSameAsThroughTheDialect(endpoint string, fields record) {
	m.t.Helper()
	app, _, _ := strings.Cut(endpoint, "/endpoint/")
	made := m.dialect.Post(inDialect(app)+"/endpoint", fields).Expect(http.StatusCreated).Str("id")
	settings := func(e blackbox.Endpoint) any {
		all, _ := gjson.ParseBytes(e.Read().Body).Value().(map[string]any)
		for _, own := range []string{"id", "former_id", "external_id", "private_metadata", "headers", "health", "created_at", "updated_at"} {
			delete(all, own)
		}
		return all
	}
	require.Equal(m.t, settings(m.tenant(app).EndpointWithID(made)), settings(m.here(endpoint)))
}

func TestAnImportYieldsToTheOperatorsDefaultsAsTheDialectDoes(t *testing.T) {
	t.Parallel()
	m := &move{newAccount(t), t, dialectOf(t, blackbox.Start(t, blackbox.Env{
		"HOOKLINE_SVIX_API": "true", "HOOKLINE_IMPLICIT_TENANTS": "false", "HOOKLINE_TENANT_DEFAULTS": `{"max_in_flight":8,"endpoints":2}`,
		"HOOKLINE_ENDPOINT_DEFAULTS": `{"timeout":"5s","locked":["retry"]}`,
	}))}
	fields := record{"url": "http://127.0.0.1:1/hook"}
	endpoint, full := m.addEndpoint(m.addApp(nil), fields), m.addApp(nil)
	m.addEndpoint(full, nil)
	m.addEndpoint(full, nil)
	third := m.addEndpoint(full, nil)
	assert.Regexp(t, `^left_out: .*endpoints`, findingsOf(m.run(1), third))
	m.requireSameAsThroughTheDialect(endpoint, fields)
}

func TestWhatWouldBehaveDifferentlyIsHeldOrLeftOut(t *testing.T) {
	m := newMove(t)
	app := m.addApp(record{"name": "Two\nlines \x1b[2J" + strings.Repeat("é", 300)})
	held := map[string]string{}
	for reason, extra := range map[string][2]any{
		"header Authorization": {"/headers", record{"sensitive": []string{"Authorization"}}},
		"Idempotency-Key":      {"/headers", record{"headers": record{"Idempotency-Key": "marker", "X-Kept": "marker"}}},
		"a transformation":     {"/transformation", record{"enabled": true, "code": "function handler(marker) {}"}},
		"OAuth":                {"/oauth-config", record{"enabled": true}},
		"client certificate":   {"/mtls-config", record{"enabled": true}},
		"authority":            {"/ca", record{"cert": "marker"}},
	} {
		held[reason] = m.addEndpoint(app, nil)
		m.set(held[reason]+extra[0].(string), extra[1].(record))
	}
	held["ed25519"] = m.addEndpoint(app, nil)
	plain, refused := m.addEndpoint(app, nil), m.addEndpoint(app, record{"url": "ftp://marker:marker@127.0.0.1/"})
	m.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
		switch path := r.URL.Path; {
		case path == held["ed25519"]+"/secret": // which its server sends, and the old schema does not allow
			_, _ = w.Write([]byte(`{"key":"whpk_bWFya2VyLW9mLXRoZS1zZWNyZXQtMDAxbWFya2VyLW8="}`))
		case strings.HasSuffix(path, "/operational-webhook/endpoint"):
			w.WriteHeader(http.StatusForbidden)
		default:
			return false
		}
		return true
	})
	for _, endpoint := range m.lists[app+"/endpoint"] { // as the hosted service has these routes
		for _, extra := range []string{"/transformation", "/oauth-config", "/mtls-config", "/ca"} {
			m.set(app+"/endpoint/"+endpoint+extra, nil)
		}
	}
	m.set(app+"/destination", record{"data": []record{{"type": "fifoEndpoint"}}, "done": true})
	flagged := m.addEventType(m.newID("flagged"), record{"featureFlag": "beta", "schemas": record{"9": record{}, "10": record{"type": "objekt"}}})
	misnamed := m.addEventType(m.newID("a")+"..b", nil)

	for _, report := range []gjson.Result{m.run(1, "--dry-run"), m.run(1), m.run(1)} {
		for reason, endpoint := range held {
			assert.Regexp(t, `^held: .*`+reason, findingsOf(report, endpoint))
		}
		assert.Empty(t, findingsOf(report, plain))
		assert.Regexp(t, `^left_out: url`, findingsOf(report, refused))
		assert.Regexp(t, `^left_out: .*destinations`, findingsOf(report, app))
		assert.Regexp(t, `^left_out: name`, findingsOf(report, misnamed))
		assert.Regexp(t, `(?s)feature flag.*left out: schema.*version 10`, findingsOf(report, flagged))
		assert.Contains(t, report.Raw, "403 when asked about operational webhooks")
	}
	for _, endpoint := range held {
		assert.Equal(t, "paused", m.here(endpoint).Read().Str("status"))
	}
	assert.Equal(t, "active", m.here(plain).Read().Str("status"))

	completed := held["header Authorization"]
	m.here(completed).Update(record{"headers": record{"Authorization": "Bearer marker"}, "status": "active"})
	m.set(completed+"/headers", record{"headers": record{"X-New": "marker"}})
	assert.Empty(t, findingsOf(m.run(1), completed))
	assert.JSONEq(t, `["active",["Authorization","X-New"]]`, m.here(completed).Read().Get("[status,headers.@keys]").Raw)
	m.set(completed+"/transformation", record{"enabled": true})
	table := m.importing(m.dialect.Server).Run(t).Output()
	assert.Regexp(t, `held +`+idIn(app)+` +`+idIn(completed)+` +ep_\w+ +it has a transformation`, table)
	assert.Equal(t, "paused", m.here(completed).Read().Str("status"))
}

func TestASecondImportBringsSvixsChangesAndKeepsHooklines(t *testing.T) {
	m := newMove(t)
	app, renamedHere, goneApp := m.addApp(record{"metadata": record{"old": "1"}, "rateLimit": 5}), m.addApp(nil), m.addApp(record{"uid": m.newID("u")})
	changed := m.addEndpoint(app, record{"uid": "a", "metadata": record{"old": "1"}, "channels": []string{"eu"}, "filterTypes": []string{"a"}})
	m.set(changed+"/headers", record{"headers": record{"X-Old": "marker", "X-Stays": "marker"}})
	both, broken := m.addEndpoint(app, nil), m.addEndpoint(app, nil)
	goneThere, goneHere := m.addEndpoint(app, record{"uid": "reused"}), m.addEndpoint(app, nil)
	eventType := m.addEventType(m.newID("t"), nil)
	m.run(0)

	own := m.tenant(app).Endpoint(blackbox.NewReceiver(t))
	m.here(changed).Update(record{"name": "Ours", "timeout": "3s"})
	m.here(both).Update(record{"name": "Ours", "status": "paused"})
	m.here(goneHere).Delete("").Expect(http.StatusNoContent)
	m.tenant(app).Patch("", record{"notices": true}).Expect(http.StatusOK)
	m.tenant(renamedHere).Patch("", record{"name": "Ours"}).Expect(http.StatusOK)

	const rotated = "whsec_bWFya2VyLW9mLXRoZS1zZWNyZXQtMDAy"
	m.set(app, record{"name": "New", "metadata": record{"new": "2"}, "rateLimit": nil})
	m.set(changed, record{"url": "http://127.0.0.1:2/", "uid": nil, "metadata": record{"new": "2"}, "channels": nil, "filterTypes": nil, "disabled": true})
	m.set(changed+"/headers", record{"headers": record{"X-Stays": "marker"}})
	m.set(changed+"/secret", record{"key": rotated})
	m.set(both, record{"description": "Theirs"})
	m.set(broken, record{"url": "ftp://127.0.0.1/"})
	m.set(eventType, record{"description": "New."})
	m.remove(goneThere)
	added := m.addEndpoint(app, record{"uid": "reused"})
	successor := m.addApp(record{"uid": m.records[goneApp]["uid"]})
	m.remove(goneApp)

	for _, report := range []gjson.Result{m.run(1, "--dry-run"), m.run(1)} {
		assert.Equal(t, "[0,1,0,1,1][1,2,1,0,2][0,1,0,0,0]", countsOf(report, "applications")+countsOf(report, "endpoints")+countsOf(report, "event_types"))
		for path, finding := range map[string]string{
			changed: "noted: .*rotated", both: "noted: name is now as at Svix", broken: "held: .*refused: url", goneThere: "noted: .*deleted at Svix",
			goneHere: "noted: .*deleted in Hookline", renamedHere: "noted: .*changed in Hookline", goneApp: "noted: .*no such application",
			successor: "left_out: the tenant " + idIn(goneApp),
		} {
			assert.Regexp(t, "^"+finding+".*\n$", findingsOf(report, path))
		}
	}
	assert.JSONEq(t, `["New",{"new":"2"},null,true]`, m.tenant(app).Get("").Get("[name,metadata,limits.rate_limit,notices]").Raw)
	assert.Equal(t, "Ours", m.tenant(renamedHere).Get("").Str("name"))
	now := m.here(changed).Read()
	assert.JSONEq(t, `["http://127.0.0.1:2/",null,{"new":"2"},0,["*"],"disabled",["X-Stays"],"Ours","3s"]`,
		now.Get("[url,external_id,metadata,channels.#,event_types,status,headers.@keys,name,timeout]").Raw)
	assert.Equal(t, rotated, m.here(changed).Get("/secret").Str("secret"))
	assert.True(t, now.Get("overlap_until").Exists())
	assert.Equal(t, `["Theirs","paused"]`, m.here(both).Read().Get("[name,status]").Raw)
	assert.Equal(t, "paused", m.here(broken).Read().Str("status"))
	assert.Equal(t, "reused", m.here(added).Read().Str("external_id"))
	own.Read()
	assert.Equal(t, 5, m.tenant(app).Get("").Int("endpoints"))

	m.set(broken, record{"url": "http://127.0.0.1:3/"})
	m.tenant(goneApp).Delete("").Expect(http.StatusNoContent)
	assert.Equal(t, "[0,0,0,1,0]", countsOf(m.run(0, "--tenant", idIn(app)), "applications"))
	assert.Equal(t, `["http://127.0.0.1:3/","active"]`, m.here(broken).Read().Get("[url,status]").Raw)
	m.tenant(app).Delete("").Expect(http.StatusNoContent)
	afresh := m.run(0)
	assert.Equal(t, "[2,0,0,1,0][5,0,0,0,0]", countsOf(afresh, "applications")+countsOf(afresh, "endpoints"))
}

func TestAnImportWaitsOut429AndGoesOnAfterAnInterruption(t *testing.T) {
	m := newMove(t)
	app := m.addApp(nil)
	m.addEndpoint(app, nil)
	stuck := m.addEndpoint(m.addApp(nil), nil)
	m.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == stuck+"/secret" {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return r.URL.Path == stuck+"/secret"
	})
	process := m.importing(m.dialect.Server).Start(t)
	process.WaitOutput("Svix limits the rate")
	blackbox.WaitEqual(t, 1, "the other application's endpoint", func() int { return int(m.tenant(app).Get("").Get("endpoints").Int()) })
	process.Signal(os.Interrupt)
	assert.Equal(t, 1, process.ExitCode())
	assert.Regexp(t, `(?s)Applications +2 .*interrupted`, process.Output())

	// Each side turns down its second request, and Svix fails at its fourth.
	var toSvix, toHookline atomic.Int64
	m.interceptWith(func(w http.ResponseWriter, _ *http.Request) bool {
		status, refused := map[int64]int{2: http.StatusTooManyRequests, 4: http.StatusBadGateway}[toSvix.Add(1)]
		if refused {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(status)
		}
		return refused
	})
	target, err := url.Parse(m.dialect.Server.URL())
	require.NoError(t, err)
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && toHookline.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer busy.Close()
	started := time.Now()
	assert.Equal(t, "[1,0,0,1,0]", countsOf(m.run(0, "--url", busy.URL), "endpoints"))
	assert.Greater(t, time.Since(started), time.Second)
	assert.EqualValues(t, 2, toHookline.Load())
}

// In a failover, a change can be stored and its reply lost.
func TestAnImportWhoseRepliesAreLostMakesNothingTwice(t *testing.T) {
	m := newMove(t)
	app := m.addApp(record{"uid": m.newID("u")})
	edited, removed := m.addEndpoint(app, nil), m.addEndpoint(app, nil)
	m.addEventType(m.newID("paid"), nil)

	target, err := url.Parse(m.dialect.Server.URL())
	require.NoError(t, err)
	var lost atomic.Int64
	var seen sync.Map
	forgetful := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if _, again := seen.LoadOrStore(r.Method+r.URL.Path+string(body), true); !again && r.Method != http.MethodGet {
			lost.Add(1)
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer forgetful.Close()
	importWhole := func(endpoints string) {
		t.Helper()
		for runs := int64(0); m.importing(m.dialect.Server, "--url", forgetful.URL).Run(t).ExitCode() != 0; runs++ {
			require.Less(t, runs, lost.Load(), "a run failed that lost no reply")
		}
		report := m.run(0)
		assert.Equal(t, "[0,0,0,1,0][0,0,0,2,0][0,0,0,1,0]", countsOf(report, "applications")+countsOf(report, "endpoints")+countsOf(report, "event_types"))
		assert.Empty(t, findingsOf(report, app)+findingsOf(report, edited))
		assert.JSONEq(t, endpoints, m.tenant(app).Get("/endpoints?order=asc").Get("data.#.former_id").Raw)
	}
	importWhole(`["` + idIn(edited) + `","` + idIn(removed) + `"]`)

	m.remove(removed)
	added := m.addEndpoint(app, nil)
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("n", 24)))
	m.set(edited, record{"url": "http://127.0.0.1:3/"})
	m.set(edited+"/secret", record{"key": secret})
	importWhole(`["` + idIn(edited) + `","` + idIn(added) + `"]`)
	assert.Equal(t, "http://127.0.0.1:3/", m.here(edited).Read().Str("url"))
	assert.Equal(t, secret, m.dialect.Get(inDialect(edited)+"/secret").Str("key"))
}

func TestAnImportThatCannotBeginSaysWhyAndKeepsItsToken(t *testing.T) {
	m := newMove(t)
	refused := func(cause string, env blackbox.Env, flags ...string) {
		command := m.importing(m.dialect.Server, flags...)
		command.Env = command.Env.With(env)
		process := command.Run(t)
		assert.Equal(t, 1, process.ExitCode())
		assert.Contains(t, process.Stderr(), cause)
		assert.Empty(t, process.Stdout())
		assert.NotContains(t, process.Stderr(), "marker")
	}
	refused("SVIX_AUTH_TOKEN is not set", blackbox.Env{"SVIX_AUTH_TOKEN": ""})
	refused("check the token", blackbox.Env{"SVIX_AUTH_TOKEN": "marker-wrong"})
	refused("the token alone", blackbox.Env{"SVIX_AUTH_TOKEN": "marker\nmarker"})
	refused("without a password", nil, "--from", "http://a:marker@127.0.0.1:1")
	refused("that of its API", nil, "--from", m.URL+"/dashboard")
	refused("no application", nil, "--tenant", "nobody")
	for cause, answer := range map[string]http.HandlerFunc{
		"follows no redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"not one of Svix's":   func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>marker")) },
		"neither ends":        func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"iterator":"same"}`)) },
	} {
		m.interceptWith(func(w http.ResponseWriter, r *http.Request) bool {
			assert.Equal(t, apps, r.URL.Path)
			answer(w, r)
			return true
		})
		refused(cause, nil)
	}
}

var applications = flag.Int("import.applications", 0, "time an import of so many applications")

func TestALargeImport(t *testing.T) {
	if *applications == 0 {
		t.Skip("it needs -import.applications")
	}
	a, server := newAccount(t), sharedServer(t)
	a.pageLength = 250
	for range *applications {
		app := a.addApp(record{"uid": a.newID("u")})
		a.addEndpoint(app, nil)
		a.addEndpoint(app, nil)
	}
	for _, count := range []string{"created", "unchanged"} {
		started := time.Now()
		process := a.importing(server, "--json").Start(t)
		require.Eventually(t, process.Exited, 5*time.Minute, 50*time.Millisecond)
		t.Logf("%d applications with two endpoints each: %s in %s", *applications, count, time.Since(started))
		assert.EqualValues(t, 2**applications, gjson.Get(process.Stdout(), "endpoints."+count).Int(), process.Stderr())
	}
}
