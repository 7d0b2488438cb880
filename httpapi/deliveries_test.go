package httpapi

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

// awaitDeliveries waits until the endpoint's deliveries, oldest first, wait for these reasons or have ended so.
func (f *fixture) awaitDeliveries(endpoint, states string) (deliveries []api.Delivery) {
	f.t.Helper()
	f.await(states, func() bool {
		deliveries = list[api.Delivery](f, endpoint+"/deliveries?order=asc")
		return states == strings.Join(convert.Each(deliveries, func(d api.Delivery) string {
			return string(convert.ValueOr(d.WaitingFor, api.WaitReason(d.Status)))
		}), " ")
	})
	return deliveries
}

func (f *fixture) health(endpoint string) api.Health {
	f.t.Helper()
	return decode[api.Endpoint](f.get(endpoint), http.StatusOK).Health
}

// failsOnBad answers 500 to a message that holds "bad".
func failsOnBad(w http.ResponseWriter, _ *http.Request, body []byte) {
	if bytes.Contains(body, []byte(`"bad"`)) {
		w.WriteHeader(http.StatusInternalServerError)
	}
	_, _ = w.Write([]byte("seen"))
}

func TestPendingDeliveriesSayWhatTheyWaitFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	url := newReceiver(t, failsOnBad)
	const slowRetry = `,"retry":{"schedule":["1h"]}`
	_, strict := f.createEndpoint(url, slowRetry+`,"ordering":"strict"`)
	_, byKey := f.createEndpoint(url, slowRetry+`,"ordering":"key"`)
	_, breaking := f.createEndpoint(url, slowRetry+`,"ordering":"best_effort","breaker":{"failures":1,"cooldown":"10m"}`)
	_, hanging := f.createEndpoint(newReceiver(t, func(_ http.ResponseWriter, r *http.Request, _ []byte) {
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}), `,"ordering":"best_effort","timeout":"30s"`)
	f.post(acme+"/messages/batch", batchOf(`{"type":"a","data":"bad","ordering_key":"x"}`,
		`{"type":"a","data":1,"ordering_key":"x"}`, `{"type":"a","data":1,"ordering_key":"y"}`)).is(http.StatusAccepted)

	f.awaitDeliveries(hanging, "in_flight queue queue")
	f.awaitDeliveries(byKey, "retry ordering succeeded")
	first := f.awaitDeliveries(strict, "retry ordering ordering")[0]
	assert.WithinDuration(t, time.Now().Add(63*time.Minute), *first.NextAttemptAt, 5*time.Minute)
	held := f.awaitDeliveries(breaking, "retry breaker breaker")[1]
	health := f.health(breaking)
	assert.Equal(t, api.BreakerOpen, health.Breaker)
	assert.Equal(t, held.NextAttemptAt, health.HeldUntil)
	assert.EqualValues(t, 3, health.Pending)
	assert.Equal(t, &held.CreatedAt, health.OldestPendingAt)

	f.patched(breaking, `{"status":"active"}`)
	f.awaitDeliveries(breaking, "retry succeeded succeeded")
	assert.NotNil(t, f.health(breaking).LastSuccessAt)
	f.patched(strict, `{"status":"disabled"}`)
	f.awaitDeliveries(strict, "disabled disabled disabled")
	f.peer(func(o *setup) { o.DeliveryOff = true }).awaitDeliveries(byKey, "retry ordering succeeded")
}

func TestResponsesBecomeText(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"a\x00b\xffc":                      "a\x00b\uFFFDc",
		strings.Repeat("x", 1023) + "\xc3": strings.Repeat("x", 1023),
		strings.Repeat("\xffa", 512):       strings.Repeat("\uFFFDa", 256),
	} {
		assert.Equal(t, want, responseText([]byte(body)))
	}
}

func TestErasingAMessageTakesItsDataResponsesAndDeliveries(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, endpoint := f.createEndpoint(newReceiver(t, failsOnBad), `,"retry":{"schedule":["10ms","1h"]}`)
	receipt := f.publish(`{"type":"a","data":"bad"}`)
	f.await("two attempts", func() bool {
		deliveries := f.message(receipt).Deliveries
		return len(deliveries) == 1 && len(deliveries[0].Attempts) == 2
	})
	for i, attempt := range f.message(receipt).Deliveries[0].Attempts {
		assert.Equal(t, i+1, attempt.Number)
		assert.Equal(t, api.Answer{DurationMS: attempt.DurationMS, StatusCode: new(500), ResponseBody: "seen"}, attempt.Answer)
	}

	for range 2 {
		f.delete(acme + "/messages/" + receipt.ID.String() + "/payload").is(http.StatusNoContent)
	}
	attempts := f.awaitDeliveries(endpoint, "cancelled")[0].Attempts
	assert.Equal(t, []string{"", ""}, convert.Each(attempts, func(a api.Attempt) string { return a.ResponseBody }))
	erased := f.message(receipt)
	assert.True(t, erased.Erased)
	assert.Equal(t, "null", string(erased.Data))
	f.post(endpoint+"/replays", `{"message_ids":["`+receipt.ID.String()+`"]}`).invalid("message_ids[0]")
	count := decode[api.ReplayCount](f.post(endpoint+"/replays", `{"select":"all","dry_run":true}`), http.StatusOK)
	assert.Equal(t, api.ReplayTally{AsOf: count.AsOf, Matched: 1, Skipped: 1}, count.ReplayTally)
}

func failsOnBadUntil(healed *atomic.Bool) func(http.ResponseWriter, *http.Request, []byte) {
	return func(w http.ResponseWriter, r *http.Request, body []byte) {
		if !healed.Load() {
			failsOnBad(w, r, body)
		}
	}
}

func TestReplayIsCountedFollowedAndCancelled(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var healed atomic.Bool
	_, endpoint := f.createEndpoint(newReceiver(t, failsOnBadUntil(&healed)), `,"retry":{"schedule":[]}`)
	good, bad := f.publish(plainMessage), f.publish(`{"type":"b","data":"bad"}`)
	f.awaitDeliveries(endpoint, "succeeded failed")
	f.patched(endpoint, `{"status":"paused"}`)
	start := func(body string) api.Replay {
		return decode[api.Replay](f.post(endpoint+"/replays", body), http.StatusAccepted)
	}

	count := decode[api.ReplayCount](f.post(endpoint+"/replays", `{"select":"failed","dry_run":true}`), http.StatusOK)
	assert.Equal(t, api.ReplayTally{AsOf: count.AsOf, Matched: 1}, count.ReplayTally)
	assert.Empty(t, list[api.Replay](f, endpoint+"/replays"))

	replay := start(`{"message_ids":["` + good.ID.String() + `","` + bad.ID.String() + `"]}`)
	path := endpoint + "/replays/" + replay.ID.String()
	f.await("the replay", func() bool {
		replay = decode[api.Replay](f.get(path), http.StatusOK)
		return replay.Status == api.ReplayDone
	})
	assert.Equal(t, []int64{2, 2, 0}, []int64{replay.Matched, replay.Queued, replay.Skipped})
	f.awaitDeliveries(endpoint, "succeeded failed paused paused")
	assert.Equal(t, api.ReplayCancelled, decode[api.Replay](f.delete(path), http.StatusOK).Status)
	f.awaitDeliveries(endpoint, "succeeded failed cancelled cancelled")

	healed.Store(true)
	start(`{"select":"missed","event_types":["b"],"resume":true}`)
	all := f.awaitDeliveries(endpoint, "succeeded failed cancelled cancelled succeeded")
	assert.Equal(t, []bool{false, true, true}, convert.Each(f.message(bad).Deliveries, func(d api.Delivery) bool { return d.Replayed }))
	for _, status := range []api.DeliveryStatus{api.DeliveryPending, api.DeliverySucceeded, api.DeliveryFailed, api.DeliveryCancelled} {
		want := slices.DeleteFunc(slices.Clone(all), func(d api.Delivery) bool { return d.Status != status })
		for _, order := range []string{"asc", "desc"} {
			got, _ := allPages[api.Delivery](f, endpoint+"/deliveries?limit=1&order="+order+"&status="+string(status))
			require.ElementsMatch(t, want, got, status)
		}
	}

	for body, field := range map[string]string{
		`{}`: "select", `{"select":"some"}`: "select", `{"select":"all","message_ids":[]}`: "message_ids", `{"message_ids":["17"]}`: "message_ids[0]",
		`{"select":"all","since":"today"}`: "since", `{"select":"all","event_types":["a b"]}`: "event_types[0]", `{"select":"all","dry_run":"true"}`: "dry_run",
	} {
		f.post(endpoint+"/replays", body).invalid(field)
	}
}
