package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func replayedBy(receiver *blackbox.Receiver, id string) (ids []string) {
	for _, request := range receiver.Requests() {
		if request.Header.Get("hookline-replay") == id {
			ids = append(ids, request.Header.Get("webhook-id"))
		}
	}
	return ids
}

// waitProgress waits for a replay's or a job's phase, sent, failed and pending.
func waitProgress(t *testing.T, client blackbox.Client, path, want string) (reply *blackbox.Reply) {
	t.Helper()
	blackbox.WaitEqual(t, want, "the progress", func() string {
		reply = client.Get(path).Expect(http.StatusOK)
		return reply.Get("[phase,sent,failed,pending]").Raw
	})
	return reply
}

func TestGuaranteeLiveMessagesPassABackgroundReplayAndEachKeepsItsOrder(t *testing.T) {
	server, _, _ := setUpAlone(t)
	type subject struct {
		tenant     blackbox.Tenant
		endpoint   blackbox.Endpoint
		receiver   *blackbox.Receiver
		past, live []string
		id         string
	}
	publish := func(s *subject, count int) []string {
		messages := blackbox.Numbered("a", count)
		for i := range messages {
			messages[i].OrderingKey = "one"
		}
		return s.tenant.PublishAll(messages...)
	}
	var subjects []*subject
	for _, ordering := range []string{"strict", "key"} {
		s := &subject{tenant: server.Tenant(t), receiver: blackbox.NewReceiver(t, broken, ok)}
		s.past = publish(s, 300)
		s.endpoint = s.tenant.Endpoint(s.receiver, retries("1h"), J{"ordering": ordering})
		s.id = s.endpoint.Post("/replays", J{"select": "all", "background": true}).Expect(http.StatusAccepted).Str("id")
		s.endpoint.WaitDeliveries(append([]string{"retry"}, times(299, "ordering")...)...)
		s.live = publish(s, 120)
		s.receiver.WaitAccepted(s.live...)
		s.endpoint.WaitField("health.pending", "300")
		subjects = append(subjects, s)
	}
	verified := server.Command("rebuild", "--verify").Run(t)
	require.Zero(t, verified.ExitCode(), verified.Output())
	server.Stop()
	server.Restart()

	for _, s := range subjects {
		s.live = append(s.live, publish(s, 2)...)
		s.receiver.WaitAccepted(s.live...)
		path := "/replays/" + s.id
		require.Equal(t, "done", waitProgress(t, s.endpoint.Client, path, `["sending",0,0,300]`).Str("status"))
		retry := s.endpoint.Post("/replays", J{"message_ids": s.past[:1]}).Expect(http.StatusAccepted).Str("id")
		waitProgress(t, s.endpoint.Client, "/replays/"+retry, `["finished",1,0,0]`)
		waitProgress(t, s.endpoint.Client, path, `["finished",300,0,0]`)
		require.Equal(t, slices.Concat(s.past[:1], s.past), replayedBy(s.receiver, s.id))
		require.Equal(t, s.live, replayedBy(s.receiver, ""))
		require.Len(t, s.endpoint.List(path+"/deliveries?status=succeeded"), 300)
		require.Equal(t, s.past[299], s.endpoint.Get(path+"/deliveries").Str("data.0.message_id"))
		require.Empty(t, s.endpoint.List(path+"/deliveries?status=failed"))
	}
}

func TestARatePacesAReplayWhichSaysWhenItWillEnd(t *testing.T) {
	tenant, receiver := setUp(t)
	publishMany(tenant, 3)
	endpoint := tenant.Endpoint(receiver, J{"ordering": "strict"})
	for _, wrong := range []J{{"rate": 0}, {"rate": -1}, {"rate": 1, "background": false}} {
		wrong["select"] = "all"
		require.Equal(t, "rate", endpoint.Post("/replays", wrong).Expect(http.StatusUnprocessableEntity).Str("field"))
	}
	path := "/replays/" + endpoint.Post("/replays", J{"select": "all", "rate": 0.001}).Expect(http.StatusAccepted).Str("id")
	receiver.WaitAccepted(publishOne(tenant))
	paced := waitProgress(t, endpoint.Client, path, `["sending",1,0,2]`)
	require.WithinDuration(t, time.Now().Add(2000*time.Second), paced.Get("ends_at").Time(), time.Minute)
	endpoint.WaitDeliveries("succeeded", "rate_limit", "ordering", "succeeded")
	endpoint.Delete(path).Expect(http.StatusOK)
	require.Equal(t, 2, waitProgress(t, endpoint.Client, path, `["cancelled",1,0,0]`).Int("cancelled"))
}

func TestAReplayAsOfItsDryRunSendsWhatWasCounted(t *testing.T) {
	held, release := blackbox.Hold(broken)
	tenant, receiver := setUp(t, broken, held, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries())
	ids := publishMany(tenant, 2)
	endpoint.WaitDeliveries("failed", "in_flight")
	count := endpoint.Post("/replays", J{"select": "failed", "dry_run": true}).Expect(http.StatusOK)
	require.Equal(t, 1, count.Int("matched"))

	// One that was in the range fails afterwards, and so does a new one.
	release()
	publishOne(tenant)
	endpoint.WaitDeliveries("failed", "failed", "failed")
	request := J{"select": "failed", "as_of": count.Str("as_of")}
	id := replay(t, endpoint, request).Str("id")
	waitProgress(t, endpoint.Client, "/replays/"+id, `["finished",1,0,0]`)
	require.Equal(t, ids[:1], replayedBy(receiver, id))
	require.Zero(t, replay(t, endpoint, J{"select": "all", "as_of": count.Str("as_of")}).Int("queued"), "both have had an attempt since")

	endpoint.Update(J{"filter": "true"})
	require.Equal(t, "as_of", endpoint.Post("/replays", request).Expect(http.StatusUnprocessableEntity).Str("field"))
}

func TestOneJobReplaysToEveryEndpointThatNeedsItThroughAKill(t *testing.T) {
	server, first, receiver := setUpAlone(t)
	admin, second, unselected := server.Admin(t), server.Tenant(t), server.Tenant(t)
	var failed []blackbox.Endpoint
	receiver.Script(broken)
	for _, tenant := range []blackbox.Tenant{first, second, unselected} {
		endpoint := tenant.Endpoint(receiver, retries())
		publishMany(tenant, 2)
		endpoint.WaitDeliveries("failed", "failed")
		failed = append(failed, endpoint)
	}
	receiver.Script(ok)
	idle := first.Endpoints(3, func(int) J { return receiver.Fields() })
	idle[0].Update(J{"status": "disabled"})
	request := J{"select": "failed", "rate": 0.001, "endpoints": J{"tenants": []string{first.Name, second.Name}}, "dry_run": true}
	count := admin.Post("/v1/replays", request).Expect(http.StatusOK)
	const endpoints = `{"selected":5,"replayed":2,"left_out":1}`
	require.JSONEq(t, `[4,[2,2],`+endpoints+`]`, count.Get("[matched,replays.#.matched,endpoints]").Raw)

	release := blockRouter(t, server)
	request["dry_run"], request["as_of"] = false, count.Str("as_of")
	id := admin.Post("/v1/replays", request).Expect(http.StatusAccepted).Str("id")
	server.Kill()
	release()
	server.Restart()
	path := "/v1/replays/" + id
	require.JSONEq(t, endpoints, waitProgress(t, admin, path, `["sending",2,0,2]`).Get("endpoints").Raw)
	require.Regexp(t, `(?m)^hookline_backlog_age_seconds\{.*"active".*\} 0$`, string(admin.Get("/metrics").Body), "a paced replay is not late")

	// As after a crash before the job noted its progress.
	tablesOf(t, server).exec(`UPDATE replay_jobs SET walked = 0, examined = 0, left_out = 0, open = true`)
	waitProgress(t, admin, path, `["sending",2,0,2]`)
	require.Len(t, admin.List(path+"/replays"), 2)
	require.Equal(t, id, failed[1].Get("/replays").Str("data.0.job_id"))
	require.Empty(t, idle[1].List("/replays"))
	require.Empty(t, failed[2].List("/replays"))
	first.Get("/replays/" + id).Expect(http.StatusNotFound)
	first.Delete("/replays/" + id).Expect(http.StatusNotFound)

	admin.Delete(path).Expect(http.StatusOK)
	require.Equal(t, 2, waitProgress(t, admin, path, `["cancelled",2,0,0]`).Int("cancelled"))
	require.Equal(t, id, admin.Get("/v1/replays").Str("data.0.id"))
	for _, selector := range []J{{"ids": []string{}}, {"tenants": []string{"a b"}}, {"status": "deleted"}, {"event_type": "a.*"}} {
		admin.Post("/v1/replays", J{"select": "all", "endpoints": selector}).Expect(http.StatusUnprocessableEntity)
	}
}
