package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const markup = `<script>alert(1)</script>`

// The catalogue and the defaults are a whole server's, so these tests share one of their own.
func TestWithACatalogue(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_ENDPOINT_DEFAULTS": `{"event_types":["invoice.*"],"rate_limit":5,"timeout":"7s","locked":["timeout","url"]}`})
	for name, description := range map[string]string{"invoice.paid": "Money came in.", "invoice.voided": markup, "order.placed": "A basket was bought.", "internal.audit": ""} {
		server.Admin(t).Do(http.MethodPut, "/v1/event-types/"+name, J{
			"description": description, "example": J{"total": 17},
			"schema": J{"required": []string{"total"}, "properties": J{"total": J{"type": "integer", "description": markup}}},
		}).Expect(http.StatusCreated)
	}
	server.Admin(t).Do(http.MethodPut, "/v1/event-types/invoice.bare", J{}).Expect(http.StatusCreated)
	c := catalogued{server}
	t.Run("a customer adds an endpoint", c.testAddingAnEndpoint)
	t.Run("a customer reads it", c.testReadingTheCatalogue)
	t.Run("staff edit it", c.testEditingTheCatalogue)
	t.Run("the picker searches", c.testSearchingThePicker)
}

type catalogued struct{ server *blackbox.Server }

// limitedTenant returns a tenant that may not get internal.audit, and a manage token of it.
func limitedTenant(t *testing.T, server *blackbox.Server) (blackbox.Tenant, string) {
	t.Helper()
	tenant := server.Tenant(t)
	tenant.Do(http.MethodPut, "", J{"limits": J{"endpoints": 2, "rate_limit": 20, "event_types": []string{"invoice.*", "order.*"}}}).Expect(http.StatusCreated)
	return tenant, newToken(tenant, "manage").Str("token")
}

func (c catalogued) testAddingAnEndpoint(t *testing.T) {
	tenant, token := limitedTenant(t, c.server)
	v, create, receiver := signedIn(t, c.server, token), tenantPage(tenant)+"/endpoints/new", blackbox.NewReceiver(t).SkipVerifying()
	blank := v.get(create).expect(http.StatusOK)
	assert.Contains(t, blank.textAt("about-event_types"), "With nothing chosen, it gets invoice.*.")
	assert.Equal(t, "This account's limit is 20.", blank.textAt("about-rate_limit"))
	assert.Contains(t, blank.textAt("endpoint-limit"), "0 of its 2")
	assert.NotContains(t, blank.source, "internal.audit")
	assert.Regexp(t, `name="timeout"[^>]* disabled[^>]*value="7s"`, blank.source)
	form := blank.form(create)
	assert.Equal(t, "5", form.Get("rate_limit"))

	form.Set("url", receiver.URL)
	untouched := v.post(create, form).expect(http.StatusOK)
	assert.Equal(t, "invoice.paid invoice.voided A plain ping", untouched.textAt("field-type"))
	assert.JSONEq(t, `[["invoice.*"],5,"7s"]`, tenant.List("/endpoints")[0].Get("[event_types,rate_limit,timeout]").Raw)

	form["pick"] = []string{"order.placed"}
	form.Set("event_types", "invoice.piad")
	form.Set("rate_limit", "21")
	refused := v.post(create, form).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.textAt("about-rate_limit"), "20")
	assert.Contains(t, refused.source, `id="advanced" open`)
	assert.Equal(t, form, refused.form(create), "nothing typed or ticked is lost")

	form.Set("rate_limit", "20")
	created := v.post(create, form).expect(http.StatusOK)
	assert.Contains(t, created.textAt("caveat"), `the nearest is "invoice.paid"`)
	assert.Contains(t, created.textAt("verify"), "standardwebhooks")
	assert.Contains(t, v.post(created.url.Path, created.form(created.url.Path)).textAt("test-result"), "The test arrived")
	sent := receiver.WaitRequests(1)[0]
	require.NoError(t, sent.Verify(created.textAt("secret")))
	assert.JSONEq(t, `["order.placed",{"total":17}]`, sent.Get("[type,data]").Raw)
	assert.Contains(t, v.get(create).text(), "limit of endpoints is reached")

	endpoint := tenant.EndpointWithID(tenant.List("/endpoints")[1].Get("id").Str)
	before := endpoint.Update(J{"event_types": []string{"order.placed", "invoice.*", "order.old"}}).Str("updated_at")
	settings := endpointPage(tenant, endpoint) + "/settings"
	form = v.get(settings).form(settings)
	v.post(settings, form).expect(http.StatusOK)
	assert.Equal(t, before, endpoint.Read().Str("updated_at"), "the order of the boxes is no change")
	form["pick"] = []string{"invoice.paid"}
	v.post(settings, form).expect(http.StatusOK)
	assert.JSONEq(t, `["order.old","invoice.paid"]`, endpoint.Read().Get("event_types").Raw)
}

func (c catalogued) testReadingTheCatalogue(t *testing.T) {
	tenant, token := limitedTenant(t, c.server)
	v, list := signedIn(t, c.server, token), tenantPage(tenant)+"/event-types"
	pages := v.crawl(list)
	for path, page := range pages {
		assert.NotContains(t, page.text(), "Hookline", path)
		assert.NotContains(t, page.source, markup, path)
		assert.NotContains(t, page.source, "internal.audit", path)
	}
	assert.Contains(t, pages[list+"/invoice.paid"].textAt("fields"), "total integer Required "+markup)
	assert.Contains(t, pages[list+"/invoice.paid"].textAt("example"), `"data": { "total": 17 }`)
	assert.Equal(t, "Search Search order order.placed A basket was bought.", v.get(list+"?q=BASKET+order").textAt("catalogue"))
	v.get(list + "/internal.audit").expect(http.StatusNotFound)
	v.get("/ui/event-types/invoice.paid/edit").expect(http.StatusForbidden)
	v.post("/ui/event-types/invoice.paid/edit", nil).expect(http.StatusForbidden)
}

func (c catalogued) testEditingTheCatalogue(t *testing.T) {
	const create, edit = "/ui/new-event-type", "/ui/event-types/new/edit"
	c.server.Tenant(t).Publish("new", `{}`)
	v := signedIn(t, c.server, adminKey(c.server))
	assert.Contains(t, v.get("/ui/event-types").textAt("missing"), "new 1 Describe")
	for _, fault := range []struct{ field, text, complaint string }{
		{"name", "invoice.paid", "already"}, {"name", "no good", "segments"}, {"schema", "{\n'a': 1}", "line 2"}, {"example", "[]", "does not fit"},
	} {
		form := url.Values{"name": {"new"}, "schema": {`{"type": "object"}`}}
		form.Set(fault.field, fault.text)
		assert.Contains(t, v.post(create, form).expect(http.StatusUnprocessableEntity).textAt("about-"+fault.field), fault.complaint)
	}
	v.post(create, url.Values{"name": {"new"}, "example": {`{"b": 1.10, "a": 2}`}}).expect(http.StatusOK)
	assert.Empty(t, v.get("/ui/event-types").textAt("missing"))

	form := v.get(edit).form(edit)
	form.Set("deprecated", "true")
	assert.Contains(t, v.post(edit, form).expect(http.StatusOK).text(), "new Deprecated")
	assert.Equal(t, `{"b":1.10,"a":2}`, c.server.Admin(t).Get("/v1/event-types/new").Get("example").Raw)
	assert.Contains(t, v.post(edit, form).expect(http.StatusUnprocessableEntity).text(), "someone else has changed this")
	v.post("/ui/event-types/new/delete", nil).expect(http.StatusOK)
	v.get(edit).expect(http.StatusNotFound)
}

func (c catalogued) testSearchingThePicker(t *testing.T) {
	_, _, b := setUpBrowser(t)
	b.base = c.server.URL()
	tenant, token := limitedTenant(t, c.server)
	b.signIn(token)
	b.open(tenantPage(tenant) + "/endpoints/new")
	b.click(`[value="*"]`)
	b.click(`[value="order.placed"]`) // in place of all
	b.evaluate(`Object.assign(document.querySelector(".finder input"), {value: "MONEY"}).dispatchEvent(new Event("input"))`)
	assert.Equal(t, "1 found, 1 chosen invoice 3 types invoice.paid Money came in.", b.text(".tree"))
	b.click(`[value="invoice.paid"]`)
	b.fill("url", blackbox.NewReceiver(t).SkipVerifying().URL)
	b.follow("#save")
	assert.JSONEq(t, `["invoice.paid","order.placed"]`, tenant.List("/endpoints")[0].Get("event_types").Raw)
	b.click("#test")
	b.waitText("#test-result", "The test arrived")
}
