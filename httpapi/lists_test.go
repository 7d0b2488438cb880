package httpapi

import (
	"fmt"
	"net/http"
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

// allPages follows the cursors of a path that has a query.
func allPages[T any](f *fixture, path string) (items []T, pages int) {
	f.t.Helper()
	for cursor := new(""); cursor != nil; pages++ {
		part := decode[api.List[T]](f.get(path+"&cursor="+*cursor), http.StatusOK)
		items, cursor = append(items, part.Data...), part.NextCursor
	}
	return items, pages
}

func TestEveryListPagesBothWays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const count = 6
	_, endpoint := f.createEndpoint(nowhere, `,"status":"paused"`)
	for i := range count {
		f.publish(plainMessage)
		f.post(endpoint+"/replays", `{"select":"failed"}`).is(http.StatusAccepted)
		f.createToken(acme, `{"scope":"read"}`)
		if i >= 2 { // beside acme and _system
			f.post(fmt.Sprintf("/v1/tenants/t%d/messages", count-i), plainMessage).is(http.StatusAccepted)
		}
	}
	for range count - 1 {
		f.createEndpoint(nowhere, "")
	}
	type item struct{ ID, Name string }
	for _, path := range []string{
		acme + "/messages", acme + "/endpoints", acme + "/tokens", endpoint + "/deliveries", endpoint + "/replays", "/v1/endpoints", "/v1/tokens", "/v1/tenants",
		acme + "/deliveries", "/v1/deliveries",
	} {
		oldestFirst, pages := allPages[item](f, path+"?limit=2&order=asc")
		require.Len(t, oldestFirst, count, path)
		assert.Equal(t, 3, pages, path)
		assert.True(t, slices.IsSortedFunc(oldestFirst, func(a, b item) int { return strings.Compare(a.ID, b.ID) }), path)
		newestFirst, pages := allPages[item](f, path+"?limit=4")
		assert.Equal(t, 2, pages, path)
		slices.Reverse(newestFirst)
		assert.Equal(t, oldestFirst, newestFirst, path)

		for query, field := range map[string]string{"limit=0": "limit", "limit=251": "limit", "limit=x": "limit", "order=up": "order", "cursor=abc": "cursor"} {
			f.get(path + "?" + query).invalid(field)
		}
		f.get(path+"?page=2").refused(http.StatusUnprocessableEntity, api.CodeUnknownField, "page")
	}
	tenants := list[api.TenantSummary](f, "/v1/tenants?order=asc")
	assert.Equal(t, []api.Tenant{"acme", "_system", "t4", "t3", "t2", "t1"}, convert.Each(tenants, func(t api.TenantSummary) api.Tenant { return t.Name }))
	assert.Equal(t, count, tenants[0].Endpoints)
}

func TestFollowCursorFindsWhatComesLater(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	cursor := ""
	next := func() []string {
		part := decode[api.List[api.Message]](f.get(acme+"/messages?order=asc&cursor="+cursor), http.StatusOK)
		assert.Nil(t, part.NextCursor)
		cursor = part.FollowCursor
		return dataOf(part.Data)
	}
	assert.Empty(t, next())
	f.publish(`{"type":"a","data":1}`)
	assert.Equal(t, []string{"1"}, next())
	assert.Empty(t, next())
	f.publish(`{"type":"a","data":2}`)
	assert.Equal(t, []string{"2"}, next())
}

func TestMessagesAndDeliveriesFilterByTheTimeOfAcceptance(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, endpoint := f.createEndpoint(nowhere, `,"status":"paused"`)
	var accepted []time.Time
	for i, messageType := range []string{"invoice.paid", "invoice.line.added", "invoiceXpaid", "user.paid"} {
		receipt := f.publish(fmt.Sprintf(`{"type":%q,"data":%d,"idempotency_key":"k%[2]d","ordering_key":"o%d","timestamp":"2001-01-01T00:00:00Z"}`, messageType, i, i%2))
		accepted = append(accepted, f.message(receipt).AcceptedAt)
	}
	at := func(i int) string { return url.QueryEscape(accepted[i].Format(time.RFC3339Nano)) }
	unescapedZone := accepted[3].In(time.FixedZone("", 3600)).Format(time.RFC3339Nano)
	for query, want := range map[string]string{
		"since=" + at(1): "123", "until=" + at(1): "0", "since=" + at(1) + "&until=" + at(3): "12", "since=" + unescapedZone: "3",
		"until=2002-01-01T00:00:00Z": "", "since=2999-01-01T00:00:00Z": "", "until=2999-01-01T00:00:00Z": "0123",
		"type=invoice.paid": "0", "type=invoice.*": "01", "type=*.paid": "03", "type=invoice": "", "type=*": "0123",
		"idempotency_key=k2": "2", "idempotency_key=k9": "", "idempotency_key=k2&since=" + at(3): "",
		"ordering_key=o1": "13", "ordering_key=o": "", "ordering_key=o1&type=*.paid": "3",
	} {
		for _, order := range []string{"asc", "desc"} {
			messages, _ := allPages[api.Message](f, acme+"/messages?limit=1&order="+order+"&"+query)
			assert.ElementsMatch(t, strings.Split(want, ""), dataOf(messages), query)
			if strings.HasPrefix(query, "since") || strings.HasPrefix(query, "until") {
				deliveries, _ := allPages[api.Delivery](f, endpoint+"/deliveries?limit=1&order="+order+"&"+query)
				assert.Equal(t, convert.Each(messages, func(m api.Message) api.MessageID { return m.ID }),
					convert.Each(deliveries, func(d api.Delivery) api.MessageID { return d.MessageID }), query)
			}
		}
	}
	for query, field := range map[string]string{
		"since=yesterday": "since", "until=2026-01-31": "until", "since=" + at(2) + "&until=" + at(1): "until",
		"type=a(b": "type", "idempotency_key=%00": "idempotency_key", "ordering_key=%00": "ordering_key",
	} {
		f.get(acme + "/messages?" + query).invalid(field)
	}
	keyed := list[api.Message](f, acme+"/messages?ordering_key=o1")
	f.call(http.MethodDelete, acme+"/messages/"+keyed[0].ID.String()+"/payload", "").is(http.StatusNoContent)
	assert.Equal(t, []string{"1"}, dataOf(list[api.Message](f, acme+"/messages?ordering_key=o1")), "an erased message gives its key away")
}

func TestPageOfLargeMessagesEndsEarly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	large := `{"type":"a","data":"` + strings.Repeat("x", defaultMaxPayload-2) + `"}`
	f.post(acme+"/messages/batch", batchOf(slices.Repeat([]string{large}, 9)...)).is(http.StatusAccepted)
	messages, pages := allPages[api.Message](f, acme+"/messages?limit=250")
	assert.Len(t, messages, 9)
	assert.Equal(t, 2, pages)
}

func TestEndpointsFilter(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.createEndpoint(nowhere, `,"name":"a"`)
	f.createEndpoint(nowhere, `,"name":"b","event_types":["user.*","invoice.*"],"status":"paused","external_id":"17"`)
	f.createEndpoint(nowhere, `,"name":"c","event_types":["invoice.void"]`)
	f.post("/v1/tenants/other/endpoints", `{"url":"`+nowhere+`","name":"d","external_id":"17"}`).is(http.StatusCreated)
	for path, want := range map[string]string{
		acme + "/endpoints?status=active": "ca", acme + "/endpoints?event_type=invoice.paid": "ba", acme + "/endpoints?external_id=17": "b",
		acme + "/endpoints?external_id=17&status=active": "", "/v1/endpoints?external_id=17": "db", "/v1/endpoints?event_type=x": "da",
	} {
		endpoints, _ := allPages[api.Endpoint](f, path+"&limit=1")
		assert.Equal(t, want, strings.Join(convert.Each(endpoints, func(e api.Endpoint) string { return e.Name }), ""), path)
	}
	f.get(acme + "/endpoints?status=deleted").invalid("status")
	f.get(acme + "/endpoints?event_type=invoice.*").invalid("event_type")
	f.get(acme + "/endpoints?external_id=%00").invalid("external_id")
}
