package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

func tenantNames(tenants []api.TenantSummary) []string {
	return convert.Each(tenants, func(t api.TenantSummary) string { return string(t.Name) })
}

func TestTenantsSortByTheirFiguresUntilThoseExpire(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	receiver := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		if strings.Contains(string(body), "bad") {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	const good, bad = `{"type":"good","data":1}`, `{"type":"bad","data":1}`
	for _, tenant := range []struct{ name, status, messages string }{
		{"t-busy", "active", batchOf(good, good, good, bad)}, {"t-waiting", "paused", batchOf(good, good)}, {"t-failing", "active", batchOf(bad)},
	} {
		f.post("/v1/tenants/"+tenant.name+"/endpoints", `{"url":"`+receiver+`","retry":{"schedule":[]},"status":"`+tenant.status+`"}`).is(http.StatusCreated)
		f.post("/v1/tenants/"+tenant.name+"/messages/batch", tenant.messages).is(http.StatusAccepted)
	}
	figures := func() [][3]float64 {
		return convert.Each(list[api.TenantSummary](f, "/v1/tenants?q=T-&order=asc"), func(t api.TenantSummary) [3]float64 {
			return [3]float64{float64(t.Volume), convert.ValueOr(t.FailureRate, -1), float64(t.Backlog)}
		})
	}
	f.await("the figures", func() bool { return slices.Equal(figures(), [][3]float64{{4, 0.25, 0}, {2, -1, 2}, {1, 1, 0}}) })
	for sort, want := range map[string][]string{
		"created": {"t-failing", "t-waiting", "t-busy"}, "volume": {"t-busy", "t-waiting", "t-failing"},
		"failure_rate": {"t-failing", "t-busy", "t-waiting"}, "backlog": {"t-waiting", "t-failing", "t-busy"},
	} {
		highestFirst, _ := allPages[api.TenantSummary](f, "/v1/tenants?q=t-&limit=1&sort="+sort)
		assert.Equal(t, want, tenantNames(highestFirst), sort)
		lowestFirst, _ := allPages[api.TenantSummary](f, "/v1/tenants?q=t-&limit=1&order=asc&sort="+sort)
		slices.Reverse(lowestFirst)
		assert.Equal(t, want, tenantNames(lowestFirst), sort)
	}
	f.get("/v1/tenants?sort=size").invalid("sort")

	conn := f.connect()
	f.await("a day to pass", func() bool {
		_, err := conn.Exec(t.Context(), `SELECT hookline.rank_tenants(now() + interval '25 hours', 100)`)
		require.NoError(t, err)
		return slices.Equal(figures(), [][3]float64{{0, -1, 0}, {0, -1, 2}, {0, -1, 0}})
	})
}

// find returns the names and ids of what a search finds.
func (f *fixture) find(under, text string) []string {
	f.t.Helper()
	found := decode[api.SearchResult](f.get(under+"/search?q="+url.QueryEscape(text)), http.StatusOK)
	return slices.Concat(tenantNames(found.Tenants),
		convert.Each(found.Endpoints, func(e api.FoundEndpoint) string { return e.ID.String() }),
		convert.Each(found.Messages, func(m api.FoundMessage) string { return m.ID.String() }))
}

func TestOneSearchFindsWhatIsTypedOrPasted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	e, path := f.createEndpoint("https://user:hidden@receiver.invalid/orders?key=hidden",
		`,"status":"paused","name":"Société","external_id":"crm-7","former_id":"ep_1srOrx2ZWZBpBUvZwXKQmoEYga2","private_metadata":{"a":"hidden"}`)
	endpoint, message := e.ID.String(), f.publish(`{"type":"a","data":1,"idempotency_key":"Order 17"}`).ID.String()
	quoted := f.publish(`{"type":"a","data":1,"idempotency_key":"'18',"}`).ID.String()
	f.delete(acme + "/messages/" + quoted + "/payload").is(http.StatusNoContent)
	customer, stranger := f.asManager(), f.as(f.createToken("/v1/tenants/other", `{"scope":"read"}`).Token)

	for text, want := range map[string][]string{
		"webhook-id: " + message + ".": {message}, "Webhook-Id: " + strings.ToUpper(message) + "webhook-timestamp: 1": {message},
		"Order 17": {message}, ` "idempotency_key": "Order 17",` + "\n": {message}, "Idempotency-Key: Order 17": {message}, "'18',": {quoted},
		"/messages/" + message + "?endpoint=" + endpoint: {endpoint, message},
		"SOCIE\u0301T": {endpoint}, "crm-7": {endpoint}, "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2": {endpoint}, "invalid/ORDERS": {endpoint},
		"hidden": nil, "%": nil, message[:20]: nil,
	} {
		assert.Equal(t, want, f.find("/v1", text), text)
		assert.Equal(t, want, customer.find(acme, text), text)
		assert.Empty(t, stranger.find("/v1/tenants/other", text), text)
	}
	f.patch(acme, `{"name":"Größe ООО","external_id":"Org-9","limits":{"event_types":["b"]}}`).is(http.StatusOK)
	for _, text := range []string{"CM", "GRÖSSE ооо", "org-9"} {
		assert.Equal(t, []string{"acme"}, f.find("/v1", text), text)
	}
	assert.Empty(t, customer.find(acme, message), "its type is not allowed")
	for _, text := range []string{"", "%22%22", "a%00", "%ff", strings.Repeat("a", 4097)} {
		f.get("/v1/search?q=" + text).invalid("q")
	}

	f.delete(path).is(http.StatusNoContent)
	assert.Equal(t, []string{endpoint}, f.find("/v1", endpoint))
	assert.Empty(t, f.find("/v1", "crm-7"))
	f.delete(acme).is(http.StatusNoContent)
	for _, text := range []string{"acme", endpoint, message, "Order 17"} {
		assert.Empty(t, f.find("/v1", text), text)
	}
}

func TestASearchAmongManySaysSoAndKeepsTheExactTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.createToken(acme, `{"scope":"read"}`)
	_, err := f.connect().Exec(t.Context(), `SELECT hookline.set_up_tenant('acme-' || n, now()) FROM generate_series(1, 30) AS n`)
	require.NoError(t, err)
	found := decode[api.SearchResult](f.get("/v1/search?q=acme"), http.StatusOK)
	assert.True(t, found.Incomplete)
	assert.EqualValues(t, "acme", found.Tenants[0].Name)
}
