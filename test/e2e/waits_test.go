package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestANewURLIsNotHeldByTheOldReceiversRetryAfter(t *testing.T) {
	tenant, old := setUp(t, retryAfter(http.StatusTooManyRequests, "3600"))
	endpoint := tenant.Endpoint(old, retries("10ms"), J{"ordering": "strict"})
	ids := publishMany(tenant, 2)
	held := endpoint.WaitDeliveries("retry_after", "retry_after")[0].NextAttemptAt
	require.WithinDuration(t, held, endpoint.Get("/history?type=attempt.finished").Get("data.0.data.next_attempt_at").Time(), time.Second)

	moved := blackbox.NewReceiver(t)
	endpoint.Update(J{"url": moved.URL, "secret": moved.Secret})
	moved.WaitAccepted(ids...)
	require.Equal(t, 1, old.Count())
}

func TestAShorterCooldownAppliesToAnOpenBreaker(t *testing.T) {
	tenant, receiver := setUp(t, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), J{"breaker": J{"failures": 1, "cooldown": "2h"}})
	id := publishOne(tenant)
	failed := endpoint.WaitDeliveries("breaker")[0].Attempts[0].StartedAt

	require.Equal(t, "open", endpoint.Update(J{"breaker": J{"cooldown": "1h"}}).Str("health.breaker"))
	require.WithinDuration(t, failed.Add(time.Hour), endpoint.WaitDeliveries("breaker")[0].NextAttemptAt, time.Minute)
	endpoint.Update(J{"breaker": J{"cooldown": "1s"}})
	receiver.WaitAccepted(id)
}

func TestAShorterScheduleAppliesToTheBacklog(t *testing.T) {
	const count = 300 // more than one step takes
	server, tenant, receiver := setUpAlone(t, broken)
	endpoint := tenant.Endpoint(receiver, retries("720h", "720h"), noBreaker)
	publishMany(tenant, count)
	waitFor := func(attempts int, delay time.Duration) {
		t.Helper()
		blackbox.WaitEqual(t, count, "the retries to be planned for "+delay.String(), func() (planned int) {
			for _, d := range endpoint.WaitDeliveries(times(count, "retry")...) {
				wait := d.NextAttemptAt.Sub(d.Attempts[len(d.Attempts)-1].StartedAt)
				if len(d.Attempts) == attempts && wait >= delay && wait <= delay+delay/10+time.Minute {
					planned++
				}
			}
			return planned
		})
	}
	waitFor(1, 720*time.Hour)

	endpoint.Update(retries("2h30m0.5s", "1h"))
	waitFor(1, 150*time.Minute)
	requireVerified(t, server)
	endpoint.Post("/deliveries/send-now", nil) // spends no step, and does not bring the old plan back
	waitFor(2, 150*time.Minute)
	endpoint.Update(retries("10ms", "1h")) // that attempt is the schedule's own
	waitFor(3, time.Hour)
	endpoint.Update(retries())
	require.Len(t, endpoint.WaitDeliveries(times(count, "failed")...)[0].Attempts, 4)
	requireVerified(t, server)
}

func TestDiscordIsWaitedForInMillisecondsAndLeftAloneWhenGone(t *testing.T) {
	limited := blackbox.Text(http.StatusTooManyRequests, `{"global": false, "retry_after": 300}`).WithHeader("Retry-After", "300")
	tenant, receiver := setUp(t, limited, limited, ok, blackbox.Text(http.StatusNotFound, `{"message": "Unknown Webhook", "code": 10015}`))
	endpoint := tenant.Endpoint(receiver, retries(), J{"format": "discord", "url": receiver.URL + "/api/webhooks/1/token", "ordering": "strict"})
	publishMany(tenant, 3)
	require.Equal(t, []int{429, 429, 200}, statusCodes(endpoint.WaitDeliveries("succeeded", "failed", "disabled")[0]))
	require.Equal(t, "gone", endpoint.Read().Str("disabled_reason"))
	requests := receiver.Requests()
	require.Len(t, requests, 4)
	require.Equal(t, "/api/webhooks/1/token?wait=true", requests[0].RequestURI)
	require.GreaterOrEqual(t, requests[1].At.Sub(requests[0].At), 300*time.Millisecond)
}
