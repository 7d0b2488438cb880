package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestOneReplayGivesANewEndpointTenThousandMessagesInOrder(t *testing.T) {
	const count = 10_000
	_, tenant, receiver := setUpAlone(t)
	ids := publishMany(tenant, count)
	done := replay(t, tenant.Endpoint(receiver), J{"select": "missed"})
	require.Equal(t, []int{count, count, 0}, []int{done.Int("matched"), done.Int("queued"), done.Int("skipped")})
	receiver.WaitAccepted(ids...)
	requireOrder(t, ids, receiver.IDs())
}

func TestAReplaySelectsByOutcomeTimeTypeAndID(t *testing.T) {
	t.Parallel()
	// The messages: 0 came before the endpoint, 1 succeeded, 2 and 3 failed, and 3 has another type.
	type past struct{ ids, acceptedAt []string }
	for name, c := range map[string]struct {
		request func(past) J
		want    []int
	}{
		"failed": {func(past) J { return J{"select": "failed"} }, []int{2, 3}},
		"missed": {func(past) J { return J{"select": "missed"} }, []int{0, 2, 3}},
		"all":    {func(past) J { return J{"select": "all"} }, []int{0, 1, 2, 3}},
		"time":   {func(p past) J { return J{"select": "all", "since": p.acceptedAt[1], "until": p.acceptedAt[3]} }, []int{1, 2}},
		"type":   {func(past) J { return J{"select": "failed", "event_types": []string{"user.*"}} }, []int{3}},
		"id":     {func(p past) J { return J{"select": "all", "message_ids": []string{p.ids[3], p.ids[1]}} }, []int{1, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			tenant, receiver := setUp(t, ok, broken, broken, ok)
			p := past{ids: []string{publishOne(tenant)}}
			endpoint := tenant.Endpoint(receiver, retries())
			p.ids = append(p.ids, publishOne(tenant), publishOne(tenant), tenant.Publish("user.created", `{}`))
			states := []string{"succeeded", "failed", "failed"}
			endpoint.WaitDeliveries(states...)
			for _, message := range tenant.List("/messages") {
				p.acceptedAt = append(p.acceptedAt, message.Get("accepted_at").String())
			}

			dryRun := c.request(p)
			dryRun["dry_run"] = true
			require.Equal(t, len(c.want), endpoint.Post("/replays", dryRun).Expect(http.StatusOK).Int("matched"))
			require.Equal(t, len(c.want), replay(t, endpoint, c.request(p)).Int("queued"))
			endpoint.WaitDeliveries(append(states, times(len(c.want), "succeeded")...)...)
			var got []int
			for _, id := range receiver.IDs()[len(states):] {
				got = append(got, slices.Index(p.ids, id))
			}
			require.Equal(t, c.want, got)
			require.Zero(t, endpoint.Post("/replays", J{"select": "failed", "message_ids": receiver.IDs()[len(states):], "dry_run": true}).Int("matched"))
		})
	}
}

func TestAReplaySkipsWhatIsPendingAndRefusesUnknownMessages(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	earlier := publishOne(tenant)
	endpoint := tenant.Endpoint(receiver, paused)
	pending := publishOne(tenant)
	unknown := pending[:len(pending)-8] + "00000000"
	refusal := endpoint.Post("/replays", J{"select": "all", "message_ids": []string{earlier, unknown}, "resume": true})
	require.Contains(t, refusal.Expect(http.StatusUnprocessableEntity).Str("detail"), unknown)
	endpoint.WaitDeliveries("paused")

	// The resumed delivery ends before the replay gets to look at it.
	release := blockRouter(t, server)
	id := endpoint.Post("/replays", J{"select": "all", "resume": true}).Expect(http.StatusAccepted).Str("id")
	endpoint.WaitDeliveries("succeeded")
	release()
	done := waitReplay(t, endpoint, id)
	require.Equal(t, []int{2, 1, 1}, []int{done.Int("matched"), done.Int("queued"), done.Int("skipped")})
	endpoint.WaitDeliveries("succeeded", "succeeded")
	require.Equal(t, []string{pending, earlier}, receiver.IDs(), "a replay queues behind the backlog")
}

func TestResumingWithAReplaySendsTheGapAheadOfNewMessages(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, J{"ordering": "strict"})
	ids := publishMany(tenant, 5)
	receiver.WaitAccepted(ids...)
	endpoint.Update(J{"status": "disabled"})
	ids = append(ids, publishMany(tenant, 1500)...)

	// Each of these is either in the gap or new, and must arrive once and in its place either way.
	meanwhile := produce(t, tenant, 200)
	endpoint.Post("/replays", J{"select": "missed", "resume": true}).Expect(http.StatusAccepted)
	receiver.WaitAccepted(append(ids, meanwhile()...)...)
	endpoint.WaitField("health.pending", "0")
	requireOrder(t, storedIDs(tenant), receiver.IDs())
}

func TestCancellingAReplayCancelsOnlyItsOwnDeliveries(t *testing.T) {
	const count = 3000
	tenant, receiver := setUp(t)
	publishMany(tenant, count)
	endpoint := tenant.Endpoint(receiver, paused, J{"ordering": "strict"})
	before := publishOne(tenant)
	path := "/replays/" + endpoint.Post("/replays", J{"select": "missed"}).Expect(http.StatusAccepted).Str("id")
	after := publishOne(tenant)

	require.Less(t, endpoint.Delete(path).Status, http.StatusMultipleChoices)
	endpoint.WaitField("health.pending", "2")
	endpoint.Update(active)
	receiver.WaitAccepted(before, after)
	require.Equal(t, []string{before, after}, receiver.IDs())
	cancelled := endpoint.Get(path).Expect(http.StatusOK)
	require.Equal(t, "cancelled", cancelled.Str("status"))
	require.Len(t, endpoint.List("/deliveries?status=cancelled"), cancelled.Int("queued"))
}

func TestAReplaySurvivesAKill(t *testing.T) {
	const count = 3000
	server, tenant, receiver := setUpAlone(t)
	ids := publishMany(tenant, count)
	endpoint := tenant.Endpoint(receiver, J{"ordering": "strict"})
	endpoint.Post("/replays", J{"select": "all", "dry_run": true}).Expect(http.StatusOK)

	// While the router cannot write, the replay is sure to be unfinished at the kill.
	release := blockRouter(t, server)
	started := endpoint.Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
	require.Equal(t, "running", started.Str("status"))
	ids = append(ids, publishOne(tenant))
	server.Kill()
	release()
	server.Restart()

	receiver.WaitRequests(1)
	server.Kill()
	server.Restart()
	require.Equal(t, count, waitReplay(t, endpoint, started.Str("id")).Int("queued"))
	receiver.WaitAccepted(ids...)
	requireOrder(t, ids, receiver.Accepted())
	require.Len(t, endpoint.Deliveries(), count+1)
}

// keepEndlessNodes lets a node that a test has made up live until it is deleted. A heartbeat
// would take its expiry for the work of a wrong clock, and give it one more lease.
const keepEndlessNodes = `
	CREATE OR REPLACE FUNCTION public.skip_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
	CREATE OR REPLACE TRIGGER endless BEFORE UPDATE ON hookline.nodes
	FOR EACH ROW WHEN (OLD.expires_at = 'infinity') EXECUTE FUNCTION public.skip_row()`

// blockRouter gives the router's lease to a node that does nothing, until release is called.
func blockRouter(t *testing.T, server *blackbox.Server) (release func()) {
	t.Helper()
	db := tablesOf(t, server)
	db.exec(keepEndlessNodes)
	db.exec(`WITH idle AS (INSERT INTO nodes VALUES (gen_random_uuid(), 1, 'infinity', false, '') RETURNING id)
		UPDATE leases SET node_id = (SELECT id FROM idle), epoch = epoch + 1 WHERE partition = 16`)
	return func() { db.exec(`DELETE FROM nodes WHERE expires_at = 'infinity'`) }
}

func TestAReplayToAllEndpointsSendsOnlyWhatEachWasSubscribedToAndMissed(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	replayAll := func(selection string) string {
		command := server.Command("replay", "--all-endpoints", "--select", selection, "--json").Run(t)
		require.Zero(t, command.ExitCode(), command.Stderr())
		require.NotContains(t, command.Stderr(), "Out of reach")
		return gjson.Get(command.Stdout(), "..#.queued").Raw
	}
	tenant.Publish("order.paid", `{"n":1}`)
	endpoint := tenant.Endpoint(receiver, J{"event_types": []string{"order.*"}, "filter": "message.data.n < 10"})
	alerts := server.TenantNamed(t, "_system").Endpoint(blackbox.NewReceiver(t)) // after the notice of the first
	got := tenant.Publish("order.paid", `{"n":2}`)
	tenant.Publish("user.created", `{"n":3}`)
	tenant.Publish("order.paid", `{"n":10}`)
	tenant.Publish("order.paid", `{}`)
	endpoint.Update(J{"event_types": []string{"*"}, "filter": nil})
	endpoint.WaitDeliveries("succeeded")
	alerts.WaitDeliveries("succeeded")
	require.Equal(t, "[]", replayAll("missed"))

	endpoint.Update(J{"status": "disabled", "filter": "message.data.n < 20"})
	missed := tenant.Publish("user.created", `{"n":11}`)
	tenant.Publish("user.created", `{"n":20}`)
	undecided := tenant.Publish("user.created", `{"n":null}`)
	endpoint.Update(J{"status": "active", "filter": nil})
	require.Equal(t, "[2]", replayAll("missed"))
	endpoint.WaitDeliveries(times(3, "succeeded")...)
	require.Equal(t, []string{got, missed, undecided}, receiver.IDs())

	require.Equal(t, 3, endpoint.Post("/replays", J{"select": "all", "subscribed_only": true, "dry_run": true}).Int("matched"))
	require.Equal(t, 5, replay(t, endpoint, J{"select": "missed"}).Int("queued"), "named, an endpoint gets what came before it too")
}
