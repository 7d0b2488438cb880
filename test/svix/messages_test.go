package svix

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAPayloadKeepsItsBytes(t *testing.T) {
	t.Parallel()
	app, receiver := newApp(t, newDialect(t)), blackbox.NewReceiver(t)
	app.endpoint(receiver)
	const payload = `{"z":1,  "a":"<b>&\u0000\ud800","z":12345678901234567890,"n":1.10}`
	created := app.Post("/msg", `{"eventType":"a","payload": `+payload+` }`).Expect(http.StatusAccepted)
	assert.Equal(t, payload, string(receiver.WaitRequests(1)[0].Body)) //nolint:testifylint // the bytes matter
	for _, shown := range []string{created.Get("payload").Raw, app.Get("/msg/" + created.Str("id")).Get("payload").Raw, app.Get("/msg").Get("data.0.payload").Raw} {
		assert.Equal(t, strings.ReplaceAll(payload, " ", ""), shown) //nolint:testifylint // as above
	}
	assert.Equal(t, []string{"{}"}, app.column("/msg?with_content=false", "payload"))

	const list = " [1, 2]\n"
	id := app.send("a", blackbox.J{"transformationsParams": blackbox.J{"rawPayload": list}})
	assert.Equal(t, list, string(receiver.WaitRequests(2)[1].Body))
	assert.JSONEq(t, `{"data":[1,2]}`, app.Get("/msg/"+id).Str("payload"))
	assert.JSONEq(t, `{"n":1}`, app.Post("/msg", `{"eventType":"a","data":{"n":1}}`).Str("payload"))
}

func TestAnEventIDIsUsedOnceAndARequestMayBeRepeated(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app := newApp(t, d)
	post := func(key, eventID string, n int) *blackbox.Reply {
		body := blackbox.J{"eventType": "a", "payload": blackbox.J{"n": n}}
		if eventID != "" {
			body["eventId"] = eventID
		}
		return app.WithHeader("idempotency-key", key).Post("/msg", body)
	}
	both := post("k1", "e1", 1).Expect(http.StatusAccepted)
	assert.Equal(t, both.Body, post("k1", "e1", 1).Expect(http.StatusAccepted).Body)
	post("", "e2", 1).Expect(http.StatusAccepted)
	keyOnly := post("e1", "", 1).Expect(http.StatusAccepted)
	assert.Equal(t, keyOnly.Body, post("e1", "", 1).Expect(http.StatusAccepted).Body)
	for _, refused := range []*blackbox.Reply{post("k2", "e1", 1), post("", "e1", 1), post("k1", "e1", 2), post("", "e2", 1), post("k3", "e2", 1), post("e1", "", 2)} {
		assert.Equal(t, "conflict", refused.Expect(http.StatusConflict).Str("code"))
	}
	assert.Len(t, app.column("/msg", "id"), 3)
	assert.Equal(t, []string{"e2", "e1"}, app.column("/msg", "eventId"))
	assert.Equal(t, both.Str("id"), app.Get("/msg/e1").Str("id"))

	other := newApp(t, d)
	other.Get("/msg/e1").Expect(http.StatusNotFound)
	other.Get("/msg/" + both.Str("id")).Expect(http.StatusNotFound)
	other.Get("/msg/%00").Expect(http.StatusNotFound)
	other.send("a", blackbox.J{"eventId": "e1"})

	app.Delete("/msg/e1/content").Expect(http.StatusNoContent)
	assert.JSONEq(t, `{"expired":true}`, app.Get("/msg/e1").Str("payload"))
	post("k2", "e1", 1).Expect(http.StatusConflict)
}

func TestOfSimultaneousUsesOfAnEventIDOneRequestWins(t *testing.T) {
	t.Parallel()
	app := newApp(t, newDialect(t))
	var (
		senders  sync.WaitGroup
		statuses [4][3]int
	)
	for request := range statuses {
		for try := range statuses[request] {
			senders.Go(func() {
				reply, err := app.WithHeader("idempotency-key", fmt.Sprint(request)).Try(http.MethodPost, "/msg", `{"eventType":"a","eventId":"e","payload":{}}`)
				if assert.NoError(t, err) {
					statuses[request][try] = reply.Status
				}
			})
		}
	}
	senders.Wait()
	assert.ElementsMatch(t, [][3]int{{202, 202, 202}, {409, 409, 409}, {409, 409, 409}, {409, 409, 409}}, statuses)
	assert.Len(t, app.column("/msg", "id"), 1)
}

func TestAMessageCanBringItsApplication(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	post := func(eventType string, application blackbox.J) *blackbox.Reply {
		return d.Post("/app/brought/msg", blackbox.J{"eventType": eventType, "payload": blackbox.J{}, "application": application})
	}
	d.Post("/app/brought/msg", `{"eventType":"a","payload":{}}`).Expect(http.StatusNotFound)
	refusedAt(t, "body.application.uid", post("a", blackbox.J{"name": "First", "uid": "other"}))
	refusedAt(t, "body.eventType", post("a b", blackbox.J{"name": "First", "uid": "brought"}))
	d.Get("/app/brought").Expect(http.StatusNotFound)
	post("a", blackbox.J{"name": "First", "uid": "brought"}).Expect(http.StatusAccepted)
	post("a", blackbox.J{"name": "Second", "uid": "brought"}).Expect(http.StatusAccepted)
	assert.Equal(t, "First", d.Get("/app/brought").Str("name"))
	assert.Equal(t, 2, d.Get("/app/brought/msg").Int("data.#"))
}

func TestWhatAMessageCannotHaveIsRefused(t *testing.T) {
	t.Parallel()
	app := newApp(t, newDialect(t))
	for fields, place := range map[string]string{
		`"payload":{},"deliverAt":"2040-01-01T00:00:00Z"`: "deliverAt",
		`"payload":{},"tags":["a"]`:                       "tags",
		`"payload":{},"payloadRetentionPeriod":5`:         "payloadRetentionPeriod",
		`"payload":{},"payloadRetentionHours":5`:          "payloadRetentionHours",
		`"payload":{},"eventId":"a b"`:                    "eventId",
		`"payload":{},"eventId":""`:                       "eventId",
		`"payload":{},"channels":["a b"]`:                 "channels",
		`"payload":{},"data":{}`:                          "payload",
		`"payload":[]`:                                    "payload",
		`"eventId":"a"`:                                   "payload",

		`"payload":{},"eventId":"` + strings.Repeat("a", 256) + `"`:                         "eventId",
		`"transformationsParams":{"rawPayload":"a=1"}`:                                      "transformationsParams.rawPayload",
		`"transformationsParams":{"rawPayload":"1","headers":{"content-type":"text/html"}}`: "transformationsParams.headers",
		`"payload":{},"transformationsParams":{"n":1}`:                                      "transformationsParams.n",
	} {
		refusedAt(t, "body."+place, app.Post("/msg", `{"eventType":"a",`+fields+`}`))
	}
	app.Post("/msg", `{"eventType":"a","payload":{"a":"`+strings.Repeat("a", 1<<20)+`"}}`).Expect(http.StatusRequestEntityTooLarge)
	assert.Empty(t, app.column("/msg", "id"))
	app.send("a", blackbox.J{"payloadRetentionPeriod": 90, "payloadRetentionHours": nil, "deliverAt": nil, "tags": []string{}, "transformationsParams": nil, "application": nil})

	for query, name := range map[string]string{
		"tag=a": "tag", "channel=a+b": "channel", "event_types=a.*": "event_types", "after=today": "after", "iterator=msg_1": "iterator",
		"after=2031-01-01T00:00:00Z&before=2030-01-01T00:00:00Z": "before",
	} {
		refusedAt(t, "query."+name, app.Get("/msg?"+query))
	}
}

// assertPagesBothWays follows a list of the given items to its end, two at a time, and from there back to its start.
func (a testApp) assertPagesBothWays(t *testing.T, path, field string, want []string) {
	t.Helper()
	path += "?limit=2&iterator="
	page := a.Get(path).Expect(http.StatusOK)
	forth := columnOf(page, field)
	for !page.Get("done").Bool() && len(forth) <= len(want) {
		page = a.Get(path + page.Str("iterator")).Expect(http.StatusOK)
		forth = append(forth, columnOf(page, field)...)
	}
	require.Equal(t, want, forth, path)
	back := columnOf(page, field)
	for done := false; !done && len(back) <= len(want); done = page.Get("done").Bool() {
		page = a.Get(path + page.Str("prevIterator")).Expect(http.StatusOK)
		back = append(columnOf(page, field), back...)
	}
	assert.Equal(t, want, back, path)
}

func TestMessagesArePagedAndFiltered(t *testing.T) {
	t.Parallel()
	app := newApp(t, newDialect(t))
	var ids []string
	for n, eventType := range []string{"a", "b", "c", "a", "b"} {
		ids = slices.Insert(ids, 0, app.send(eventType, blackbox.J{"channels": []string{fmt.Sprint("c", n%2)}}))
	}
	app.assertPagesBothWays(t, "/msg", "id", ids)
	for _, query := range []string{"event_types=b,c", "event_types=b&event_types=c", "event_types[]=b&event_types[]=c", "event_types[0]=b&event_types[1]=c"} {
		assert.Equal(t, []string{"b", "c", "b"}, app.column("/msg?"+query, "eventType"), query)
	}
	assert.Equal(t, []string{ids[1]}, app.column("/msg?channel=c1&event_types=a", "id"))

	fourth := url.QueryEscape(app.Own.Get("/messages/" + ids[3]).Str("accepted_at"))
	assert.Equal(t, ids[4:], app.column("/msg?before="+fourth, "id"))
	nearest := app.Get("/msg?limit=2&after=" + fourth)
	assert.Equal(t, ids[2:4], columnOf(nearest, "id"))
	assert.Equal(t, ids[:2], app.column("/msg?after="+fourth+"&iterator="+nearest.Str("prevIterator"), "id"))
}
