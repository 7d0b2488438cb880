package svix

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// makeApp creates an application whose uid is the test's name, and returns its path.
func (d *dialect) makeApp(t *testing.T) string {
	t.Helper()
	return "/app/" + d.Post("/app", blackbox.J{"name": "Acme", "uid": t.Name()}).Expect(201).Str("uid")
}

// refusedAt checks that a reply is a 422 about a field, such as "body.uid".
func refusedAt(t *testing.T, where string, reply *blackbox.Reply) {
	t.Helper()
	var steps []string
	for _, step := range reply.Expect(422).Get("detail.0.loc").Array() {
		steps = append(steps, step.String())
	}
	assert.Equal(t, where, strings.Join(steps, "."), "%s", reply.Body)
}

func TestAnApplicationIsATenantWithAUIDThatCanChange(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	made := d.Post("/app/", `{"name":"Acme","uid":"first-uid","rateLimit":5,"metadata":{"plan":"gold"},"later":null}`).Expect(201)
	id := made.Str("id")
	assert.Regexp(t, `^app_[a-z0-9]{26}$`, id)
	assert.Equal(t, 5, made.Int("throttleRate"))
	assert.Equal(t, "conflict", d.Post("/app", `{"name":"b","uid":"first-uid"}`).Expect(409).Str("code"))
	assert.Equal(t, made.Body, d.Post("/app?get_if_exists=true", `{"name":"b","uid":"first-uid"}`).Expect(200).Body)

	own := d.Server.TenantNamed(t, id)
	assert.Equal(t, id, d.Server.Admin(t).Get("/v1/tenants?q=FIRST-uid").Expect(200).Str("data.0.name"))
	own.Patch("", `{"notices":true,"limits":{"endpoints":3,"rate_limit":0.5},"metadata":{"seats":7}}`).Expect(200)
	renamed := d.Patch("/app/first-uid", `{"uid":"second-uid"}`).Expect(200)
	assert.JSONEq(t, `{"plan":"gold","seats":"7"}`, renamed.Get("metadata").Raw)
	assert.Equal(t, "not_found", d.Get("/app/first-uid").Expect(404).Str("code"))
	assert.NotEqual(t, id, d.Post("/app", `{"name":"b","uid":"first-uid"}`).Expect(201).Str("id"))

	d.Do(http.MethodPut, "/app/"+id, `{"name":"Acme 2","uid":"second-uid","rateLimit":1,"metadata":{"seats":"7"}}`).Expect(200)
	assert.JSONEq(t, `["Acme 2",true,3,0.5,{"seats":7}]`, own.Get("").Get("[name,notices,limits.endpoints,limits.rate_limit,metadata]").Raw,
		"what is sent back as it was shown stays, and so does what Svix has no field for")
	bare := d.Do(http.MethodPut, "/app/second-uid", `{"name":"Acme 3"}`).Expect(200)
	assert.JSONEq(t, `[{}]`, bare.Get("[uid,rateLimit,metadata]").Raw)

	d.Delete("/app/" + id).Expect(204)
	d.Get("/app/" + id).Expect(404)
	d.Post("/app/"+id+"/endpoint", `{"url":"https://receiver.invalid"}`).Expect(404)
	d.Patch("/app/"+id, `{"name":"a"}`).Expect(404)
}

func TestAUIDNeverLeadsToAnotherTenant(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	d.Server.TenantNamed(t, "made-elsewhere").Publish("a", "1")
	d.Post("/app", `{"name":"a","uid":"made-elsewhere"}`).Expect(409)
	assert.Equal(t, "made-elsewhere", d.Post("/app?get_if_exists=true", `{"name":"a","uid":"made-elsewhere"}`).Expect(200).Str("id"))

	id := d.Post("/app", `{"name":"a","uid":"used-later"}`).Expect(201).Str("id")
	d.Server.TenantNamed(t, "used-later").Post("/messages", `{"type":"a","data":1}`).Expect(409)
	assert.Equal(t, id, d.Get("/app/used-later").Expect(200).Str("id"))
	d.Patch("/app/used-later", `{"name":"b"}`).Expect(200)
}

func TestRacingRequestsMakeOneRecord(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app := d.makeApp(t)
	for _, r := range []struct{ method, path, body, key string }{
		{http.MethodPost, "/app?get_if_exists=true", `{"name":"a","uid":"raced-1"}`, ""},
		{http.MethodPut, "/app/raced-2", `{"name":"a","uid":"raced-2"}`, ""},
		{http.MethodPost, "/app", `{"name":"a"}`, "key-1"},
		{http.MethodPost, "/app", `{"name":"a","uid":"raced-3"}`, "key-2"},
		{http.MethodPost, app + "/endpoint", `{"url":"https://receiver.invalid"}`, "key-3"},
		{http.MethodPut, app + "/endpoint/raced", `{"url":"https://receiver.invalid","uid":"raced"}`, ""},
	} {
		replies := make([]*blackbox.Reply, 6)
		var racers sync.WaitGroup
		for i := range replies {
			racers.Go(func() { replies[i], _ = d.WithHeader("idempotency-key", r.key).Try(r.method, r.path, r.body) })
		}
		racers.Wait()
		for _, reply := range replies {
			require.NotNil(t, reply)
			assert.NotEmpty(t, reply.Str("id"), "%v: %s", r, reply.Body)
			assert.Equal(t, replies[0].Str("id"), reply.Str("id"), r)
		}
	}
	d.WithHeader("idempotency-key", "key-1").Post("/app", `{"name":"b"}`).Expect(409)
}

func TestListsArePagedInBothDirections(t *testing.T) {
	t.Parallel()
	d := dialectOf(t, blackbox.Start(t, blackbox.Env{"HOOKLINE_SVIX_API": "true"}))
	assert.JSONEq(t, `{"data":[],"iterator":null,"done":true}`, string(d.Get("/app").Expect(200).Body))
	for i := range 5 {
		d.Post("/app", fmt.Sprintf(`{"name":"%d","uid":"u%[1]d"}`, i)).Expect(201)
		d.Post("/app/u0/endpoint", fmt.Sprintf(`{"description":"%d","url":"https://receiver.invalid"}`, i)).Expect(201)
		d.Post("/event-type", fmt.Sprintf(`{"description":"%d","name":"-t%[1]d"}`, i)).Expect(201)
	}
	for _, list := range []struct{ path, field, want string }{
		{"/app?", "name", "01234"}, {"/app?order=descending", "name", "43210"},
		{"/app/u0/endpoint?", "description", "43210"}, {"/app/u0/endpoint?order=ascending", "description", "01234"},
		{"/event-type?", "description", "01234"},
	} {
		read := func(iterator, want string, done bool) *blackbox.Reply {
			page, got := d.Get(list.path+"&limit=2&iterator="+iterator).Expect(200), ""
			for _, item := range page.Get("data.#." + list.field).Array() {
				got += item.String()
			}
			assert.Equal(t, want, got, list.path)
			assert.Equal(t, done, page.Get("done").Bool(), "%s: %s", list.path, want)
			return page
		}
		page := read("", list.want[:2], false)
		page = read(page.Str("iterator"), list.want[2:4], false)
		page = read(page.Str("iterator"), list.want[4:], true)
		page = read(page.Str("prevIterator"), list.want[2:4], false)
		read(page.Str("iterator"), list.want[4:], true)
		read(page.Str("prevIterator"), list.want[:2], true)
		refusedAt(t, "query.iterator", d.Get(list.path+"&iterator=app_1srOrx2ZWZBpBUvZwXKQmoEYga2"))
		refusedAt(t, "query.limit", d.Get(list.path+"&limit=251"))
	}
}

func TestRefusalsNameTheFieldAsSvixDoes(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app, target := d.makeApp(t), `{"url":"https://receiver.invalid",`
	for _, r := range []struct{ path, body, where string }{
		{"/app", ``, "body.name"},
		{"/app", `{"name":`, "body"},
		{"/app", `{"name":7}`, "body.name"},
		{"/app", `{"name":"a\u0000"}`, "body.name"},
		{"/app", `{"name":"a","uid":"app_1"}`, "body.uid"},
		{"/app", `{"name":"a","uid":"a/b"}`, "body.uid"},
		{"/app", `{"name":"a","uid":"` + strings.Repeat("a", 300) + `"}`, "body.uid"},
		{"/app", `{"name":"a","throttleRate":0}`, "body.rateLimit"},
		{"/app", `{"name":"a","metadata":{"n":1}}`, "body.metadata.n"},
		{"/app", `{"name":"a","region":"eu"}`, "body.region"},
		{"/app?get_if_exists=perhaps", `{"name":"a"}`, "query.get_if_exists"},
		{"/app?dry_run=true", `{"name":"a"}`, "query.dry_run"},
		{app + "/endpoint", `{}`, "body.url"},
		{app + "/endpoint", target + `"filterTypes":[]}`, "body.filterTypes"},
		{app + "/endpoint", target + `"eventTypes":["a","b c"]}`, "body.filterTypes.1"},
		{app + "/endpoint", target + `"channels":[]}`, "body.channels"},
		{app + "/endpoint", target + `"description":"a\nb"}`, "body.description"},
		{app + "/endpoint", target + `"secret":"long enough, but not base64"}`, "body.secret"},
		{app + "/endpoint", target + `"headers":{"svix-id":"a"}}`, "body.headers.svix-id"},
		{"/event-type", `{"description":"a"}`, "body.name"},
		{"/event-type", `{"name":"refused","featureFlag":"beta"}`, "body.featureFlag"},
		{"/event-type", `{"name":"refused","schemas":{"1":{},"2":{}}}`, "body.schemas"},
		{"/event-type", `{"name":"refused","schemas":{"1":{"type":7}}}`, "body.schemas"},
		{"/auth/app-portal-access/" + t.Name(), `{"capabilities":["ViewBase","CreateAttempts"]}`, "body.capabilities"},
		{"/auth/app-portal-access/" + t.Name(), `{"expiry":1}`, "body.expiry"},
		{"/auth/app-portal-access/nobody", `{"application":{"name":"a","uid":"somebody"}}`, "body.application.uid"},
		{"/auth/app-portal-access/nobody", `{"application":{"uid":"nobody"}}`, "body.application.name"},
	} {
		refusedAt(t, r.where, d.Post(r.path, r.body))
	}
	assert.Equal(t, "payload_too_large", d.Post("/app", `{"name":"`+strings.Repeat("a", 300<<10)+`"}`).Expect(413).Str("code"))
	assert.Equal(t, "authentication_failed", d.WithToken("wrong").Get("/app").Expect(401).Str("code"))
	assert.Contains(t, d.Post("/event-type/schema/generate-example", `{}`).Expect(404).Str("detail"), "does not offer")
	d.Get("/app/%00").Expect(404)
	d.Get(app + "/endpoint/%00").Expect(404)
}

func TestPortalAccess(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	const access = "/auth/app-portal-access/portal-app"
	d.Post(access, `{}`).Expect(404)
	granted := d.WithHeader("idempotency-key", "a").Post(access, `{"application":{"name":"a","uid":"portal-app"},"featureFlags":["beta"]}`).Expect(200)
	assert.Contains(t, granted.Str("url"), "/portal?token=hlp_")
	customer, reader := d.WithToken(granted.Str("token")), d.WithToken(d.Post(access, `{"readOnly":true}`).Expect(200).Str("token"))
	customer.Post("/app/portal-app/endpoint", `{"url":"https://receiver.invalid"}`).Expect(201)
	reader.Post("/app/portal-app/endpoint", `{"url":"https://receiver.invalid"}`).Expect(403)
	customer.Post("/auth/logout", nil).Expect(204)
	customer.Get("/app/portal-app").Expect(401)
	reader.Get("/app/portal-app").Expect(200)

	for _, path := range []string{"/health", "/health/ping"} {
		d.WithToken("").Get(path).Expect(204)
		d.WithToken("").Do(http.MethodHead, path, nil).Expect(204)
	}
}
