package httpapi

import (
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func (f *fixture) preview(endpoint, body string) api.Preview {
	f.t.Helper()
	return decode[api.Preview](f.post(endpoint+"/preview", body), http.StatusOK)
}

func TestAPreviewShowsOnlyWhatItsCallerMaySee(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	url := newReceiver(t, func(http.ResponseWriter, *http.Request, []byte) { t.Error("a preview sends nothing") })
	const saved = `{"n": message.data.n}`
	_, endpoint := f.createEndpoint(strings.Replace(url, "//", "//user:marker@", 1)+"?key=marker",
		`,"event_types":["other"],"headers":{"X-Key":"marker"},"legacy_signature":{"header":"X-Signature"},"transform":`+strconv.Quote(saved))
	id := f.publish(`{"type":"a","data":{"n":1.10}}`).ID.String()
	stored := `{"message_id":"` + id + `"}`
	f.call(http.MethodPut, "/v1/event-types/a", `{"example":{"n":1e308}}`).is(http.StatusCreated)
	reader, manager := f.as(f.createToken(acme, `{"scope":"read"}`).Token), f.asManager()

	for request, want := range map[string]string{
		stored: `{"n":1.10}`, `{"type":"a"}`: `{"n":1e308}`, `{"data":{"n":"\ud800"}}`: `{"n":"\ud800"}`,
		`{"message_id":"` + id + `","transform":"[message.id]"}`: `["` + id + `"]`,
	} {
		assert.Equal(t, &want, reader.preview(endpoint, request).Body, request)
	}
	assert.Contains(t, *reader.preview(endpoint, `{"type":"a","transform":""}`).Body, `"data":{"n":1e308}}`)
	assert.Equal(t, saved, *decode[api.Endpoint](f.get(endpoint), http.StatusOK).Transform)
	for caller, signed := range map[*fixture]bool{f: true, manager: false, reader: false} {
		assert.NotContains(t, caller.post(endpoint+"/preview", stored).body, "marker")
		signatures := 0
		for _, h := range caller.preview(endpoint, stored).Headers {
			if strings.HasSuffix(strings.ToLower(h.Name), "signature") {
				signatures++
				assert.Equal(t, signed, h.Value != api.Mask)
			}
		}
		assert.Equal(t, 2, signatures)
	}

	failed := reader.preview(endpoint, `{"data":{}}`)
	assert.Nil(t, failed.Body)
	assert.Equal(t, new(`the transform failed at line 1, column 19: the message has no field "n"`), failed.Error)
	ping := reader.preview(endpoint, "")
	assert.Equal(t, *failed.Error, ping.Untransformed)
	assert.Contains(t, *ping.Body, `{"type":"test.ping",`)
	assert.Contains(t, reader.post(endpoint+"/preview", `{"transform":"\n{a: 1}"}`).invalid("transform").Detail, "line 2, column 2")
	f.patch(endpoint, `{"transform":"{a: 1}"}`).invalid("transform")
	reader.post(endpoint+"/preview", `{"message_id":"`+id+`","data":1}`).invalid("message_id")
	reader.post(endpoint+"/preview", `{"message_id":"none"}`).invalid("message_id")

	elsewhere := decode[api.Endpoint](f.post("/v1/tenants/other/endpoints", `{"url":"`+url+`"}`), http.StatusCreated)
	f.post("/v1/tenants/other/endpoints/"+elsewhere.ID.String()+"/preview", stored).notFound()
	f.patch(acme, `{"limits":{"event_types":["other"]}}`).is(http.StatusOK)
	reader.post(endpoint+"/preview", stored).notFound()
	assert.NotContains(t, reader.post(endpoint+"/preview", `{"type":"a"}`).body, "1e308")
	require.NotNil(t, f.preview(endpoint, stored).Body)
	f.delete(acme + "/messages/" + id + "/payload").is(http.StatusNoContent)
	f.post(endpoint+"/preview", stored).notFound()
}

// Compiled expressions are kept for all tenants together. This test is not parallel, since it weighs the heap.
func TestADraftIsNotKept(t *testing.T) {
	f := newFixture(t)
	_, endpoint := f.createEndpoint(newReceiver(t, func(http.ResponseWriter, *http.Request, []byte) {}), "")
	heapAfter := func(from, to int) int64 {
		for n := from; n < to; n++ {
			draft := fmt.Sprintf(`{"transform":"[%d%s]"}`, n, strings.Repeat(",message.data.a", 100))
			f.post(endpoint+"/test", draft).is(http.StatusOK)
			f.preview(endpoint, draft)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(0, 3)
	assert.Less(t, heapAfter(3, 103)-before, int64(512<<10))
}
