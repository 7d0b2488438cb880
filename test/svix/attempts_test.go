package svix

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const sinceEver = `{"since":"2020-01-01T00:00:00Z"}`

func TestAttemptsArePagedAndFiltered(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app := newApp(t, d)
	flaky := app.endpoint(blackbox.NewReceiver(t, blackbox.Drop, blackbox.Text(404, "\xff\x00"), blackbox.Text(503, "later"), blackbox.Status(200)), "10ms", "10ms", "10ms")
	first := app.send("a", blackbox.J{"channels": []string{"eu"}})
	flaky.WaitDeliveries("succeeded")
	others := []blackbox.Endpoint{app.endpoint(blackbox.NewReceiver(t)), app.endpoint(blackbox.NewReceiver(t))}
	second := app.send("b", nil)
	flaky.WaitDeliveries("succeeded", "succeeded")
	for _, e := range others {
		e.WaitDeliveries("succeeded")
	}

	atFlaky := "/attempt/endpoint/" + flaky.ID
	app.assertPagesBothWays(t, atFlaky, "responseStatusCode", []string{"200", "200", "503", "404", "0"})
	app.assertPagesBothWays(t, "/attempt/msg/"+first, "responseStatusCode", []string{"200", "503", "404", "0"})
	app.assertPagesBothWays(t, "/msg/"+second+"/endpoint", "id", []string{flaky.ID, others[0].ID, others[1].ID})
	for query, want := range map[string][]string{
		"status=0": {"200", "200"}, "status=2": {"503", "404", "0"}, "status=1": {}, "status_code_class=0": {"0"}, "status_code_class=400": {"404"},
		"event_types=b": {"200"}, "channel=eu&status=0": {"200"}, "before=2020-01-01T00:00:00Z": {}, "after=2100-01-01T00:00:00Z": {},
	} {
		assert.Equal(t, want, app.column(atFlaky+"?"+query, "responseStatusCode"), query)
	}
	responses := app.column(atFlaky+"?status=2", "response")
	assert.Equal(t, []string{"later", "\uFFFD\x00"}, responses[:2])
	assert.NotEmpty(t, responses[2], "why there was none")
	assert.Equal(t, []string{"{}"}, app.column(atFlaky+"?with_content=false&status_code_class=500", "response"))
	assert.Len(t, app.column("/msg/"+second+"/attempt", "id"), 3)
	assert.Equal(t, []string{others[0].ID}, app.column("/attempt/msg/"+second+"?endpoint_id="+others[0].ID, "endpointId"))
	refusedAt(t, "query.status", app.Get(atFlaky+"?status=9"))
	refusedAt(t, "query.status_code_class", app.Get(atFlaky+"?status_code_class=404"))

	attempt := "/attempt/" + app.column(atFlaky+"?status_code_class=500", "id")[0]
	stranger := newApp(t, d)
	ownMessage := "/msg/" + stranger.send("a", nil)
	for _, path := range []string{
		atFlaky, "/attempt/msg/" + first, "/endpoint/" + flaky.ID + "/msg", "/endpoint/" + flaky.ID + "/stats", "/msg/" + first + "/endpoint",
		"/msg/" + first + attempt, ownMessage + attempt, ownMessage + "/attempt/atmpt_1",
	} {
		stranger.Get(path).Expect(http.StatusNotFound)
	}
	stranger.Delete(ownMessage + attempt + "/content").Expect(http.StatusNotFound)
	app.Get("/msg/" + second + attempt).Expect(http.StatusNotFound)

	app.Delete("/msg/" + first + attempt + "/content").Expect(http.StatusNoContent)
	responses[0] = "EXPUNGED"
	assert.Equal(t, responses, app.column(atFlaky+"?status=2", "response"))
	assert.NotContains(t, string(app.Own.Get("/messages/"+first).Body), "later")
	assert.Equal(t, first, d.Server.Admin(t).Get("/v1/audit?tenant="+app.ID+"&action=message.response_erased").Str("data.0.object"))
}

func TestHistoryNamesAnImportedEndpointByItsFormerID(t *testing.T) {
	t.Parallel()
	app := newApp(t, newDialect(t))
	e := app.Own.Endpoint(blackbox.NewReceiver(t), blackbox.J{"former_id": "ep_former"})
	id := app.send("a", nil)
	e.WaitDeliveries("succeeded")
	assert.Equal(t, []string{"ep_former"}, app.column("/attempt/endpoint/ep_former", "endpointId"))
	e.Delete("").Expect(http.StatusNoContent)
	assert.Equal(t, []string{"ep_former"}, app.column("/attempt/msg/"+id, "endpointId"))
	assert.Equal(t, []string{"ep_former"}, app.column("/msg/"+id+"/endpoint", "id"))
}

func TestRecoverySendsWhatFailedAndWhatAwaitsARetry(t *testing.T) {
	t.Parallel()
	app, receiver := newApp(t, newDialect(t)), blackbox.NewReceiver(t, blackbox.Status(200), blackbox.Status(500))
	e := app.endpoint(receiver)
	good := app.send("a", nil)
	e.WaitDeliveries("succeeded")
	failed := app.send("a", nil)
	e.WaitDeliveries("succeeded", "failed")
	e.Update(blackbox.J{"retry": blackbox.J{"schedule": []string{"10h"}}})
	expunged, waiting := app.send("a", nil), app.send("b", blackbox.J{"channels": []string{"eu"}})
	e.WaitDeliveries("succeeded", "failed", "retry", "retry")
	app.Delete("/msg/" + expunged + "/content").Expect(http.StatusNoContent)
	e.WaitDeliveries("succeeded", "failed", "cancelled", "retry")

	at := "/endpoint/" + e.ID
	app.assertPagesBothWays(t, at+"/msg", "statusText", []string{"sending", "fail", "fail", "success"})
	for query, want := range map[string][]string{
		"status=0": {good}, "status=1": {}, "status=2": {expunged, failed}, "status=3": {waiting}, "channel=eu": {waiting}, "event_types=a&status=3": {},
	} {
		assert.Equal(t, want, app.column(at+"/msg?"+query, "id"), query)
	}
	assert.Len(t, app.column(at+"/msg", "nextAttempt"), 1)
	assert.JSONEq(t, `{"success":1,"fail":1,"sending":1,"pending":0,"canceled":0}`, string(app.Get(at+"/stats").Body))
	assert.Zero(t, app.Get(at+"/stats?until=2020-01-01T00:00:00Z").Int("success"))

	receiver.Script()
	refusedAt(t, "body.since", app.Post(at+"/recover", "{}"))
	once := app.WithHeader("idempotency-key", "k")
	task := once.Post(at+"/recover", sinceEver).Expect(http.StatusAccepted).Str("id")
	assert.Equal(t, task, once.Post(at+"/recover", sinceEver).Expect(http.StatusAccepted).Str("id"))
	e.WaitDeliveries("succeeded", "failed", "cancelled", "succeeded", "succeeded")
	assert.Equal(t, []string{failed, waiting, good}, app.column(at+"/msg?status=0", "id"))
	assert.Equal(t, []string{expunged}, app.column(at+"/msg?status=2", "id"))
	assert.Equal(t, []string{"success"}, app.column("/msg/"+failed+"/endpoint", "statusText"))
	assert.Equal(t, []string{"1", "0"}, app.column("/attempt/msg/"+failed, "triggerType"))
}

func TestAResendIsMadeOnceOrRefused(t *testing.T) {
	t.Parallel()
	app, receiver := newApp(t, newDialect(t)), blackbox.NewReceiver(t, blackbox.Status(500), blackbox.Status(200))
	e := app.endpoint(receiver, "10h")
	id := app.send("a", blackbox.J{"eventId": "e"})
	resend := "/msg/e/endpoint/" + e.ID + "/resend"
	e.WaitDeliveries("retry")
	app.Post(resend, nil).Expect(http.StatusAccepted)
	e.WaitDeliveries("succeeded")
	for range 2 {
		app.WithHeader("idempotency-key", "k").Post(resend, nil).Expect(http.StatusAccepted)
		e.WaitDeliveries("succeeded", "succeeded")
	}
	assert.Equal(t, slices.Repeat([]string{id}, 3), receiver.IDs())

	e.Update(blackbox.J{"status": "disabled"})
	app.Post(resend, nil).Expect(http.StatusAccepted)
	assert.Equal(t, []string{"sending"}, app.column("/msg/e/endpoint", "statusText"))
	e.Update(blackbox.J{"status": "active"})
	e.WaitDeliveries("succeeded", "succeeded", "succeeded")

	e.Update(blackbox.J{"event_types": []string{"b"}})
	assert.Equal(t, "not_subscribed", app.Post(resend, nil).Expect(http.StatusBadRequest).Str("code"))
	app.Delete("/msg/e/content").Expect(http.StatusNoContent)
	assert.Equal(t, "missing_payload", app.Post(resend, nil).Expect(http.StatusBadRequest).Str("code"))
}

func TestAnExampleArrivesOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app, receiver := newApp(t, d), blackbox.NewReceiver(t, blackbox.Status(200), blackbox.Status(500))
	path := "/endpoint/" + app.endpoint(receiver).ID + "/send-example"
	id := app.Post(path, `{"eventType":"svix.ping","exampleIndex":0}`).Expect(http.StatusOK).Str("id")
	assert.Equal(t, []string{id}, receiver.IDs())
	assert.Contains(t, app.Post(path, `{"eventType":"svix.ping"}`).Expect(http.StatusBadRequest).Str("detail"), "500")
	app.Post(path, `{"eventType":"example.none"}`).Expect(http.StatusNotFound)
	d.Post("/event-type", `{"name":"example.none","description":"None"}`).Expect(http.StatusCreated)
	assert.Equal(t, "invalid_scheme", app.Post(path, `{"eventType":"example.none"}`).Expect(http.StatusBadRequest).Str("code"))
	refusedAt(t, "body.exampleIndex", app.Post(path, `{"eventType":"svix.ping","exampleIndex":1}`))
	assert.Equal(t, 2, receiver.Count())
}

func TestHistoryShowsNoMoreThanTheCallerMaySee(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app := newApp(t, d)
	e := app.endpoint(blackbox.NewReceiver(t, blackbox.Text(200, "private")))
	fields := blackbox.J{"payload": blackbox.J{"note": "private"}}
	shown, hidden := app.send("shown", fields), app.send("hidden", blackbox.J{"eventId": "h"})
	e.WaitDeliveries("succeeded", "succeeded")
	attemptOf := func(id string) string { return "/msg/" + id + "/attempt/" + app.column("/attempt/msg/"+id, "id")[0] }
	lists := map[string]string{"/msg": "id", "/endpoint/" + e.ID + "/msg": "id", "/attempt/endpoint/" + e.ID: "msgId"}

	key := d.Server.Admin(t).Post("/v1/keys", blackbox.J{"name": "support", "role": "read", "payloads": false}).Expect(http.StatusCreated).Str("token")
	for _, path := range slices.AppendSeq([]string{"/msg/" + shown, attemptOf(shown)}, maps.Keys(lists)) {
		assert.Contains(t, string(app.Get(path).Body), "private", path)
		assert.NotContains(t, string(app.WithToken(key).Get(path).Expect(http.StatusOK).Body), "private", path)
	}

	app.Own.Patch("", blackbox.J{"limits": blackbox.J{"event_types": []string{"shown"}}}).Expect(http.StatusOK)
	customer := app.WithToken(app.Own.Post("/tokens", blackbox.J{"scope": "manage"}).Expect(http.StatusCreated).Str("token"))
	for path, field := range lists {
		assert.Equal(t, []string{shown}, columnOf(customer.Get(path), field), path)
	}
	for _, path := range []string{"/msg/h", "/msg/" + hidden, "/msg/h/endpoint", "/attempt/msg/h", attemptOf(hidden)} {
		customer.Get(path).Expect(http.StatusNotFound)
	}
	customer.Post("/msg/h/endpoint/"+e.ID+"/resend", nil).Expect(http.StatusNotFound)
}
