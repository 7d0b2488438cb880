package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestADeletedTenantVanishesAtOnceAndIsRemovedAcrossAKill(t *testing.T) {
	const count = 2500
	server, tenant, receiver := setUpAlone(t, blackbox.Text(200, "thanks"))
	db := tablesOf(t, server)
	neighbour := server.Tenant(t)
	neighbourID := publishOne(neighbour)

	old := tenant.Endpoint(receiver, J{"external_id": "main", "max_in_flight": 8})
	silent := blackbox.NewReceiver(t)
	tenant.Endpoint(silent, paused)
	// More than one append deletes.
	tenant.Endpoints(250, func(int) J { return silent.Fields(J{"event_types": []string{"never"}}) })
	messages := blackbox.Numbered("order.paid", count)
	for n := range messages {
		messages[n].IdempotencyKey = fmt.Sprint(n)
	}
	ids := tenant.PublishAll(messages...)
	receiver.WaitAccepted(ids...)
	oldReplay := replay(t, old, J{"select": "failed"}).Str("id")
	tenant.Delete("/messages/" + ids[1] + "/payload").Expect(http.StatusNoContent)
	token := tenant.WithToken(tenant.Post("/tokens", J{"scope": "read"}).Expect(http.StatusCreated).Str("token"))
	token.Get("/messages").Expect(http.StatusOK)
	source := tenant.Post("/sources", J{"name": "shop", "type": "shop", "verify": J{"scheme": "token", "secret": "a-secret-of-the-source"}}).
		Expect(http.StatusCreated).Str("path")
	db.waitCount(1, `stats_offset WHERE through >= (SELECT max(position) FROM events)`)

	// With this lock held nothing is removed, so whatever does not show is hidden.
	blocker := tablesOf(t, server)
	blocker.exec(`BEGIN; SELECT FROM retention FOR SHARE`)
	tenant.Delete("").Expect(http.StatusNoContent)

	token.Get("/messages").Expect(http.StatusUnauthorized)
	server.Admin(t).WithToken("a-secret-of-the-source").Post(source, `{}`).Expect(http.StatusNotFound)
	for _, list := range []string{"/endpoints", "/messages", "/messages?idempotency_key=0", "/tokens", "/sources"} {
		require.Empty(t, tenant.List(list), list)
	}
	for _, path := range []string{"", "/history", "/deliveries", "/stats", "/replays/" + oldReplay} {
		old.Get(path).Expect(http.StatusNotFound)
	}
	tenant.Get("/messages/" + ids[0]).Expect(http.StatusNotFound)
	tenant.Delete("/messages/" + ids[0] + "/payload").Expect(http.StatusNotFound)
	require.ElementsMatch(t, []string{"_system", neighbour.Name}, fieldOfEach(server.Admin(t).List("/v1/tenants"), "name"))

	// The successor uses the same names.
	successor := blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(successor, J{"external_id": "main"})
	reused := blackbox.Message{Type: "user.created", Data: `{}`, IdempotencyKey: "0"}
	id := tenant.PublishAll(reused)[0]
	endpoint.WaitDeliveries("succeeded")
	requireOnlyTheSuccessor := func() {
		t.Helper()
		require.Equal(t, []string{id}, storedIDs(tenant))
		require.Equal(t, []string{id}, tenant.PublishAll(reused))
		require.Equal(t, 1, endpoint.Post("/replays", J{"select": "all", "dry_run": true}).Int("matched"))
		endpoint.Post("/replays", J{"message_ids": ids[:1]}).Expect(http.StatusUnprocessableEntity)
		stats := tenant.Get("/stats").Expect(http.StatusOK)
		require.Equal(t, []int{1, 1}, []int{stats.Int("total.messages"), stats.Int("total.attempts")})
		requireVerified(t, server)
	}
	requireOnlyTheSuccessor()
	require.Greater(t, db.count("payloads"), count, "nothing has been removed yet")

	server.Kill()
	blocker.exec(`ROLLBACK`)
	server.Restart()
	db.waitCount(0, "tasks WHERE NOT done")
	requireOnlyTheSuccessor()
	for rows, want := range map[string]int{
		"payloads JOIN events USING (position) WHERE tenant <> '_system'": 2,
		"events WHERE tenant = '" + tenant.Name + "'":                     3, // the deletion, the endpoint, the message
		"events WHERE kind = 'attempt.finished'":                          1,
		"sealed WHERE owner <> '00000000-0000-0000-0000-000000000000'":    1,

		"endpoints": 1, "finished": 1, "idempotency_keys": 1, "tasks": 1,
		"backlog": 0, "responses": 0, "tokens": 0, "sources": 0, "endpoint_snapshots": 0,
	} {
		require.Equal(t, want, db.count(rows), rows)
	}
	require.Zero(t, silent.Count())
	require.Equal(t, []string{neighbourID}, storedIDs(neighbour))
	server.Stop()
	requireRebuiltEqual(t, server, db.projections())
}

func TestDeletingAnUnknownTenantSucceeds(t *testing.T) {
	tenant, receiver := setUp(t)
	tenant.Delete("").Expect(http.StatusNoContent)
	tenant.Delete("").Expect(http.StatusNoContent)
	tenant.Post("/messages", J{"type": "order.paid", "data": 1}).Expect(http.StatusGone)
	tenant.Endpoint(receiver)
	require.Equal(t, []string{publishOne(tenant)}, storedIDs(tenant))
}

func TestATenantIsDeletedWithMoreEndpointsThanOneAppendTakes(t *testing.T) {
	tenant, receiver := setUp(t)
	tenant.Endpoints(400, func(int) J { return receiver.Fields() })
	tenant.Delete("").Expect(http.StatusNoContent)
	require.Empty(t, tenant.List("/endpoints"))
}
