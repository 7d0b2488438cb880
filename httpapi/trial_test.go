package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/api"
)

func TestAnUnsavedURLIsTestedUnderTheRulesOfAPatch(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	echo := func(w http.ResponseWriter, r *http.Request, _ []byte) {
		_, _ = w.Write([]byte(r.URL.RequestURI() + " " + r.Header.Get("X-Key")))
	}
	saved, other := newReceiver(t, echo), newReceiver(t, echo)
	_, path := f.createEndpoint(saved+"/old?code=hidden", `,"headers":{"X-Key":"hidden"}`)
	customer, before := f.asManager(), f.get(path).body
	test := func(members string) *response { return customer.post(path+"/test", `{`+members+`}`) }
	arrived := func(members string) api.PingResult { return decode[api.PingResult](test(members), http.StatusOK) }

	near := arrived(`"url":"` + saved + `/new?code=********"`)
	assert.Equal(t, saved+"/new?code=********", near.URL)
	assert.Regexp(t, `^/new\?code=\S+ \S+$`, near.ResponseBody)
	assert.Empty(t, near.HeadersLeftOut)

	for _, headers := range []string{``, `,"headers":{"X-Key":"********"}`} {
		far := arrived(`"url":"` + other + `/new"` + headers)
		assert.Equal(t, "/new ", far.ResponseBody)
		assert.Equal(t, []string{"X-Key"}, far.HeadersLeftOut)
	}
	retyped := arrived(`"url":"` + other + `/new","headers":{"x-key":"1"}`)
	assert.Equal(t, "/new 1", retyped.ResponseBody)
	assert.Empty(t, retyped.HeadersLeftOut)

	test(`"url":"` + other + `/new?code=********"`).invalid("url")
	test(`"url":""`).invalid("url")
	test(`"headers":{"Host":"example.com"}`).invalid("headers.Host")
	assert.JSONEq(t, before, f.get(path).body)

	strict := sender.New(sender.Options{})
	t.Cleanup(strict.Close)
	f.peer(func(s *setup) { s.CheckURL = strict.CheckURL }).post(path+"/test", `{"url":"`+other+`"}`).invalid("url")

	f.patch(path, `{"locked":["url"]}`).is(http.StatusOK)
	test(`"url":"` + saved + `/new"`).locked(api.LockURL)
	f.post(path+"/test", `{"url":"`+saved+`/new"}`).is(http.StatusOK)
}
