package httpapi

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

func (f *fixture) history(endpoint, query string) string {
	f.t.Helper()
	events, _ := allPages[api.Event](f, endpoint+"/history?limit=2&"+query)
	return strings.Join(convert.Each(events, func(e api.Event) string { return string(e.Type) }), " ")
}

func TestTheRecordKeepsEachAttemptsURLThroughAMoveAReplayAndDeletion(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	moved := make(chan struct{})
	old := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		select {
		case <-moved:
		case <-t.Context().Done():
		}
		w.WriteHeader(http.StatusBadRequest)
	})
	present := newReceiver(t, failsOnBad)
	_, endpoint := f.createEndpoint(old+"/in?key=marker", `,"retry":{"schedule":[]},"timeout":"30s"`)
	receipt := f.publish(plainMessage)
	f.awaitDeliveries(endpoint, "in_flight")
	f.patched(endpoint, `{"url":"`+present+`"}`)
	close(moved)
	assert.False(t, f.awaitDeliveries(endpoint, "failed")[0].Recovered)
	f.post(endpoint+"/replays", `{"select":"failed"}`).is(http.StatusAccepted)
	f.awaitDeliveries(endpoint, "failed succeeded")
	f.patched(endpoint, `{"url":"`+nowhere+`"}`)
	f.delete(endpoint).is(http.StatusNoContent)

	want := []string{old + "/in?key=" + api.Mask, present}
	for _, deliveries := range [][]api.Delivery{f.awaitDeliveries(endpoint, "failed succeeded"), f.message(receipt).Deliveries} {
		assert.Equal(t, want, convert.Each(deliveries, func(d api.Delivery) string { return convert.ValueOr(d.Attempts[0].URL, "") }))
		assert.Equal(t, []bool{true, false}, convert.Each(deliveries, func(d api.Delivery) bool { return d.Recovered }))
	}
	assert.Equal(t, want, convert.Each(list[api.Event](f, endpoint+"/history?order=asc&type=attempt.finished"),
		func(e api.Event) string { return convert.ValueOr(e.Data.Attempt.URL, "") }))
	f.get(strings.Replace(endpoint, "acme", "other", 1) + "/deliveries").notFound()

	assert.Equal(t, "endpoint.deleted endpoint.updated endpoint.updated endpoint.created", f.history(endpoint, "type=endpoint.*"))
	replayedAt := list[api.Event](f, endpoint+"/history?type=replay.requested")[0].OccurredAt.Format(time.RFC3339Nano)
	assert.Equal(t, "attempt.finished endpoint.updated endpoint.created", f.history(endpoint, "until="+replayedAt))
	assert.Equal(t, "endpoint.updated endpoint.deleted", f.history(endpoint, "order=asc&type=endpoint.*&since="+replayedAt))
	assert.Contains(t, f.get(endpoint+"/history?type=invoice.paid").invalid("type").Detail, "breaker.opened")
}

func TestAPatchThatChangesNothingIsNotRecorded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, endpoint := f.createEndpoint(nowhere+"?key=1", `,"name":"Shop","metadata":{"z":1, "a":[1.10,"<"]},"headers":{"X-Key":"1"},"rate_limit":2`)
	before := f.get(endpoint)
	whole := decode[json.RawMessage](before, http.StatusOK)
	for _, patch := range []string{`{}`, `{"name":"Shop","rate_limit":2.0}`, `{"status":"active"}`, `{"headers":{"X-Key":"1"}}`, `{"metadata":{"z":1}}`, string(whole)} {
		assert.Equal(t, before.header.Get("ETag"), f.patch(endpoint, patch).is(http.StatusOK).header.Get("ETag"), patch)
	}
	require.Equal(t, "endpoint.created", f.history(endpoint, ""))
	f.patched(endpoint, `{"headers":{"X-Key":"2"}}`)
	assert.Equal(t, "endpoint.updated endpoint.created", f.history(endpoint, ""))
}

func TestOnlyWhatHoldsADeliveryBackIsNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	hanging := newReceiver(t, func(_ http.ResponseWriter, r *http.Request, _ []byte) {
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	})
	busy := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, slow := f.createEndpoint(hanging, `,"rate_limit":100,"timeout":"30s"`)
	_, limited := f.createEndpoint(newReceiver(t, failsOnBad), `,"rate_limit":0.01`)
	_, held := f.createEndpoint(busy, `,"retry":{"schedule":["1h"]}`)
	_, heldLonger := f.createEndpoint(busy, `,"retry":{"schedule":["1s"]}`)
	f.post(acme+"/messages/batch", batchOf(plainMessage, plainMessage)).is(http.StatusAccepted)
	f.awaitDeliveries(slow, "in_flight queue")
	f.awaitDeliveries(limited, "succeeded rate_limit")
	f.awaitDeliveries(held, "retry retry_after")
	f.awaitDeliveries(heldLonger, "retry_after retry_after")
}

func TestARetryByHandSpendsNoStepOfTheSchedule(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, endpoint := f.createEndpoint(newReceiver(t, failsOnBad), `,"retry":{"schedule":["1h"]},"breaker":{"failures":0}`)
	receipt := f.publish(`{"type":"a","data":"bad"}`)
	planned := f.awaitDeliveries(endpoint, "retry")[0].NextAttemptAt
	for attempts := 2; attempts <= 3; attempts++ {
		f.post(endpoint+"/replays", `{"message_ids":["`+receipt.ID.String()+`"]}`).is(http.StatusAccepted)
		f.await("the attempt", func() bool { return len(f.message(receipt).Deliveries[0].Attempts) == attempts })
		assert.Equal(t, planned, f.awaitDeliveries(endpoint, "retry")[0].NextAttemptAt)
	}

	// The hour passes. The schedule's four attempts are then made beside the two by hand.
	f.patched(endpoint, `{"status":"paused","retry":{"schedule":["1h","10ms","10ms"]}}`)
	_, err := f.connect().Exec(t.Context(), `UPDATE hookline.events SET due_at = now() WHERE number = 3; UPDATE hookline.backlog SET due_at = now()`)
	require.NoError(t, err)
	f.patched(endpoint, `{"status":"active","ordering":"strict"}`)
	assert.Len(t, f.awaitDeliveries(endpoint, "failed")[0].Attempts, 6)
}
