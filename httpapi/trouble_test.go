package httpapi

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func TestUnhealthyEndpointsAreListedTheWorstFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	url := newReceiver(t, failsOnBad)
	create := func(name, members string) string {
		_, path := f.createEndpoint(url, `,"name":"`+name+`","event_types":["`+name+`"]`+members)
		return path
	}
	send := func(name string, data ...string) {
		for _, each := range data {
			f.publish(`{"type":"` + name + `","data":"` + each + `"}`)
		}
	}
	const noRetries, slowRetry = `,"retry":{"schedule":[]}`, `,"retry":{"schedule":["1h"]}`
	exhausted := create("exhausted", `,"retry":{"schedule":[],"disable_on_exhaustion":true}`)
	losing, failing, stuck := create("losing", noRetries), create("failing", slowRetry), create("stuck", slowRetry)
	lostLongAgo, retrying, reset := create("old", noRetries), create("retrying", slowRetry), create("reset", slowRetry)
	create("paused", `,"status":"paused"`)
	create("off", `,"status":"disabled"`)

	send("old", "bad", "good")
	f.awaitDeliveries(lostLongAgo, "failed succeeded")
	_, err := f.connect().Exec(t.Context(), `UPDATE hookline.events SET occurred_at = occurred_at - interval '25 hours'`)
	require.NoError(t, err)
	send("stuck", "bad", "good")
	f.awaitDeliveries(stuck, "retry succeeded")
	_, err = f.connect().Exec(t.Context(), `UPDATE hookline.backlog SET queued_at = queued_at - interval '16 minutes'`)
	require.NoError(t, err)
	send("exhausted", "bad")
	send("losing", "bad", "bad", "bad", "good")
	send("failing", "bad")
	send("retrying", "bad", "good")
	send("reset", "bad")
	send("paused", "good", "good")
	for endpoint, states := range map[string]string{
		exhausted: "failed", losing: "failed failed failed succeeded", failing: "retry", retrying: "retry succeeded", reset: "retry",
	} {
		f.awaitDeliveries(endpoint, states)
	}
	f.patched(reset, `{"status":"active"}`)
	_, err = f.connect().Exec(t.Context(), `DO $$ BEGIN WHILE hookline.roll_up_stats(1000) LOOP END LOOP; END $$`)
	require.NoError(t, err)

	name := func(e api.Endpoint) string { return e.Name }
	for _, scope := range []string{"/v1", acme} { // they are found in different ways
		const worstFirst = "exhausted losing failing stuck paused off"
		assert.Equal(t, worstFirst, bothWays(f, scope+"/endpoints?health=unhealthy&sort=severity", name))
		assert.Equal(t, worstFirst+" reset retrying old", bothWays(f, scope+"/endpoints?sort=severity", name))
		assert.Equal(t, "off paused stuck failing losing exhausted", bothWays(f, scope+"/endpoints?health=unhealthy", name))
		assert.Equal(t, "reset retrying old", bothWays(f, scope+"/endpoints?health=healthy", name))
	}
	assert.EqualValues(t, 3, f.health(losing).Lost)
	assert.NotNil(t, f.health(stuck).StuckSince)
	assert.Nil(t, f.health(retrying).StuckSince)
}

func TestAFailureThatIsMadeGoodLeavesTheFailures(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var healed atomic.Bool
	_, endpoint := f.createEndpoint(newReceiver(t, failsOnBadUntil(&healed)), `,"retry":{"schedule":[]},"breaker":{"failures":0}`)
	for _, name := range []string{"a", "b", "c"} {
		f.publish(`{"type":"` + name + `","data":"bad"}`)
	}
	f.awaitDeliveries(endpoint, "failed failed failed")
	replay := func(members string) {
		f.post(endpoint+"/replays", `{"select":"failed"`+members+`}`).is(http.StatusAccepted)
	}
	replay(`,"event_types":["a"]`)
	f.awaitDeliveries(endpoint, "failed failed failed failed")
	assert.EqualValues(t, 3, f.health(endpoint).Lost, "a message counts once")

	healed.Store(true)
	replay(`,"event_types":["b"]`)
	deliveries := f.awaitDeliveries(endpoint, "failed failed failed failed succeeded")
	assert.Equal(t, deliveries[1].CreatedAt, deliveries[4].AcceptedAt)
	assert.EqualValues(t, 2, f.health(endpoint).Lost)
	for scope, want := range map[string]string{endpoint: "a c a", acme: "c a a", "/v1": "c a a"} {
		assert.Equal(t, want, bothWays(f, scope+"/deliveries?status=failed&unrecovered=true", func(d api.Delivery) string { return string(d.Type) }))
		assert.Len(t, list[api.Delivery](f, scope+"/deliveries?status=failed"), 4)
		f.get(scope + "/deliveries?unrecovered=true").invalid("unrecovered")
	}

	f.patched(endpoint, `{"status":"paused"}`)
	replay("")
	f.awaitDeliveries(endpoint, "failed failed failed failed succeeded paused paused")
	assert.Zero(t, f.health(endpoint).Lost, "they are on their way")
}

func TestCancellingSaysWhatWasSentAndWhatWasStopped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	answers := make(chan int, 1)
	_, endpoint := f.createEndpoint(newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		select {
		case status := <-answers:
			w.WriteHeader(status)
		case <-t.Context().Done():
		}
	}), `,"retry":{"schedule":["1h"]},"timeout":"30s","ordering":"strict"`)
	start := func(under, body string) string {
		return under + "/replays/" + decode[api.ReplayTerms](f.post(under+"/replays", body), http.StatusAccepted).ID.String()
	}
	progress := func(r *response) api.ReplayProgress { return decode[api.ReplayProgress](r, http.StatusOK) }
	first := f.publish(plainMessage)
	answers <- http.StatusInternalServerError
	f.awaitDeliveries(endpoint, "retry")

	hurried := start(endpoint, `{"message_ids":["`+first.ID.String()+`"]}`)
	f.awaitDeliveries(endpoint, "in_flight")
	assert.Equal(t, api.PhaseSending, progress(f.delete(hurried)).Phase, "the delivery is not the replay's to stop")
	answers <- http.StatusOK
	f.awaitDeliveries(endpoint, "succeeded")
	job := start(acme, `{"select":"all"}`)
	answers <- http.StatusOK
	f.await("the job", func() bool { return progress(f.get(job)).Phase == api.PhaseFinished })
	finished := api.ReplayProgress{Phase: api.PhaseFinished, Matched: 1, Queued: 1, Sent: 1}
	assert.Equal(t, finished, progress(f.delete(hurried)))
	assert.Equal(t, finished, progress(f.delete(job)))
	assert.Empty(t, f.history(endpoint, "type=replay.cancelled"))

	f.publish(plainMessage)
	answers <- http.StatusOK
	f.awaitDeliveries(endpoint, "succeeded succeeded succeeded")
	cut := start(endpoint, `{"select":"all"}`)
	f.awaitDeliveries(endpoint, "succeeded succeeded succeeded in_flight ordering")
	f.delete(cut).is(http.StatusOK)
	f.awaitDeliveries(endpoint, "succeeded succeeded succeeded cancelled cancelled")
	answers <- http.StatusOK
	f.await("the late answer", func() bool { return progress(f.get(cut)).Sent > 0 })
	assert.Equal(t, api.ReplayProgress{Phase: api.PhaseCancelled, Matched: 2, Queued: 2, Sent: 1, Cancelled: 1}, progress(f.get(cut)))

	f.delete(endpoint).is(http.StatusNoContent)
	assert.Equal(t, finished, progress(f.get(hurried)))
}
