package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestGoodMessagesPassABadOneUnlessOrderingForbids(t *testing.T) {
	t.Parallel()
	for ordering, states := range map[string][]string{
		"best_effort": {"retry", "succeeded", "succeeded", "succeeded"},
		"key":         {"retry", "ordering", "succeeded", "succeeded"},
		"strict":      {"retry", "ordering", "ordering", "ordering"},
	} {
		t.Run(ordering, func(t *testing.T) {
			tenant, receiver := setUp(t, failing("bad"))
			endpoint := tenant.Endpoint(receiver, J{"ordering": ordering, "retry": J{"schedule": []string{"1h"}, "stop_on_4xx": true}})
			messages := keyed("a", "a", "b", "")
			messages[0].Data = `"bad"`
			ids := tenant.PublishAll(messages...)
			endpoint.WaitDeliveries(states...)

			// Once it has failed for good, it blocks nothing.
			receiver.Script(blackbox.Status(404), ok)
			replay(t, endpoint, J{"select": "all", "message_ids": ids[:1]})
			endpoint.WaitDeliveries("failed", "succeeded", "succeeded", "succeeded")
			arrivals := receiver.IDs()
			lastTry := 1 + slices.Index(arrivals[1:], ids[0])
			for i, state := range states {
				if state == "ordering" {
					require.Greater(t, slices.Index(arrivals, ids[i]), lastTry)
				}
			}
		})
	}
}

func TestABlockedKeyWithALongBacklogDelaysNoOther(t *testing.T) {
	const backlog = 5000
	server, tenant, receiver := setUpAlone(t, failing("blocked"))
	endpoint := tenant.Endpoint(receiver, retries("1h"), J{"ordering": "key"})
	blocked := tenant.PublishAll(keyed(times(backlog, "blocked")...)...)
	others := keyed("a", "b", "", "a", "c")
	receiver.WaitAccepted(tenant.PublishAll(others...)...)

	endpoint.Update(paused)
	behind := tenant.PublishAll(others...)
	server.Stop()
	server.Restart()
	endpoint.Update(active)
	receiver.WaitAccepted(behind...)
	receiver.WaitAccepted(tenant.PublishAll(others...)...)
	require.Equal(t, 1+3*len(others), receiver.Count())

	receiver.Script(ok)
	replay(t, endpoint, J{"select": "all", "message_ids": blocked[:1]})
	receiver.WaitAccepted(blocked...)
	requireOrder(t, blocked, receiver.Accepted()[3*len(others):])
}

func TestLooseningTheOrderingFreesTheBacklog(t *testing.T) {
	tenant, receiver := setUp(t, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("1h"), J{"ordering": "strict"})
	tenant.PublishAll(keyed("a", "a", "b")...)
	endpoint.WaitDeliveries("retry", "ordering", "ordering")
	endpoint.Update(J{"ordering": "key"})
	endpoint.WaitDeliveries("retry", "ordering", "succeeded")
	endpoint.Update(J{"ordering": "best_effort"})
	endpoint.WaitDeliveries("retry", "succeeded", "succeeded")
}

func TestTighteningTheOrderingBindsTheBacklog(t *testing.T) {
	tenant, receiver := setUp(t, broken, broken, flaky(3))
	endpoint := tenant.Endpoint(receiver, noBreaker, retries("1h"))
	ids := publishMany(tenant, 2)
	endpoint.WaitDeliveries("retry", "retry")
	endpoint.Update(paused)
	time.Sleep(changeLag)
	ids = append(ids, publishMany(tenant, 50)...)

	endpoint.Update(J{"ordering": "strict", "status": "active"})
	replay(t, endpoint, J{"select": "all", "message_ids": ids[1:2]})
	endpoint.WaitDeliveries(append([]string{"retry"}, times(51, "ordering")...)...)
	endpoint.Update(retries(times(30, "10ms")...))
	receiver.WaitAccepted(ids...)
	requireOrder(t, ids, receiver.Accepted())
}

func TestARateLimitSpacesAttemptsAndSpendsNone(t *testing.T) {
	const count, perSecond = 50, 25
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), J{"rate_limit": perSecond, "max_in_flight": 8})
	start := time.Now()
	receiver.WaitAccepted(publishMany(tenant, count)...)
	endpoint.WaitDeliveries(times(count, "succeeded")...)

	requests := receiver.Requests()
	require.Len(t, requests, count)
	for i, request := range requests {
		require.GreaterOrEqual(t, request.At.Sub(start), time.Duration(i-1)*time.Second/perSecond)
	}
}

func TestMaxInFlightIsReachedAndNotExceeded(t *testing.T) {
	held, release := blackbox.Hold(ok)
	tenant, receiver := setUp(t, held)
	endpoint := tenant.Endpoint(receiver, patient, J{"max_in_flight": 3})
	ids := publishMany(tenant, 5)
	endpoint.WaitDeliveries("in_flight", "in_flight", "in_flight", "queue", "queue")
	require.Len(t, receiver.WaitRequests(3), 3)
	endpoint.Patch("", J{"ordering": "strict", "max_in_flight": 3}).Expect(http.StatusUnprocessableEntity)
	release()
	receiver.WaitAccepted(ids...)
}

func TestAPendingDeliverySaysWhatItIsWaitingFor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer blackbox.Answer
		fields J
		states []string
	}{
		"in_flight and queue": {blackbox.Hang, patient, []string{"in_flight", "queue"}},
		"retry and ordering":  {broken, J{"ordering": "strict"}, []string{"retry", "ordering"}},
		"breaker":             {broken, J{"breaker": J{"failures": 1, "cooldown": "2h"}}, []string{"breaker", "breaker"}},
		"retry_after":         {retryAfter(429, "600"), retries("1s"), []string{"retry_after", "retry_after"}},
		"rate_limit":          {ok, J{"rate_limit": 0.01}, []string{"succeeded", "rate_limit"}},
		"paused":              {ok, paused, []string{"paused", "paused"}},
		"disabled":            {blackbox.Status(410), nil, []string{"failed", "disabled"}},
	} {
		t.Run(name, func(t *testing.T) {
			tenant, receiver := setUp(t, c.answer)
			endpoint := tenant.Endpoint(receiver, retries("1h"), c.fields)
			ids := publishMany(tenant, 2)
			endpoint.WaitDeliveries(c.states...)
			require.Equal(t, c.states[1], tenant.Get("/messages/"+ids[1]).Str("deliveries.0.waiting_for"))
		})
	}
}
