package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestSavingSendsOnlyWhatWasEdited(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver, J{
		"headers": J{"X-Kept": "kept", "X-Dropped": "dropped", "X-Replaced": "old"}, "metadata": J{"team": "billing", "old": true},
		"legacy_signature": J{"header": "X-Signature", "prefix": "sha256="}, "rate_limit": 50, "ordering": "best_effort",
	})
	v, settings := signedIn(t, server, newToken(tenant, "manage").Str("token")), endpointPage(tenant, endpoint)+"/settings"

	before := endpoint.Read()
	form := v.get(settings).form(settings)
	v.post(settings, form).expect(http.StatusOK)
	assert.JSONEq(t, string(before.Body), strings.Replace(string(endpoint.Read().Body), endpoint.Read().Str("updated_at"), before.Str("updated_at"), 1))

	endpoint.Update(J{"name": "Renamed meanwhile"})
	for name, text := range map[string]string{
		"headers": "\r\n X-Added : a: b ", "header:X-Dropped": "remove", "header:X-Replaced": "replace", "header-value:X-Replaced": "new",
		"header-value:X-Kept": "typed, and then kept after all",
		"metadata":            `{"team": "growth", "id": 12345678901234567890}`, "ordering": "key", "rate_limit": "",
		"legacy_signature.header": "", "retry.schedule": "5 s,1m  2h,", "event_types": "order.*  invoice.paid,", "timeout": " 10 s",
	} {
		form.Set(name, text)
	}
	assert.Contains(t, v.post(settings, form).expect(http.StatusOK).text(), "were saved")
	after := endpoint.Read()
	for path, want := range map[string]string{
		"name": `"Renamed meanwhile"`, "metadata.team": `"growth"`, "metadata.old": "", "metadata.id": "12345678901234567890", "max_in_flight": "1",
		"rate_limit": "null", "legacy_signature": "", "retry.schedule": `["5s","1m","2h"]`, "event_types": `["order.*","invoice.paid"]`, "timeout": `"10s"`,
	} {
		assert.Equal(t, want, after.Get(path).Raw, path)
	}
	tenant.Publish("order.paid", `{}`)
	sent := receiver.WaitRequests(1)[0].Header
	assert.Equal(t, []string{"kept", "", "new", "a: b"}, []string{sent.Get("X-Kept"), sent.Get("X-Dropped"), sent.Get("X-Replaced"), sent.Get("X-Added")})
}

func TestAFaultIsShownBesideItsFieldAndNothingTypedIsLost(t *testing.T) {
	server, tenant := setUp(t)
	address := blackbox.NewReceiver(t).URL
	tenant.Post("/endpoints", J{"url": address, "external_id": "taken"}).Expect(http.StatusCreated)
	v, create := signedIn(t, server, adminKey(server)), tenantPage(tenant)+"/endpoints/new"
	for _, fault := range []struct{ field, text, complaint string }{
		{"url", "example.com", `starts with "https://"`},
		{"event_types", "order.paid, no!good", "Item 2"},
		{"filter", "message.data >", ""},
		{"timeout", "1h", "30s"},
		{"retry.schedule", "5s, soon", `"soon" is not a duration`},
		{"retry.schedule", ",", `"none" for a single attempt`},
		{"event_types", " , ", "only commas"},
		{"headers", "X-Fine: 1\nno colon", "line 2"},
		{"headers", "Host: example.com", "Host"},
		{"max_in_flight", "many", "whole number"},
		{"rate_limit", "NaN", "a number"},
		{"rate_limit", "0", "an empty field"},
		{"metadata", "[1]", "JSON object"},
		{"metadata", "{", "JSON object"},
		{"secret", "short", "16"},
		{"external_id", "taken", "Another endpoint"},
	} {
		form := url.Values{"url": {address}, "name": {"Typed"}}
		form.Set(fault.field, fault.text)
		refused := v.post(create, form).expect(http.StatusUnprocessableEntity)
		assert.Contains(t, refused.source, `id="about-`+fault.field+`" role="alert"`, fault)
		assert.Contains(t, refused.textAt("about-"+fault.field), fault.complaint)
		assert.Equal(t, "Typed", refused.form(create).Get("name"))
	}
	v.post(create, url.Values{"metadata": {strings.Repeat("x", 300<<10)}}).expect(http.StatusRequestEntityTooLarge)
	assert.Len(t, tenant.List("/endpoints"), 1)
}

func TestASecretIsShownOnce(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t).SkipVerifying()
	v := signedIn(t, server, adminKey(server))
	created := v.post(tenantPage(tenant)+"/endpoints/new", url.Values{"url": {receiver.URL}}).expect(http.StatusOK)
	first := created.textAt("secret")
	assert.NotContains(t, v.get(created.url.Path).source, first)
	created.url.Path = strings.TrimSuffix(created.url.Path, "/setup")
	assert.Contains(t, v.post(created.url.Path+"/test", nil).textAt("test-result"), "200 OK")
	require.NoError(t, receiver.WaitRequests(1)[0].Verify(first))

	rotated := v.post(created.url.Path+"/rotate", url.Values{"overlap": {"0s"}}).expect(http.StatusOK)
	assert.NotContains(t, v.get(rotated.url.Path).source, "whsec_")
	v.post(created.url.Path+"/test", nil)
	ping := receiver.WaitRequests(2)[1]
	require.NoError(t, ping.Verify(rotated.textAt("secret")))
	require.Error(t, ping.Verify(first))
}

func TestWhatWaitsSaysWhyAndCanBeHurried(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t, broken, blackbox.Status(http.StatusOK))
	endpoint := tenant.Endpoint(receiver, J{"ordering": "strict", "retry": J{"schedule": []string{"10h"}}})
	ids := tenant.PublishAll(blackbox.Numbered("order.paid", 2)...)
	endpoint.WaitDeliveries("retry", "ordering")
	v, base := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)

	deliveries := v.get(base + "/deliveries?status=pending")
	assert.Regexp(t, `an earlier delivery has not finished.*The last attempt failed\. Next attempt at \w+ \d+, \d\d:\d\d:\d\d UTC at the earliest, in 1[01] h \d+ min`, deliveries.textAt("deliveries"))
	assert.Regexp(t, `Needs attention.*Failing.*2 pending`, v.get(tenantPage(tenant)).text())
	assert.Regexp(t, `Waiting to start.*Attempt 1 500 Internal Server Error.*Waiting so far.*Still to wait 1[01] h`,
		v.get(tenantPage(tenant)+"/messages/"+ids[0]).textAt("journeys"))

	paused := v.post(base+"/status", url.Values{"status": {"paused"}, "back": {base + "/deliveries"}})
	assert.Contains(t, paused.textAt("deliveries"), "when the endpoint is resumed")
	v.post(base+"/status", url.Values{"status": {"active"}}).expect(http.StatusOK)

	retried := v.post(base+"/retry", deliveries.form(base+"/retry")).expect(http.StatusOK)
	assert.Equal(t, deliveries.url, retried.url)
	assert.Contains(t, retried.text(), "queued for another attempt")
	endpoint.WaitDeliveries("succeeded", "succeeded")
	assert.Regexp(t, `Attempt 2 succeeded.*Resumed.*Paused.*Attempt 1 failed.*Created`, v.get(base+"/history").text())
	overview := v.get(tenantPage(tenant) + "?range=1h").text()
	assert.Contains(t, overview, "Delivered 2 2 messages accepted Success rate 66.6% 1 attempt failed")
	assert.Contains(t, overview, "No endpoint needs attention")
}

func TestAFailedDeliveryIsRetriedAndAReplayCancelled(t *testing.T) {
	server, tenant := setUp(t)
	endpoint, message := populate(t, tenant, "text")
	endpoint.Update(J{"status": "paused"})
	v, base := signedIn(t, server, newToken(tenant, "manage").Str("token")), endpointPage(tenant, endpoint)

	replay := v.post(base+"/replays", v.get(base+"/replays?select=failed").form(base+"/replays")).expect(http.StatusOK)
	endpoint.WaitDeliveries("failed", "failed", "failed") // the form offers to resume the endpoint too
	endpoint.Update(J{"status": "paused"})
	retry := v.get(tenantPage(tenant) + "/messages/" + message).form(base + "/retry")
	assert.Contains(t, v.post(base+"/retry", retry).text(), "queued for another attempt")
	endpoint.WaitDeliveries("failed", "failed", "failed", "paused")

	latest := base + "/replays/" + endpoint.Get("/replays").Str("data.0.id")
	require.NotEqual(t, replay.url.Path, latest)
	assert.Contains(t, v.post(latest+"/cancel", v.get(latest).form(latest+"/cancel")).textAt("replay"), "Cancelled")
	endpoint.WaitDeliveries("failed", "failed", "failed", "cancelled")

	endpoint.Update(J{"event_types": []string{"invoice.*"}})
	assert.Contains(t, v.post(base+"/retry", retry).text(), "Nothing was queued")
}

func TestAReplayToAllSendsWhatItsPreviewCounted(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t))
	tenant.PublishAll(blackbox.Numbered("a", 2)...)
	endpoint.WaitDeliveries("succeeded", "succeeded")
	v, jobs := signedIn(t, server, newToken(tenant, "manage").Str("token")), tenantPage(tenant)+"/replays"

	assert.Contains(t, v.get(jobs+"?select=all&rate=5").expect(http.StatusUnprocessableEntity).text(), "Let them pass")
	preview := v.get(jobs + "?select=all&background=on&rate=0.001").expect(http.StatusOK)
	assert.Contains(t, preview.textAt("preview"), "At 1 of 1 endpoint.")
	tenant.Publish("a", "3")
	endpoint.WaitDeliveries("succeeded", "succeeded", "succeeded")
	job := v.post(jobs, preview.form(jobs)).expect(http.StatusOK).url.Path
	blackbox.WaitEqual(t, "[1,1]", "the replay", func() string { return endpoint.Get("/replays").Get("data.0.[sent,pending]").Raw })
	assert.Contains(t, v.get(job).textAt("replay"), "50%")
	assert.Contains(t, v.post(job+"/cancel", v.get(job).form(job+"/cancel")).textAt("replay"), "Cancelled")
	endpoint.WaitDeliveries("succeeded", "succeeded", "succeeded", "succeeded", "cancelled")
	v.get("/ui/replays").expect(http.StatusForbidden)
}

func TestAMessageWithManyEndpointsShowsTheTroubledFirst(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t)
	var endpoints []blackbox.Endpoint
	for range 11 {
		endpoints = append(endpoints, tenant.Endpoint(receiver))
	}
	tenant.Endpoint(receiver, J{"name": "Stuck", "status": "paused"})
	link := tenantPage(tenant) + "/messages/" + tenant.Publish("order.paid", `{}`)
	for _, endpoint := range endpoints {
		endpoint.WaitDeliveries("succeeded")
	}
	endpoints[10].Delete("").Expect(http.StatusNoContent)
	v := signedIn(t, server, adminKey(server))

	first, second := v.get(link).textAt("journeys"), v.get(link+"?cursor=10").textAt("journeys")
	assert.Regexp(t, `^Stuck Paused.*Next page$`, first)
	assert.Equal(t, []int{9, 2}, []int{strings.Count(first, "Succeeded"), strings.Count(second, "Succeeded")})
	assert.Regexp(t, `^127\.0\.0\.1:\d+ Deleted`, v.get(link+"?endpoint="+endpoints[10].ID).textAt("journeys"))
}

func TestListsArePagedAndFiltered(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"status": "paused"})
	ids := tenant.PublishAll(blackbox.Numbered("order.paid", 55)...)
	v := signedIn(t, server, adminKey(server))
	tomorrow := time.Now().UTC().Add(24 * time.Hour).Format("2006-01-02T15:04")

	for _, list := range []string{endpointPage(tenant, endpoint) + "/deliveries?status=pending", tenantPage(tenant) + "/messages?type=order.*"} {
		var text, previous string
		for next := list + "&until=" + tomorrow; next != ""; {
			p := v.get(next).expect(http.StatusOK)
			assert.Equal(t, previous, p.related("prev"))
			text, previous, next = text+p.text(), p.url.Path+"?"+p.url.Query().Encode(), p.related("next")
		}
		for _, id := range ids {
			assert.Equal(t, 1, strings.Count(text, id), list)
		}
		assert.Regexp(t, `No \w+ matches`, v.get(list+"&since="+tomorrow).text())
		assert.Contains(t, v.get(list+"&since=yesterday").expect(http.StatusUnprocessableEntity).textAt("about-since"), "a date and a time")
	}
	assert.Contains(t, v.get(endpointPage(tenant, endpoint)+"/deliveries?status=failed").text(), "No delivery matches")
	assert.Contains(t, v.get(tenantPage(tenant)+"/messages?type=a,b").textAt("about-type"), "one type or pattern")
}

func TestAMessageIsFoundByItsIdAndKeepsItsBytes(t *testing.T) {
	server, tenant := setUp(t)
	const (
		data    = `{"z":1,  "z":12345678901234567890, "a":"<b>&\ud800"}`
		traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	)
	traced := blackbox.Tenant{Client: tenant.WithHeader("traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")}
	id := traced.Publish("order.paid", data)
	v := signedIn(t, server, adminKey(server))

	found := v.get("/ui/find?q=" + url.QueryEscape(` "`+strings.ToUpper(id)+`", `)).expect(http.StatusOK)
	assert.Equal(t, tenantPage(tenant)+"/messages/"+id, found.url.Path)
	assert.Contains(t, found.textAt("payload"), `"z": 1, "z": 12345678901234567890, "a": "<b>&\ud800"`)
	assert.Equal(t, traceID, found.textAt("trace-id"))
	assert.Contains(t, found.text(), "No endpoint took this message")
	assert.Equal(t, data, v.get(found.url.Path+"/payload").source) //nolint:testifylint // The bytes matter, not the value.

	assert.Contains(t, v.get("/ui/find?q="+id[:len(id)-1]).expect(http.StatusNotFound).text(), "not a whole id")
	assert.Contains(t, v.get("/ui/find?q=msg_"+strings.Repeat("0", 26)).expect(http.StatusNotFound).text(), "No message has this id")

	tenant.Delete("/messages/" + id + "/payload").Expect(http.StatusNoContent)
	assert.Contains(t, v.get(found.url.Path).text(), "The payload was erased")
	v.get(found.url.Path + "/payload").expect(http.StatusNotFound)
}

func TestAHugeOrDeepPayloadMakesASmallPage(t *testing.T) {
	server, tenant := setUp(t)
	v := signedIn(t, server, adminKey(server))
	for _, data := range []string{`"` + strings.Repeat("é", 400_000) + `"`, strings.Repeat("[", 900) + strings.Repeat("]", 900)} {
		link := tenantPage(tenant) + "/messages/" + tenant.Publish("order.paid", data)
		assert.Less(t, len(v.get(link).expect(http.StatusOK).source), 100<<10)
		assert.Len(t, v.get(link+"/payload").source, len(data))
	}
	assert.Less(t, len(v.get(tenantPage(tenant)+"/messages").expect(http.StatusOK).source), 20<<10)
}

func TestTheAdminMakesAndRevokesAPortalLink(t *testing.T) {
	server, tenant := setUp(t)
	admin, portal := signedIn(t, server, adminKey(server)), tenantPage(tenant)+"/portal"
	link := admin.post(portal, url.Values{"scope": {"manage"}, "expires_in": {"1h"}}).expect(http.StatusOK).textAt("secret")
	customer := newVisitor(t, server)
	assert.Contains(t, customer.get(link).expect(http.StatusOK).text(), "Add an endpoint")

	admin.post(portal+"/"+tenant.List("/tokens")[0].Get("id").String()+"/revoke", nil).expect(http.StatusOK)
	customer.get("/ui").expect(http.StatusUnauthorized)
}
