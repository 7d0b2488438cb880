package e2e

import (
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func publishOn(tenant blackbox.Tenant, messageType string, channels ...string) string {
	return tenant.Post("/messages", J{"type": messageType, "data": J{}, "channels": channels}).Expect(http.StatusAccepted).Str("id")
}

func TestAnEndpointWithChannelsGetsOnlyTheMessagesThatShareOne(t *testing.T) {
	// A wide fan-out is left to the router, which reads the channels back from the log.
	for name, others := range map[string]int{"in the publish": 0, "by the router": 300} {
		t.Run(name, func(t *testing.T) {
			tenant, receiver := setUp(t)
			tenant.Endpoints(others, func(int) J { return receiver.Fields(paused) })
			all := tenant.Endpoint(receiver, paused, J{"channels": []string{}})
			some := tenant.Endpoint(receiver, paused, J{"channels": []string{"b", "a", "b"}, "event_types": []string{"order.*"}})
			require.JSONEq(t, `["a","b"]`, some.Read().Get("channels").Raw)

			none, both := publishOn(tenant, "order.paid"), publishOn(tenant, "order.paid", "b", "a")
			other, wrongType := publishOn(tenant, "order.paid", "c"), publishOn(tenant, "user.added", "a")
			some.Update(J{"channels": []string{"c"}})
			left, joined := publishOn(tenant, "order.paid", "a"), publishOn(tenant, "order.paid", "a", "c")

			require.Equal(t, []string{none, both, other, wrongType, left, joined}, messageIDs(all.WaitDeliveries(times(6, "paused")...)))
			require.Equal(t, []string{both, joined}, messageIDs(some.Deliveries()))
			require.JSONEq(t, `["a","b"]`, tenant.Get("/messages/"+both).Get("channels").Raw)
			require.JSONEq(t, `["`+other+`","`+joined+`"]`, tenant.Get("/messages?channel=c&order=asc").Get("data.#.id").Raw)

			require.Equal(t, 0, some.Post("/replays", J{"select": "missed", "subscribed_only": true, "dry_run": true}).Expect(http.StatusOK).Int("matched"))
			replay(t, some, J{"select": "missed"})
			require.ElementsMatch(t, []string{both, joined, other}, messageIDs(some.WaitDeliveries(times(3, "paused")...)))
		})
	}
}

func TestFiltersSeeChannelsAndTheOrderingKeyAlsoAfterARestart(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	const filter = `"eu" in message.channels && message.ordering_key.startsWith("shop-") || size(message.channels) == 0 && message.ordering_key == ""`
	live := tenant.Endpoint(receiver, paused, J{"filter": filter})
	channelled := tenant.Endpoint(receiver, paused, J{"channels": []string{"us"}})
	publish := func(key string, channels ...string) string {
		return tenant.Post("/messages", J{"type": "a", "data": 1, "ordering_key": key, "channels": channels}).Expect(http.StatusAccepted).Str("id")
	}
	publish("user-1", "eu")
	wanted := []string{publish("shop-1", "eu"), publish("")}
	require.Equal(t, wanted, messageIDs(live.WaitDeliveries("paused", "paused")))

	server.Stop()
	requireRebuiltEqual(t, server, tablesOf(t, server).projections())
	server.Restart()
	publish("shop-2", "asia")
	inUS := publish("shop-1", "us")
	require.Equal(t, []string{inUS}, messageIDs(channelled.WaitDeliveries("paused")))
	late := tenant.Endpoint(receiver, paused, J{"filter": filter})
	replay(t, late, J{"select": "missed"})
	require.Equal(t, wanted, messageIDs(late.WaitDeliveries("paused", "paused")))
}

func TestChannelsAreASetOfBoundedNames(t *testing.T) {
	tenant, receiver := setUp(t)
	keyed := func(channels ...string) *blackbox.Reply {
		return tenant.Post("/messages", J{"type": "a", "data": 1, "idempotency_key": "k", "channels": channels})
	}
	first := keyed("a", "b").Expect(http.StatusAccepted).Str("id")
	require.Equal(t, first, keyed("b", "a", "a").Str("id"))
	keyed("a").Expect(http.StatusConflict)
	keyed().Expect(http.StatusConflict)

	var many []string
	for n := range 101 {
		many = append(many, strconv.Itoa(n))
	}
	for _, unfit := range []any{"a", []int{1}, []string{""}, []string{"a,b"}, []string{"ša"}, []string{"a\x00"}, []any{nil}, many} {
		for path, body := range map[string]J{"/messages": {"type": "a", "data": 1}, "/endpoints": receiver.Fields()} {
			body["channels"] = unfit
			require.Contains(t, string(tenant.Post(path, body).Expect(http.StatusUnprocessableEntity).Body), "channels")
		}
	}
	tenant.Post("/messages", J{"type": "a", "data": 1, "channels": many[:17]}).Expect(http.StatusUnprocessableEntity)
	endpoint := tenant.Endpoint(receiver, J{"channels": slices.Clone(many[:100])})
	id := publishOn(tenant, "a", many[85:]...)
	require.Equal(t, []string{id}, messageIDs(endpoint.WaitDeliveries("succeeded")))
}
