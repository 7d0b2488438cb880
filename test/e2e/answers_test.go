package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestRedirectsAreRecordedAndNeverFollowed(t *testing.T) {
	tenant, target := setUp(t)
	codes := []int{301, 302, 303, 307, 308}
	var script []blackbox.Answer
	for _, code := range codes {
		script = append(script, blackbox.Status(code).WithHeader("Location", target.URL))
	}
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, script...), retries(times(len(codes)-1, "10ms")...))
	publishOne(tenant)
	require.Equal(t, codes, statusCodes(endpoint.WaitDeliveries("failed")[0]))
	require.Zero(t, target.Connections())
}

func TestAResponseOfAnyBytesIsRecordedOnce(t *testing.T) {
	tenant, receiver := setUp(t, blackbox.Text(http.StatusOK, "a\x00b\xff"+strings.Repeat("x", 1019)+"€ and more"))
	endpoint := tenant.Endpoint(receiver)
	publishOne(tenant)
	attempts := endpoint.WaitDeliveries("succeeded")[0].Attempts
	require.Len(t, attempts, 1)
	require.Contains(t, attempts[0].ResponseBody, strings.Repeat("x", 1000))
	require.NotContains(t, attempts[0].ResponseBody, "more")
	require.True(t, utf8.Valid(endpoint.Get("/deliveries").Body))
	require.Equal(t, 1, receiver.Count())
}

func TestA200SucceedsWhateverHappensToItsBody(t *testing.T) {
	stream := func(chunk string, pause time.Duration) blackbox.Answer {
		return func(w http.ResponseWriter, _ *blackbox.Request) {
			w.WriteHeader(http.StatusOK)
			for err := error(nil); err == nil; time.Sleep(pause) {
				_, _ = io.WriteString(w, chunk)
				err = http.NewResponseController(w).Flush()
			}
		}
	}
	endless, dripping := stream(strings.Repeat("x", 1<<16), 0), stream("x", 50*time.Millisecond)
	short := blackbox.Text(http.StatusOK, "x").WithHeader("Content-Length", "100")
	tenant, receiver := setUp(t, endless, dripping, short)
	endpoint := tenant.Endpoint(receiver, retries(), J{"timeout": "5s"})
	publishMany(tenant, 3)
	for _, delivery := range endpoint.WaitDeliveries(times(3, "succeeded")...) {
		require.LessOrEqual(t, len(delivery.Attempts[0].ResponseBody), 1024)
	}
}

func TestAnIdleConnectionThatClosesCostsNoAttempt(t *testing.T) {
	tenant, receiver := setUp(t, ok, blackbox.Drop, ok)
	endpoint := tenant.Endpoint(receiver, retries(), J{"breaker": J{"failures": 1}})
	publishOne(tenant)
	endpoint.WaitDeliveries("succeeded")
	publishOne(tenant)
	require.Equal(t, []int{200}, statusCodes(endpoint.WaitDeliveries("succeeded", "succeeded")[1]))
	require.Equal(t, 3, receiver.Count())
	require.Equal(t, 2, receiver.Connections())
	require.Equal(t, "closed", endpoint.Read().Str("health.breaker"))
}

func retryAfter(status int, value string) blackbox.Answer {
	return blackbox.Status(status).WithHeader("Retry-After", value)
}

func TestRetryAfterInSecondsHoldsTheWholeEndpoint(t *testing.T) {
	tenant, receiver := setUp(t, retryAfter(http.StatusTooManyRequests, "3"), ok)
	tenant.Endpoint(receiver, retries("10ms"))
	receiver.WaitAccepted(publishMany(tenant, 2)...)
	requests := receiver.Requests()
	require.GreaterOrEqual(t, requests[1].At.Sub(requests[0].At), 3*time.Second)
}

func TestLongRetryAftersAreHonouredUpToAnHourAcrossARestart(t *testing.T) {
	server, tenant, _ := setUpAlone(t)
	date := time.Now().Add(30 * time.Minute).UTC().Truncate(time.Second)
	dated := blackbox.NewReceiver(t, retryAfter(http.StatusServiceUnavailable, date.Format(http.TimeFormat)))
	huge := blackbox.NewReceiver(t, retryAfter(http.StatusTooManyRequests, "9999999999"))
	sensitive := J{"breaker": J{"failures": 1}}
	untilDate, capped := tenant.Endpoint(dated, retries("10ms"), sensitive), tenant.Endpoint(huge, retries("10ms"), sensitive)
	publishOne(tenant)
	require.WithinDuration(t, date, untilDate.WaitDeliveries("retry_after")[0].NextAttemptAt, time.Second)
	delivery := capped.WaitDeliveries("retry_after")[0]
	require.WithinDuration(t, delivery.Attempts[0].StartedAt.Add(time.Hour), delivery.NextAttemptAt, time.Minute)

	server.Kill()
	server.Restart()
	witness := blackbox.NewReceiver(t)
	tenant.Endpoint(witness)
	witness.WaitAccepted(publishOne(tenant))
	for _, endpoint := range []blackbox.Endpoint{untilDate, capped} {
		endpoint.WaitDeliveries("retry_after", "retry_after")
		require.Equal(t, "closed", endpoint.Read().Str("health.breaker"))
	}
	server.Stop()
	require.Equal(t, 2, dated.Count()+huge.Count())
}

func TestAnUnusableRetryAfterIsAnOrdinaryFailure(t *testing.T) {
	tenant, receiver := setUp(t,
		retryAfter(http.StatusServiceUnavailable, "Sun, 06 Nov 1994 08:49:37 GMT"),
		retryAfter(http.StatusTooManyRequests, "-1"),
		retryAfter(http.StatusServiceUnavailable, "soon"),
		retryAfter(http.StatusServiceUnavailable, "0"))
	endpoint := tenant.Endpoint(receiver, retries(times(9, "10ms")...), J{"breaker": J{"failures": 4, "cooldown": "1h"}})
	publishOne(tenant)
	require.Equal(t, []int{503, 429, 503, 503}, statusCodes(endpoint.WaitDeliveries("breaker")[0]))
}

func TestNDelaysMakeNPlusOneAttempts(t *testing.T) {
	t.Parallel()
	const lastDelay = 300 * time.Millisecond
	for _, delays := range []int{0, 2, 99} {
		t.Run(fmt.Sprint(delays), func(t *testing.T) {
			tenant, receiver := setUp(t, broken)
			schedule := times(delays, "10ms")
			if delays > 0 {
				schedule[delays-1] = lastDelay.String()
			}
			endpoint := tenant.Endpoint(receiver, noBreaker, retries(schedule...))
			publishOne(tenant)
			receiver.WaitRequests(delays + 1)
			attempts, requests := endpoint.WaitDeliveries("failed")[0].Attempts, receiver.Requests()
			require.Len(t, requests, delays+1)
			require.Len(t, attempts, delays+1)
			require.Equal(t, delays+1, attempts[delays].Number)
			if delays > 0 {
				require.GreaterOrEqual(t, requests[delays].At.Sub(requests[delays-1].At), lastDelay)
			}
		})
	}
}

func TestStopOn4xxEndsADeliveryExceptAt408And429(t *testing.T) {
	tenant, receiver := setUp(t, blackbox.Status(408), blackbox.Status(429), blackbox.Status(302), blackbox.Status(422), ok)
	endpoint := tenant.Endpoint(receiver, J{"retry": J{"schedule": times(9, "10ms"), "stop_on_4xx": true}})
	publishOne(tenant)
	require.Equal(t, []int{408, 429, 302, 422}, statusCodes(endpoint.WaitDeliveries("failed")[0]))
	receiver.WaitAccepted(publishOne(tenant))
}

func TestADisabledEndpointKeepsItsBacklogAndCollectsNothing(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		answer blackbox.Answer
		codes  []int
	}{
		"gone":      {blackbox.Status(http.StatusGone), []int{410}},
		"exhausted": {broken, []int{500, 500}},
	} {
		t.Run(reason, func(t *testing.T) {
			tenant, receiver := setUp(t, c.answer)
			endpoint := tenant.Endpoint(receiver, J{"ordering": "strict", "retry": J{"schedule": []string{"10ms"}, "disable_on_exhaustion": true}})
			ids := publishMany(tenant, 2)
			require.Equal(t, c.codes, statusCodes(endpoint.WaitDeliveries("failed", "disabled")[0]))
			require.Equal(t, reason, endpoint.Read().Str("disabled_reason"))
			require.Equal(t, len(c.codes), receiver.Count())
			publishOne(tenant)

			receiver.Script(ok)
			require.Empty(t, endpoint.Update(J{"status": "active", "catch_up": false}).Str("disabled_reason"))
			ids = append(ids, publishOne(tenant))
			require.Equal(t, ids, messageIDs(endpoint.WaitDeliveries("failed", "succeeded", "succeeded")))
		})
	}
}
