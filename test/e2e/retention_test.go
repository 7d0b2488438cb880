package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func startForgetful(t *testing.T) (*blackbox.Server, blackbox.Tenant, tables) {
	t.Helper()
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_RETENTION": "2s"})
	return server, server.Tenant(t), tablesOf(t, server)
}

// waitForgotten waits until nothing is left that grows with traffic.
func (db tables) waitForgotten() {
	db.t.Helper()
	for _, table := range []string{"events", "payloads", "responses", "backlog", "finished", "tasks", "carried_facts", "stats", "replays"} {
		db.waitCount(0, table)
	}
	db.waitCount(1, "verdicts")
}

func TestRetentionKeepsWhatIsPendingAndRemovesTheRest(t *testing.T) {
	server, tenant, db := startForgetful(t)
	prompt, late := blackbox.NewReceiver(t, blackbox.Text(500, "no"), blackbox.Text(200, "thanks")), blackbox.NewReceiver(t)
	healthy := tenant.Endpoint(prompt, retries("10ms"), J{"max_in_flight": 8})
	waiting := tenant.Endpoint(late, paused, J{"event_types": []string{"late.*"}})
	pending := tenant.Publish("late.news", `{"kept": true}`)
	ids := publishMany(tenant, 2500)
	prompt.WaitAccepted(append(ids, pending)...)

	db.waitCount(1, "payloads")
	db.waitCount(1, "verdicts")
	db.waitCount(0, "events WHERE id <> (SELECT message_id FROM payloads)")
	tenant.Get("/messages/" + ids[0]).Expect(http.StatusNotFound)
	require.Equal(t, []string{pending}, storedIDs(tenant))
	require.NotEmpty(t, healthy.WaitDeliveries("succeeded")[0].Attempts)
	require.NotEmpty(t, healthy.Read().Str("health.last_success_at"))

	server.Stop()
	requireRebuiltEqual(t, server, db.projections())
	server.Restart()
	waiting.Update(active)
	require.JSONEq(t, `{"kept": true}`, late.WaitRequests(1)[0].Get("data").Raw)
	db.waitForgotten()
	requireVerified(t, server)

	server.Stop()
	server.Restart() // on an empty log
	prompt.WaitAccepted(publishOne(tenant))
}

func TestABackgroundReplayStaysOneWhenRetentionHasTakenItsEvent(t *testing.T) {
	server, tenant, db := startForgetful(t)
	receiver := blackbox.NewReceiver(t)
	holder := tenant.Endpoint(blackbox.NewReceiver(t), paused) // keeps the message, however slow the test
	past := tenant.PublishAll(blackbox.Message{Type: "a", Data: "1", OrderingKey: "one"})
	endpoint := tenant.Endpoint(receiver, paused, J{"ordering": "key", "max_in_flight": 1})
	id := endpoint.Post("/replays", J{"select": "all", "background": true}).Expect(http.StatusAccepted).Str("id")
	tenant.Post("/replays", J{"select": "failed"}).Expect(http.StatusAccepted)
	live := tenant.PublishAll(blackbox.Message{Type: "a", Data: "2", OrderingKey: "one"})
	db.waitCount(0, "tasks")
	requireVerified(t, server)

	db.waitCount(0, "replay_jobs WHERE open")
	holder.Update(active)
	endpoint.Update(active)
	receiver.WaitRequests(2)
	require.Equal(t, append(live, past...), receiver.IDs())
	require.Equal(t, past, replayedBy(receiver, id))
	db.waitForgotten()
	db.waitCount(0, "replay_jobs")
}

func TestRetentionCancelsTheBacklogOfADisabledEndpoint(t *testing.T) {
	server, tenant, db := startForgetful(t)
	receiver, notices := blackbox.NewReceiver(t), listenForExpiry(t, server)
	endpoint := tenant.Endpoint(receiver, paused)
	publishMany(tenant, 1200)
	db.waitCount(1200, "carried_facts")
	endpoint.Update(J{"status": "disabled"})
	endpoint.WaitField("health.pending", "0")
	require.Equal(t, fmt.Sprintf(`[%q,"manual",1200]`, endpoint.ID), notices.WaitRequests(1)[0].Get("data.[endpoint_id,disabled_reason,cancelled]").Raw)
	server.WaitOutput(`"WARN".*a disabled endpoint has not got.*` + endpoint.ID + `","cancelled":1200`)
	requireVerified(t, server)
	db.waitForgotten()
	endpoint.Update(active)
	id := publishOne(tenant)
	receiver.WaitAccepted(id)
	require.Equal(t, []string{id}, receiver.IDs())
	require.Equal(t, 1, notices.Count())
}

func listenForExpiry(t *testing.T, server *blackbox.Server) *blackbox.Receiver {
	t.Helper()
	notices := blackbox.NewReceiver(t)
	server.TenantNamed(t, "_system").Endpoint(notices, J{"event_types": []string{"backlog.expired"}})
	return notices
}

func TestWhatADisabledEndpointMissedDoesNotGoOutOfReachUnannounced(t *testing.T) {
	server, tenant, db := startForgetful(t)
	notices, receiver := listenForExpiry(t, server), blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver, J{"status": "disabled"})
	server.Tenant(t).Endpoint(receiver, J{"status": "disabled"}) // it misses nothing
	publishMany(tenant, 3)
	require.Equal(t, endpoint.ID, notices.WaitRequests(1)[0].Get("data.endpoint_id").String())
	requireVerified(t, server)
	db.waitForgotten()
	require.Equal(t, 1, notices.Count())

	command := server.Command("replay", "--tenant", tenant.Name, endpoint.ID, "--select", "missed").Run(t)
	require.Zero(t, command.ExitCode(), command.Stderr())
	require.Regexp(t, `Out of reach: messages accepted before \d{4}-\S+ are past retention`, command.Stderr())
}

func TestRetentionIsStoredAndEveryNodeFollowsIt(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_RETENTION": "0"})
	db := tablesOf(t, server)
	server.Stop()
	server.Restart(Env{"HOOKLINE_RETENTION": ""})
	server.Peer(Env{"HOOKLINE_RETENTION": "1s", "HOOKLINE_DELIVERY": "off"}).Stop()
	require.Equal(t, 1, db.count("retention WHERE period = '0'"))

	publishOne(server.Tenant(t))
	peer := server.Peer(Env{"HOOKLINE_RETENTION": "1s"})
	peer.WaitOutput(`"WARN".*changes the stored retention.*"from":"0s","to":"1s"`)
	peer.Stop()
	db.waitCount(0, "payloads")
}

func TestRetentionRemovesOldVersionsAndDeletedEndpoints(t *testing.T) {
	server, tenant, db := startForgetful(t)
	receiver := blackbox.NewReceiver(t)
	kept, deleted := tenant.Endpoint(receiver), tenant.Endpoint(receiver, paused)
	created := kept.Read().Get("created_at").Time()
	publishOne(tenant)
	kept.Update(J{"name": "second"})
	kept.Update(J{"name": "third"})
	deleted.Delete("").Expect(http.StatusNoContent)

	db.waitForgotten()
	db.waitCount(1, "endpoints")
	require.Equal(t, 1, db.count("endpoint_snapshots"))
	require.Equal(t, 1, db.count("sealed WHERE id <> owner"))
	require.Empty(t, kept.List("/history"))
	readAt(kept, created).Expect(http.StatusUnprocessableEntity)
	require.Equal(t, "third", readAt(kept, time.Now().Add(time.Hour)).Expect(http.StatusOK).Str("name"))
	requireVerified(t, server)
	receiver.WaitAccepted(publishOne(tenant))
}

func TestIdempotencyKeysOutliveTheirMessagesByADay(t *testing.T) {
	_, tenant, db := startForgetful(t)
	young := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: "young"}
	old := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: "old"}
	ids := tenant.PublishAll(young, old)
	db.exec(`UPDATE idempotency_keys SET accepted_at = now() - CASE key WHEN 'old' THEN interval '24:01' ELSE '23:00' END`)
	db.waitForgotten()
	db.waitCount(1, "idempotency_keys")
	again := tenant.PublishAll(young, old)
	require.Equal(t, ids[0], again[0])
	require.NotEqual(t, ids[1], again[1])
}

func TestAReplayThatReachesBeyondRetentionSaysSo(t *testing.T) {
	server, tenant, db := startForgetful(t)
	removed := publishOne(tenant)
	db.waitForgotten()
	server.Stop()
	server.Restart(Env{"HOOKLINE_RETENTION": "1h"}) // raising it brings nothing back
	id := publishOne(tenant)
	acceptedAt := tenant.Get("/messages/" + id).Str("accepted_at")
	receiver := blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver)

	for since, beyond := range map[any]bool{nil: true, time.Now().Add(-30 * time.Minute): true, acceptedAt: false} {
		count := endpoint.Post("/replays", J{"select": "all", "since": since, "dry_run": true}).Expect(http.StatusOK)
		require.Equal(t, 1, count.Int("matched"))
		require.Equal(t, beyond, count.Get("beyond_retention").Bool(), "since %v", since)
		require.Equal(t, beyond, count.Str("retained_since") != "")
	}
	require.True(t, replay(t, endpoint, J{"select": "all"}).Get("beyond_retention").Bool())
	receiver.WaitAccepted(id)
	endpoint.Post("/replays", J{"message_ids": []string{removed}}).Expect(http.StatusUnprocessableEntity)
}

func TestARetentionOfLessThanASecondStopsTheStart(t *testing.T) {
	t.Parallel()
	serve := blackbox.Command{Args: []string{"serve", "--retention=10ms"}, Env: blackbox.ServerEnv(t)}.Run(t)
	require.Equal(t, 1, serve.ExitCode())
	require.Contains(t, serve.Stderr(), "HOOKLINE_RETENTION")
}
