package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestWaitingForTheBreakerSpendsNoAttempt(t *testing.T) {
	const cooldown = 500 * time.Millisecond
	tenant, receiver := setUp(t, broken, broken, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("3s"), J{"breaker": J{"failures": 2, "cooldown": cooldown.String()}})
	receiver.WaitAccepted(publishMany(tenant, 50)...)
	endpoint.WaitDeliveries(times(50, "succeeded")...)

	requests := receiver.Requests()
	require.Len(t, requests, 53)
	require.GreaterOrEqual(t, requests[2].At.Sub(requests[1].At), cooldown)
	require.GreaterOrEqual(t, requests[3].At.Sub(requests[2].At), 2*cooldown)
}

// openBreaker returns an endpoint with eight free slots and ten deliveries, whose breaker the first answer has opened.
func openBreaker(tenant blackbox.Tenant, receiver *blackbox.Receiver, fields J) (blackbox.Endpoint, []string) {
	endpoint := tenant.Endpoint(receiver, retries(times(20, "10ms")...), fields,
		J{"max_in_flight": 8, "breaker": J{"failures": 1, "cooldown": "200ms"}})
	ids := publishMany(tenant, 1)
	receiver.WaitRequests(2)
	return endpoint, append(ids, publishMany(tenant, 9)...)
}

func TestProbesThatHangGoOneAtATime(t *testing.T) {
	const timeout = time.Second
	tenant, receiver := setUp(t, broken, blackbox.Hang, blackbox.Hang, ok)
	endpoint, ids := openBreaker(tenant, receiver, J{"timeout": timeout.String()})
	receiver.WaitAccepted(ids...)
	endpoint.WaitField("health.breaker", "closed")

	requests := receiver.Requests()
	require.GreaterOrEqual(t, requests[2].At.Sub(requests[0].At), timeout)
	require.GreaterOrEqual(t, requests[3].At.Sub(requests[0].At), 2*timeout)
	require.NotEmpty(t, endpoint.Deliveries()[0].Attempts[1].Error)
}

func TestAProbeAnswered404ClosesTheBreaker(t *testing.T) {
	probe, answer := blackbox.Hold(blackbox.Status(http.StatusNotFound))
	rest, heal := blackbox.Hold(ok)
	tenant, receiver := setUp(t, broken, probe, rest)
	endpoint, ids := openBreaker(tenant, receiver, patient)
	endpoint.WaitField("health.pending", "10")
	endpoint.WaitField("health.breaker", "half_open")
	require.Equal(t, 2, receiver.Count())

	answer()
	endpoint.WaitField("health.breaker", "closed")
	receiver.WaitRequests(2 + 8)
	heal()
	receiver.WaitAccepted(ids...)
}

func TestTheBacklogDrainsAfterAProbeLosesItsDelivery(t *testing.T) {
	probe, answer := blackbox.Hold(broken)
	tenant, receiver := setUp(t, broken, probe, ok)
	endpoint, ids := openBreaker(tenant, receiver, patient)
	tenant.Delete("/messages/" + ids[0] + "/payload").Expect(http.StatusNoContent)
	blackbox.WaitEqual(t, "cancelled", "the probe's delivery", func() string { return endpoint.Deliveries()[0].Status })
	answer()
	endpoint.WaitDeliveries(append([]string{"cancelled"}, times(9, "succeeded")...)...)
	require.Equal(t, 2+9, receiver.Count())
}

func TestARunOfBadMessagesCannotHoldTheBreakerOpen(t *testing.T) {
	tenant, receiver := setUp(t, failing("bad"))
	tenant.Endpoint(receiver, retries("1h"), J{"ordering": "best_effort", "breaker": J{"failures": 2, "cooldown": "100ms"}})
	ids := tenant.PublishAll(keyed(append(times(30, "bad"), "good")...)...)
	receiver.WaitAccepted(ids[30])
	require.Equal(t, []string{ids[0], ids[1], ids[2], ids[30]}, receiver.IDs()[:4])
}

func TestResumingClosesTheBreaker(t *testing.T) {
	tenant, receiver := setUp(t, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), J{"breaker": J{"failures": 1, "cooldown": "1h"}})
	publishMany(tenant, 2)
	endpoint.WaitDeliveries("breaker", "breaker")
	require.Equal(t, "open", endpoint.Read().Str("health.breaker"))
	require.Equal(t, "closed", endpoint.Update(active).Str("health.breaker"))
	endpoint.WaitDeliveries("succeeded", "succeeded")
}
