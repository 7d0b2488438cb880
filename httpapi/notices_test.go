package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

func (f *fixture) turnOnNotices() {
	f.t.Helper()
	f.patch(acme, `{"notices":true}`).is(http.StatusOK)
}

// typesSentTo lists the types of an endpoint's deliveries, oldest first.
func (f *fixture) typesSentTo(path string) []api.MessageType {
	f.t.Helper()
	return convert.Each(list[api.Delivery](f, path+"/deliveries?order=asc"), func(d api.Delivery) api.MessageType { return d.Type })
}

func TestATenantsNoticesGoToTheEndpointsThatNameThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, all := f.createEndpoint(nowhere, `,"status":"paused","event_types":["*","*.created"]`)
	_, named := f.createEndpoint(nowhere, `,"status":"paused","event_types":["*","endpoint.*"]`)
	require.Empty(t, list[api.Message](f, acme+"/messages"), "a tenant has to ask for them")
	f.turnOnNotices()

	e, path := f.createEndpoint(nowhere, `,"status":"paused","name":"Billing","private_metadata":{"note":"MARKER"}`)
	for _, change := range []string{`{"private_metadata":{"a":1}}`, `{"timeout":"1s"}`, `{"status":"disabled"}`} {
		f.patch(path, change).is(http.StatusOK)
	}
	f.delete(path).is(http.StatusNoContent)
	assert.Equal(t, []api.MessageType{"endpoint.created", "endpoint.updated", "endpoint.disabled", "endpoint.deleted"}, f.typesSentTo(named))
	assert.JSONEq(t, `{"tenant":"acme","endpoint_id":"`+e.ID.String()+`","endpoint_name":"Billing","status":"deleted"}`,
		string(list[api.Message](f, acme+"/messages")[0].Data))

	f.post(all+"/replays", `{"select":"all"}`).is(http.StatusAccepted)
	f.publish(`{"type":"endpoint.created","data":"a producer's own"}`)
	assert.Equal(t, []api.MessageType{"endpoint.created"}, f.typesSentTo(all))
}

// A node charges a tenant's publish_rate with what this count has beyond its own publishes.
func TestNoticesSpendNoPublishRate(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.createToken(acme, `{"scope":"read"}`)
	f.turnOnNotices()
	f.createEndpoint(nowhere, `,"status":"paused"`)
	f.publish(`{"type":"endpoint.created","data":"a producer's own"}`)
	require.Len(t, list[api.Message](f, acme+"/messages"), 2)

	var counts []int
	require.NoError(t, f.connect().QueryRow(t.Context(), `SELECT hookline.count_messages('{acme}', 0)`).Scan(&counts))
	assert.Equal(t, []int{1}, counts)
}

func TestANoticeThatFailsCausesNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	failing := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) { http.Error(w, "MARKER", http.StatusTeapot) })
	f.createToken(acme, `{"scope":"read"}`)
	f.turnOnNotices()
	_, path := f.createEndpoint(failing, `,"name":"Billing","event_types":["a","delivery.failed"],"retry":{"schedule":[]}`)
	f.publish(`{"type":"a","data":1}`)
	f.await("the failure of the notice", func() bool {
		return len(list[api.Delivery](f, path+"/deliveries?status=failed")) >= 2
	})
	assert.Len(t, list[api.Message](f, "/v1/tenants/_system/messages?type=delivery.failed"), 1)
	assert.Equal(t, []api.MessageType{"a", "delivery.failed"}, f.typesSentTo(path)) // a further notice would have come in the same commit

	f.patch(path, `{"status":"disabled"}`).is(http.StatusOK)
	told := f.get("/v1/tenants/_system/messages?limit=2").body
	assert.JSONEq(t, `["Billing","Billing"]`, gjson.Get(told, "data.#.data.endpoint_name").Raw)
	assert.JSONEq(t, `["HTTP 418","HTTP 418"]`, gjson.Get(told, "data.#.data.last_error").Raw)
	assert.NotContains(t, told, "MARKER")
}
