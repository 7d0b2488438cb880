package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const twentyDays = 20 * 24 * time.Hour

// startWithClock starts a server whose Postgres is so far ahead.
func startWithClock(t *testing.T, ahead time.Duration, env Env) (server *blackbox.Server, shift func(time.Duration)) {
	t.Helper()
	database, shift := pgtest.NewDatabaseWithClock(t)
	shift(ahead)
	return blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database, "HOOKLINE_POLL_INTERVAL": "50ms"}, env), shift
}

// requireFoundByTime checks that a list and a replay of a period have exactly these messages.
func requireFoundByTime(t *testing.T, tenant blackbox.Tenant, endpoint blackbox.Endpoint, since, until time.Time, ids ...string) {
	t.Helper()
	from, to := since.Format(time.RFC3339Nano), until.Format(time.RFC3339Nano)
	var listed []string
	for _, m := range tenant.List("/messages?" + url.Values{"since": {from}, "until": {to}}.Encode()) {
		listed = append(listed, m.Get("id").String())
	}
	require.ElementsMatch(t, ids, listed)
	require.Equal(t, len(ids), endpoint.Post("/replays", J{"select": "all", "since": from, "until": to, "dry_run": true}).Int("matched"))
}

func TestAJumpOfPostgresClockLeavesNoTrace(t *testing.T) {
	t.Parallel()
	server, shift := startWithClock(t, 0, Env{"HOOKLINE_RETENTION": "1h"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint, start := tenant.Endpoint(receiver), time.Now()
	ids := []string{publishOne(tenant)}
	once := func() string {
		return tenant.WithHeader("Idempotency-Key", "k").Post("/endpoints", J{"url": receiver.URL, "event_types": []string{"none"}}).Str("id")
	}
	claimed := once()
	for _, jump := range []time.Duration{twentyDays, -twentyDays} {
		shift(jump)
		ids = append(ids, publishOne(tenant))
		receiver.WaitAccepted(ids...)
		require.Equal(t, claimed, once())
		server.WaitOutput("clocks of Postgres and of this process differ")
		time.Sleep(200 * time.Millisecond) // for some steps of retention, which must do nothing
	}
	shift(0)
	later := time.Now()
	ids = append(ids, publishOne(tenant))
	endpoint.WaitDeliveries(times(4, "succeeded")...)
	requireFoundByTime(t, tenant, endpoint, start, time.Now(), ids...)
	requireFoundByTime(t, tenant, endpoint, later, time.Now(), ids[3])
	require.Equal(t, 4, tenant.Get("/stats").Int("total.messages"))
}

// A process that starts under a wrong clock has nothing else to go by.
func TestWhatAWrongClockDatedHoldsNothingUpOnceItIsRight(t *testing.T) {
	t.Parallel()
	server, shift := startWithClock(t, 0, Env{"HOOKLINE_RETENTION": "1h"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint, start := tenant.Endpoint(receiver, retries("1h"), J{"breaker": J{"failures": 1, "cooldown": "5m"}}), time.Now()
	before := publishOne(tenant)
	endpoint.WaitDeliveries("succeeded")

	server.Stop()
	shift(twentyDays)
	server.Restart()
	receiver.Script(broken)
	during := publishOne(tenant)
	endpoint.WaitDeliveries("succeeded", "retry")
	receiver.Script(blackbox.Status(http.StatusOK))
	shift(0)
	endpoint.WaitDeliveries("succeeded", "succeeded") // neither the retry nor the breaker waits for twenty days

	later := time.Now()
	after := publishOne(tenant)
	endpoint.WaitDeliveries(times(3, "succeeded")...)
	require.WithinRange(t, tenant.Get("/messages/"+after).Get("accepted_at").Time(), later.Truncate(time.Millisecond), time.Now())
	requireFoundByTime(t, tenant, endpoint, later, time.Now(), after)
	requireFoundByTime(t, tenant, endpoint, start, later, before, during)
	requireFoundByTime(t, tenant, endpoint, start, later.Add(time.Hour), before, during, after)
	require.Equal(t, 2, tenant.Get("/stats").Int("total.messages"), "the other is counted under its own date")
	requireVerified(t, server)

	server.Stop()
	server.Restart(Env{"HOOKLINE_RETENTION": "1s"})
	blackbox.WaitEqual(t, 0, "retention to pass what is dated ahead", func() int { return len(tenant.List("/messages")) })
}

func TestRetriesKeepTheirTimesWhenTheTwoClocksDiffer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ atStart, afterwards time.Duration }{
		"Postgres gets 90 s ahead":      {0, 90 * time.Second},
		"the process is an hour behind": {time.Hour, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, shift := startWithClock(t, c.atStart, nil)
			shift(c.afterwards)
			tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, broken, broken, blackbox.Status(http.StatusOK))
			endpoint := tenant.Endpoint(receiver, retries("100ms", "10h"))
			id := publishOne(tenant)
			blackbox.Wait(t, "the first retry", func() bool { return len(endpoint.Deliveries()[0].Attempts) == 2 })
			replay(t, endpoint, J{"message_ids": []string{id}})
			waiting := endpoint.Deliveries()[0]
			require.Less(t, waiting.NextAttemptAt.Sub(waiting.Attempts[1].StartedAt), time.Minute)
			endpoint.WaitDeliveries("succeeded")
			require.Equal(t, 1, tenant.Get("/stats").Int("total.messages"))
		})
	}
}
