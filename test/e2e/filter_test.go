package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAFilterErrorIsAFailedDeliveryThatCanBeRetried(t *testing.T) {
	tenant, receiver := setUp(t)
	order := func(id string) string {
		return `{"id":` + id + `,"items":[` + strings.Repeat(`{"sku":"a"},`, 20_000) + `{"sku":"b"}]}`
	}
	endpoint := tenant.Endpoint(receiver, J{"ordering": "strict", "filter": `message.data.items.exists(i, message.data.items.all(j, j.sku != "") && i.sku == "b")`})
	wanted, unwanted := tenant.Publish("order.paid", order("1")), tenant.Publish("order.paid", order("2"))
	tenant.Publish("order.paid", `{"id":3}`)
	small := tenant.Publish("order.paid", `{"id":1,"items":[{"sku":"b"}]}`)

	deliveries := endpoint.WaitDeliveries("failed", "failed", "succeeded")
	require.Equal(t, []string{wanted, unwanted, small}, messageIDs(deliveries))
	require.Len(t, deliveries[0].Attempts, 1)
	require.Equal(t, "not sent: the filter failed: it passed its cost limit, which is about 100 ms of work", deliveries[0].Attempts[0].Error)
	for _, selection := range []string{"failed", "missed"} {
		require.Equal(t, 2, endpoint.Post("/replays", J{"select": selection, "dry_run": true}).Expect(http.StatusOK).Int("matched"))
	}

	replay(t, endpoint, J{"message_ids": []string{wanted}})
	again := endpoint.WaitDeliveries("failed", "failed", "succeeded", "failed")[3]
	require.Equal(t, deliveries[0].Attempts[0].Error, again.Attempts[0].Error)
	health := endpoint.Read()
	require.Empty(t, health.Str("health.failing_since"), "the receiver is not at fault")
	require.NotEmpty(t, health.Str("health.last_success_at"))

	endpoint.Update(J{"filter": "message.data.id == 1"})
	replay(t, endpoint, J{"select": "failed"})
	endpoint.WaitDeliveries("failed", "failed", "succeeded", "failed", "succeeded")
	require.Equal(t, []string{small, wanted}, receiver.IDs())
}

func TestFilterErrorsOutliveARebuildAndAreAnnouncedWithoutAFlood(t *testing.T) {
	const count = 30
	server, tenant, receiver := setUpAlone(t)
	const faulty = `timestamp(message.data.at) > timestamp(0)`
	mended, unmended := tenant.Endpoint(receiver, paused, J{"filter": faulty}), tenant.Endpoint(receiver, paused, J{"filter": faulty})
	ids := tenant.PublishAll(slices.Repeat([]blackbox.Message{{Type: "order.paid", Data: `{"at":"PRIVATE"}`}}, count-1)...)
	ids = append(ids, tenant.Publish("order.sent", `{"at":"PRIVATE"}`))
	mended.WaitDeliveries(times(count, "paused")...)
	server.Stop()
	requireRebuiltEqual(t, server, tablesOf(t, server).projections())
	server.Restart()

	// The filter that is there when their turn comes decides.
	mended.Update(J{"filter": `message.type == "order.sent"`, "status": "active"})
	unmended.Update(active)
	mended.WaitDeliveries(append(times(count-1, "cancelled"), "succeeded")...)
	unmended.WaitDeliveries(times(count, "failed")...)
	require.Equal(t, ids[count-1:], receiver.IDs())

	system := server.TenantNamed(t, "_system")
	notices := system.List("/messages?type=delivery.failed")
	require.Len(t, notices, 10)
	first := system.Get("/messages/" + notices[0].Get("id").String())
	require.Equal(t, []string{unmended.ID, ids[0]}, []string{first.Str("data.endpoint_id"), first.Str("data.message_id")})
	require.Equal(t, "not sent: the filter failed at line 1, column 10: a text is not an RFC 3339 time", first.Str("data.error"))
	require.NotContains(t, server.Stdout()+server.Stderr(), "PRIVATE")
	requireVerified(t, server)
}

func TestACostlyFilterIsRefusedAndAStoredOneCanBeMended(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	endpoint := tenant.Endpoint(receiver)
	for i, costly := range []struct{ filter, refusal, failure string }{
		{"[1]" + strings.Repeat(".map(a,{a:a})", 30) + ".size() > 0", "too costly to compile", "too costly to compile"},
		{"[" + strings.Repeat("1,", 120) + "].exists(i, '" + strings.Repeat("a", 2500) + "'.matches('[a-z]{900}x'))", "too costly to run", "cost limit"},
	} {
		refusal := tenant.Post("/endpoints", J{"url": receiver.URL, "filter": costly.filter}).Expect(http.StatusUnprocessableEntity)
		require.Contains(t, string(refusal.Body), costly.refusal)

		// As an earlier version stored it.
		tablesOf(t, server).exec(`UPDATE endpoints SET settings = settings || jsonb_build_object('filter', $$` + costly.filter + `$$::text)`)
		require.Equal(t, costly.filter, tenant.List("/endpoints")[0].Get("filter").String())
		endpoint.Update(paused)
		endpoint.Update(J{"url": receiver.URL + "/moved", "status": "active"})
		tenant.Publish("order.paid", "1")
		require.Contains(t, endpoint.WaitDeliveries(times(i+1, "failed")...)[i].Attempts[0].Error, costly.failure)
	}
	endpoint.Update(J{"filter": "message.data == 1"})
	replay(t, endpoint, J{"select": "failed"})
	endpoint.WaitDeliveries("failed", "failed", "succeeded", "succeeded")
}
