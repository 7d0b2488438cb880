package httpapi

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

// bothWays returns a list as it is by default, and checks that it is the same page by page and backwards.
func bothWays[T any](f *fixture, path string, name func(T) string) string {
	f.t.Helper()
	whole := convert.Each(list[T](f, path), name)
	forwards, _ := allPages[T](f, path+"&limit=1")
	backwards, _ := allPages[T](f, path+"&limit=1&order=asc")
	slices.Reverse(backwards)
	want := strings.Join(whole, " ")
	assert.Equal(f.t, want, strings.Join(convert.Each(forwards, name), " "), path)
	assert.Equal(f.t, want, strings.Join(convert.Each(backwards, name), " "), path)
	return want
}

func TestEndpointsAndDeliveriesAreListedByHowTheyFare(t *testing.T) {
	t.Parallel()
	const other = "/v1/tenants/other"
	f := newFixture(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), ".bad") {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(receiver.Close)
	names := map[api.EndpointID]string{}
	for _, e := range []struct{ tenant, name, types, status string }{
		{acme, "idle", `"x"`, "active"}, {acme, "old", `"a.good"`, "paused"}, {acme, "large", `"b.*"`, "paused"},
		{acme, "mended", `"b.*"`, "active"}, {other, "broken", `"*"`, "active"}, {other, "off", `"*"`, "disabled"},
	} {
		created := decode[api.Endpoint](f.post(e.tenant+"/endpoints", fmt.Sprintf(
			`{"url":%q,"name":%q,"event_types":[%s],"status":%q,"retry":{"schedule":[]}}`, receiver.URL, e.name, e.types, e.status)), http.StatusCreated)
		names[created.ID] = e.name
	}
	f.publish(`{"type":"a.good","data":1}`)
	second := url.QueryEscape(f.message(f.publish(`{"type":"b.bad","data":1}`)).AcceptedAt.Format(time.RFC3339Nano))
	f.publish(`{"type":"unwanted","data":1}`)
	f.post(other+"/messages", `{"type":"c.bad","data":1}`).is(http.StatusAccepted)
	f.publish(`{"type":"b.good","data":1}`)
	require.Eventually(t, func() bool { return len(list[api.Delivery](f, "/v1/deliveries?status=pending")) == 3 }, timeLimit, tick)

	for path, want := range map[string]string{
		"/v1/endpoints?sort=backlog":                      "large old off broken mended idle",
		"/v1/endpoints?sort=backlog_age":                  "old large off broken mended idle",
		"/v1/endpoints?sort=failure_rate":                 "broken mended off large old idle",
		"/v1/endpoints?sort=failure_rate&status=active":   "broken mended idle",
		"/v1/endpoints?sort=backlog&event_type=a.good":    "old off broken",
		"/v1/endpoints?health=unhealthy":                  "off broken mended large old",
		"/v1/endpoints?health=unhealthy&sort=backlog_age": "old large off broken mended",
		"/v1/endpoints?health=failing":                    "broken",
		"/v1/endpoints?health=behind":                     "",
		"/v1/endpoints?health=healthy&sort=failure_rate":  "idle",
		acme + "/endpoints?sort=backlog":                  "large old mended idle",
		acme + "/endpoints?sort=backlog_age":              "old large mended idle",
		acme + "/endpoints?sort=failure_rate":             "mended large old idle",
		acme + "/endpoints?health=unhealthy&sort=backlog": "large old mended",
		acme + "/endpoints?health=failing":                "",
		other + "/endpoints?health=failing&sort=created":  "broken",
	} {
		assert.Equal(t, want, bothWays(f, path, func(e api.Endpoint) string { return e.Name }), path)
	}
	ranked := list[api.Endpoint](f, acme+"/endpoints?sort=failure_rate")
	assert.Equal(t, new(0.5), ranked[0].Health.FailureRate)
	assert.Equal(t, new(api.LimitPaused), ranked[1].Health.LimitedBy)
	f.get("/v1/endpoints?sort=pending").invalid("sort")
	f.get("/v1/endpoints?health=sick").invalid("health")

	for path, want := range map[string]string{
		"/v1/deliveries?type=*":                             "mended:b.good large:b.good broken:c.bad mended:b.bad large:b.bad old:a.good",
		"/v1/deliveries?status=failed":                      "broken:c.bad mended:b.bad",
		"/v1/deliveries?status=failed&type=b.*":             "mended:b.bad",
		"/v1/deliveries?status=failed&until=" + second:      "",
		"/v1/deliveries?status=cancelled":                   "",
		"/v1/deliveries?status=succeeded":                   "mended:b.good",
		"/v1/deliveries?status=pending&since=" + second:     "large:b.good large:b.bad",
		acme + "/deliveries?type=*":                         "mended:b.good large:b.good mended:b.bad large:b.bad old:a.good",
		acme + "/deliveries?type=*.bad":                     "mended:b.bad large:b.bad",
		acme + "/deliveries?until=" + second:                "old:a.good",
		acme + "/deliveries?status=succeeded":               "mended:b.good",
		acme + "/deliveries?status=failed":                  "mended:b.bad",
		acme + "/deliveries?status=pending":                 "large:b.good large:b.bad old:a.good",
		acme + "/deliveries?status=pending&type=*.good":     "large:b.good old:a.good",
		acme + "/deliveries?status=pending&since=" + second: "large:b.good large:b.bad",
	} {
		assert.Equal(t, want, bothWays(f, path, func(d api.Delivery) string { return names[d.EndpointID] + ":" + string(d.Type) }), path)
	}
	failed := list[api.Delivery](f, "/v1/deliveries?status=failed")[0]
	assert.Equal(t, api.Tenant("other"), failed.Tenant)
	assert.Equal(t, new(http.StatusInternalServerError), failed.Attempts[0].StatusCode)
	f.get("/v1/deliveries?type=a(b").invalid("type")

	f.call(http.MethodDelete, other, "")
	assert.Empty(t, list[api.Delivery](f, "/v1/deliveries?type=c.bad"), "a deleted tenant's deliveries show")
	assert.Empty(t, list[api.Delivery](f, other+"/deliveries?status=failed"), "a deleted tenant's deliveries show")
}
