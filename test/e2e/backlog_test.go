package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// finish waits for the task of a reply, and returns what it has matched.
func finish(t *testing.T, tenant blackbox.Tenant, started *blackbox.Reply) int {
	t.Helper()
	path := "/tasks/" + started.Expect(http.StatusAccepted).Str("id")
	blackbox.WaitEqual(t, "done", "the task", func() string { return tenant.Get(path).Expect(http.StatusOK).Str("status") })
	return tenant.Get(path).Int("matched")
}

func TestAMistakenBurstIsCancelledThroughAKill(t *testing.T) {
	server, tenant, receiver := setUpAlone(t, blackbox.Hang, ok)
	endpoint := tenant.Endpoint(receiver, patient)
	first := publishOne(tenant)
	receiver.WaitRequests(1)
	tenant.PublishAll(blackbox.Numbered("mistake.made", 1100)...)
	between := publishOne(tenant)
	preview := endpoint.Post("/deliveries/cancel", J{"event_types": []string{"mistake.*"}, "dry_run": true}).Expect(http.StatusOK)
	require.Equal(t, 1100, preview.Int("matched"))
	later := tenant.Publish("mistake.made", `{}`)

	db := tablesOf(t, server)
	db.exec(`BEGIN; SELECT FROM backlog WHERE message = (SELECT message FROM backlog ORDER BY message OFFSET 700 LIMIT 1) FOR UPDATE`) // holds the second step up
	started := endpoint.Post("/deliveries/cancel", J{"event_types": []string{"mistake.*"}, "until": preview.Str("until")})
	require.Equal(t, "running", started.Str("status"))
	server.Kill()
	db.exec(`ROLLBACK`)
	server.Restart()

	require.Equal(t, 1100, finish(t, tenant, started))
	receiver.WaitAccepted(first, between, later)
	require.Equal(t, []string{first, first, between, later}, receiver.IDs())
	require.Equal(t, `[1100,["mistake.*"]]`, endpoint.Get("/history?type=backlog.cancelled").Get("data.0.data.[matched,event_types]").Raw)
	require.Equal(t, 1100, endpoint.Post("/replays", J{"select": "missed", "event_types": []string{"mistake.*"}, "until": preview.Str("until"), "dry_run": true}).Int("matched"))
	requireVerified(t, server)
}

func TestDeliveriesAreCancelledByIdsOrTimeAndNeverByAnOversight(t *testing.T) {
	s := newShell(t)
	receiver := blackbox.NewReceiver(t)
	endpoint, other := s.Endpoint(receiver, paused), s.Endpoint(receiver, paused)
	ids := []string{publishOne(s.Tenant), publishOne(s.Tenant), publishOne(s.Tenant), publishOne(s.Tenant), publishOne(s.Tenant)}
	deliveries := endpoint.Deliveries()
	acceptedAt := func(n int) string { return s.Get("/messages/" + ids[n]).Str("accepted_at") }
	cancel := func(request J) *blackbox.Reply { return endpoint.Post("/deliveries/cancel", request) }

	for field, request := range map[string]J{
		"event_types": {"dry_run": false}, "message_ids": {"message_ids": []string{}}, "until": {"since": acceptedAt(2), "until": acceptedAt(1)},
		"delivery_ids[0]": {"delivery_ids": []string{other.Deliveries()[0].ID}}, "types": {"types": []string{"a"}},
	} {
		require.Equal(t, field, cancel(request).Expect(http.StatusUnprocessableEntity).Str("field"))
	}
	require.Contains(t, s.run(1, "cancel", endpoint.ID).Stderr(), "say what to cancel")
	require.Contains(t, s.run(0, "cancel", endpoint.ID, "--since", "1h", "--dry-run").Stdout(), "would be cancelled: 5")
	require.Equal(t, "Deliveries cancelled: 1\n", s.run(0, "cancel", endpoint.ID, "--message-ids", ids[0]).Stdout())
	require.Equal(t, 2, finish(t, s.Tenant, cancel(J{"since": acceptedAt(2), "until": acceptedAt(4)})))
	replay(t, endpoint, J{"message_ids": ids[:1]})
	require.Equal(t, 1, finish(t, s.Tenant, cancel(J{"delivery_ids": []string{deliveries[0].ID, deliveries[4].ID}})), "the replay's delivery is another")
	again := endpoint.WaitDeliveries("cancelled", "paused", "cancelled", "cancelled", "cancelled", "paused")[5]

	once := endpoint.WithHeader("Idempotency-Key", "once")
	task := once.Post("/deliveries/cancel", J{"delivery_ids": []string{again.ID}})
	require.Equal(t, 1, finish(t, s.Tenant, task))
	require.Equal(t, task.Str("id"), once.Post("/deliveries/cancel", J{"delivery_ids": []string{again.ID}}).Str("id"))
	s.server.Tenant(t).Get("/tasks/" + task.Str("id")).Expect(http.StatusNotFound)
	endpoint.Update(active)
	endpoint.WaitDeliveries("cancelled", "succeeded", "cancelled", "cancelled", "cancelled", "cancelled")
	other.WaitDeliveries(times(5, "paused")...)
}

func TestSendNowEndsTheWaitsForRetriesAndTheBreaker(t *testing.T) {
	const failures = 300 // more than one step takes
	s := newShell(t)
	receiver := blackbox.NewReceiver(t, broken)
	endpoint := s.Endpoint(receiver, retries("1h"), noBreaker)
	ids := publishMany(s.Tenant, failures)
	waiting := endpoint.WaitDeliveries(times(failures, "retry")...)

	require.Equal(t, failures, finish(t, s.Tenant, endpoint.Post("/deliveries/send-now", nil)))
	for i, d := range endpoint.WaitDeliveries(times(failures, "retry")...) {
		require.Len(t, d.Attempts, 2)
		require.Equal(t, waiting[i].NextAttemptAt, d.NextAttemptAt)
	}

	endpoint.Update(J{"breaker": J{"failures": 1, "cooldown": "2h"}})
	blackbox.Wait(t, "the breaker to open", func() bool {
		ids = append(ids, publishOne(s.Tenant))
		return endpoint.Read().Str("health.breaker") == "open"
	})
	ids = append(ids, publishOne(s.Tenant))
	receiver.Script(ok)
	endpoint.Post("/deliveries/send-now", J{"dry_run": true}).Expect(http.StatusUnprocessableEntity)
	require.Regexp(t, `^Retries made due: 3\d\d\n$`, s.run(0, "send-now", endpoint.ID).Output())
	receiver.WaitAccepted(ids...)
}

func TestAKeysMessagesAreErasedAsOneTask(t *testing.T) {
	const key, many = "customer-marker", 260 // whose deliveries are more than a step cancels
	server, tenant, receiver := setUpAlone(t, blackbox.Text(http.StatusOK, "seen"))
	s, db := shell{t, tenant, server}, tablesOf(t, server)
	tenant.Endpoint(receiver, J{"event_types": []string{"sent"}})
	waiting := tenant.Endpoints(5, func(int) J { return receiver.Fields(paused) })[0]
	sent := tenant.PublishAll(blackbox.Message{Type: "sent", Data: "1", OrderingKey: key, IdempotencyKey: key})
	db.waitCount(1, "responses")
	tenant.PublishAll(slices.Repeat(keyed(key, "another"), many-1)...)
	neighbour := server.Tenant(t)
	theirs := neighbour.PublishAll(keyed(key)...)[0]

	require.Equal(t, "ordering_key", tenant.Post("/erasures", J{}).Expect(http.StatusUnprocessableEntity).Str("field"))
	require.Equal(t, "Messages that would be erased: 260\n", s.run(0, "erase", "--ordering-key", key, "--dry-run").Stdout())
	require.Equal(t, "Messages erased: 260\n", s.run(0, "erase", "--ordering-key", key).Stdout())
	require.True(t, tenant.Get("/messages/"+sent[0]).Get("erased").Bool())
	require.False(t, neighbour.Get("/messages/"+theirs).Get("erased").Bool())
	require.Equal(t, many-1, waiting.Read().Int("health.pending"))
	for rows, want := range map[string]int{
		"payloads WHERE data IS NULL": many, "finished WHERE status = 'cancelled'": 5 * many, "responses": 0,
		"payloads p WHERE p::text LIKE '%marker%'": 1, "events e WHERE e::text LIKE '%marker%'": 0, "idempotency_keys WHERE key LIKE '%marker%'": 0,
	} {
		require.Equal(t, want, db.count(rows), rows)
	}
	require.Zero(t, finish(t, tenant, tenant.Post("/erasures", J{"ordering_key": key})))
	requireVerified(t, server)
}
