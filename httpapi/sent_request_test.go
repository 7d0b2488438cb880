package httpapi

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestARequestIsShownAsItWasSignedWhateverHasChangedSince(t *testing.T) {
	t.Parallel()
	database, shift := pgtest.NewDatabaseWithClock(t)
	shift(time.Hour) // attempts are dated by this clock, and signed by the machine's
	f := newFixtureOn(t, database)
	type request struct {
		header http.Header
		body   string
	}
	received := make(chan request, 3)
	url := newReceiver(t, func(_ http.ResponseWriter, r *http.Request, body []byte) { received <- request{r.Header, string(body)} })
	_, endpoint := f.createEndpoint(strings.Replace(url, "//", "//user:marker@", 1)+"?key=marker",
		`,"headers":{"X-Key":"marker"},"legacy_signature":{"header":"X-Signature"}`)
	receipt := f.publish(`{"type":"a","data":{"z":1,  "z":"<é>&\ud800\n"}}`)
	f.awaitDeliveries(endpoint, "succeeded")
	f.post(endpoint+"/secret/rotate", `{"overlap":"1h"}`).is(http.StatusOK)
	f.patched(endpoint, `{"format":"raw"}`)
	f.post(endpoint+"/replays", `{"select":"all"}`).is(http.StatusAccepted)
	deliveries := f.awaitDeliveries(endpoint, "succeeded succeeded")
	f.post(endpoint+"/secret/rotate", `{"overlap":"0s"}`).is(http.StatusOK)
	reader := f.as(f.createToken(acme, `{"scope":"read"}`).Token)
	f.delete(endpoint).is(http.StatusNoContent)

	headers := func(sent api.SentRequest) http.Header {
		all := http.Header{}
		for _, h := range sent.Headers {
			all.Add(h.Name, h.Value)
		}
		return all
	}
	var path string
	for _, d := range deliveries {
		path = endpoint + "/deliveries/" + d.ID.String() + "/request"
		want, sent := <-received, decode[api.SentRequest](f.get(path), http.StatusOK)
		require.Greater(t, time.Until(d.Attempts[0].StartedAt), time.Second)
		assert.Equal(t, want.body, sent.Body)
		assert.NotContains(t, sent.URL, "marker")
		for _, name := range []string{"Content-Length", "User-Agent", "Traceparent"} {
			want.header.Del(name)
		}
		want.header["X-Key"], want.header["Authorization"] = []string{api.Mask}, []string{api.Mask}
		assert.Equal(t, want.header, headers(sent))
		want.header["X-Signature"], want.header["Webhook-Signature"] = []string{api.Mask}, []string{api.Mask}
		assert.Equal(t, want.header, headers(decode[api.SentRequest](reader.get(path+"?attempt=1"), http.StatusOK)))
	}

	_, err := f.connect().Exec(t.Context(), `UPDATE hookline.events SET endpoint_version = NULL`)
	require.NoError(t, err)
	assert.NotContains(t, headers(decode[api.SentRequest](f.get(path), http.StatusOK)), "Webhook-Signature", "an older version's time of signing is unknown")
	blind := decode[api.Key](f.post("/v1/keys", `{"name":"Support","role":"read","payloads":false}`), http.StatusCreated)
	f.as(blind.Token).get(path).is(http.StatusForbidden)
	f.patch(acme, `{"limits":{"event_types":["b"]}}`).is(http.StatusOK)
	f.await("the type to be hidden", func() bool { return reader.get(path).status == http.StatusNotFound })
	f.get(path + "?attempt=2").notFound()
	f.get(path + "?attempt=-1").invalid("attempt")
	f.get(strings.Replace(path, "acme", "other", 1)).notFound()
	f.delete(acme + "/messages/" + receipt.ID.String() + "/payload").is(http.StatusNoContent)
	f.get(path).notFound()
}
