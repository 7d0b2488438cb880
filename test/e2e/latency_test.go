package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

var latencyParts = []string{"hookline", "queue", "held", "receiver"}

func slowly(by time.Duration) blackbox.Answer {
	return func(w http.ResponseWriter, request *blackbox.Request) {
		time.Sleep(by)
		ok(w, request)
	}
}

// lastLatency waits for the endpoint's newest delivery to succeed, and checks that its parts add up.
func lastLatency(t *testing.T, endpoint blackbox.Endpoint) gjson.Result {
	t.Helper()
	var delivery gjson.Result
	blackbox.Wait(t, "the last delivery", func() bool {
		delivery = endpoint.Get("/deliveries?limit=1").Get("data.0")
		return delivery.Get("status").Str == "succeeded"
	})
	latency, sum := delivery.Get("latency_ms"), int64(0)
	for _, part := range latencyParts {
		require.Equal(t, gjson.Number, latency.Get(part).Type, latency.Raw)
		sum += latency.Get(part).Int()
	}
	require.Equal(t, latency.Get("total").Int(), sum)
	return latency
}

// assertBlamed requires a part to be within a tenth of what the test's clock saw of its cause.
func assertBlamed(t *testing.T, latency gjson.Result, part string, clock time.Duration) {
	t.Helper()
	t.Logf("%s: %s by the clock, in %s", part, clock, latency.Raw)
	assert.InEpsilon(t, clock.Milliseconds(), latency.Get(part).Int(), 0.1, "%s in %s", part, latency.Raw)
}

func TestEachCauseOfDelayIsBlamedOnItsPart(t *testing.T) {
	t.Parallel()
	const delay = 3 * time.Second
	server := blackbox.Start(t, Env{"HOOKLINE_IDLE_AFTER": "300ms"})
	stage := func(fields J, script ...blackbox.Answer) (blackbox.Tenant, *blackbox.Receiver, blackbox.Endpoint) {
		tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, script...)
		return tenant, receiver, tenant.Endpoint(receiver, fields)
	}
	busy, backlogged, busyEndpoint := stage(J{"max_in_flight": 1}, slowly(delay/10))
	slow, _, slowEndpoint := stage(J{}, slowly(delay))
	retried, _, retriedEndpoint := stage(retries(delay.String()), broken, ok)
	paused, _, pausedEndpoint := stage(J{"status": "paused"}, ok)
	locked, _, lockedEndpoint := stage(J{}, ok)

	publishOne(paused)
	pausedSince := time.Now()
	publishOne(slow)
	publishOne(retried)
	publishMany(busy, 11)
	requests := backlogged.WaitRequests(11)
	pausedEndpoint.Update(J{"status": "active"}) // its actor has long stopped
	pausedFor := time.Since(pausedSince)

	assertBlamed(t, lastLatency(t, busyEndpoint), "queue", requests[10].At.Sub(requests[0].At))
	assertBlamed(t, lastLatency(t, slowEndpoint), "receiver", delay)
	assertBlamed(t, lastLatency(t, retriedEndpoint), "held", delay+delay/20) // with half of the jitter
	assertBlamed(t, lastLatency(t, pausedEndpoint), "held", pausedFor)

	// A message can be stored without this table, but an actor cannot read its backlog.
	conn, err := pgx.Connect(t.Context(), server.Env["HOOKLINE_DATABASE_URL"])
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK hookline.tasks`)
	require.NoError(t, err)
	publishOne(locked)
	lockedSince := time.Now()
	time.Sleep(delay)
	_, err = conn.Exec(t.Context(), `COMMIT`)
	require.NoError(t, err)
	lockedFor := time.Since(lockedSince)
	assertBlamed(t, lastLatency(t, lockedEndpoint), "hookline", lockedFor)

	assert.InEpsilon(t, lockedFor.Milliseconds(), locked.Get("/stats").Get("total.latency_ms.hookline.mean").Float(), 0.1)
	stats := busy.Get("/stats")
	assert.Less(t, stats.Get("total.latency_ms.hookline.mean").Float(), stats.Get("total.latency_ms.queue.mean").Float()/2)
	assert.Equal(t, 1, stats.Int("versions.#"))
	for part, endpoint := range map[string]blackbox.Endpoint{"hookline": lockedEndpoint, "queue": busyEndpoint, "receiver": slowEndpoint} {
		assert.Equal(t, endpoint.ID, server.Admin(t).Get("/v1/stats/slowest?part="+part).Str("data.0.endpoint_id"), part)
	}
	assert.Contains(t, string(server.Admin(t).Get("/metrics").Body), `hookline_delivery_latency_part_seconds_count{part="queue"} 15`)
	for arguments, want := range map[string]string{
		"-t " + slow.Name:                `1 delivered(?s).*receiver +3(\.\d+)?s`,
		"--group-by type":                `order.paid +15 +15 +1 `,
		"--slowest --part hookline -n 1": lockedEndpoint.ID + ` +msg_\w+ +[\d.]+s +[\d.]+s +0s +0s`,
	} {
		output := server.Command(append([]string{"stats"}, strings.Fields(arguments)...)...).Run(t).Output()
		t.Log(output)
		assert.Regexp(t, want, output)
	}
}
