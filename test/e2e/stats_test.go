package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestStatsAreCurrentAndStayTheSameOnceRolledUp(t *testing.T) {
	server, tenant, receiver := setUpAlone(t, broken, ok)
	healing := tenant.Endpoint(receiver, retries("300ms"))
	dead := tenant.Endpoint(blackbox.NewReceiver(t, broken), retries("10ms"), noBreaker)
	other, system := server.Tenant(t), server.TenantNamed(t, "_system")
	alerts := system.Endpoint(blackbox.NewReceiver(t), J{"event_types": []string{"delivery.failed"}})
	publishOne(other)
	publishOne(tenant)
	healing.WaitDeliveries("succeeded")
	dead.WaitDeliveries("failed")
	alerts.WaitDeliveries("succeeded")
	before := healing.Get("/stats").Expect(http.StatusOK)
	assert.Greater(t, before.Get("total.latency_ms.p50").Float(), 300/1.19, "it covers the wait for the retry")
	replay(t, healing, J{"select": "all"})
	healing.WaitDeliveries("succeeded", "succeeded")

	check := func() {
		const counts = "total.[messages,attempts,succeeded,failed_attempts,failed_deliveries,success_rate]"
		assert.JSONEq(t, `[2,5,2,3,1,0.4]`, server.Admin(t).Get("/v1/stats").Get(counts).Raw)
		assert.Equal(t, 1, system.Get("/stats").Int("total.succeeded"), "it counts in its own statistics only")
		assert.JSONEq(t, `[["`+tenant.Name+`",1,5],["`+other.Name+`",1,0]]`,
			server.Admin(t).Get("/v1/stats?group_by=tenant&sort=attempts").Get("groups.#.[tenant,messages,attempts]").Raw)
		assert.JSONEq(t, `[["order.paid",2,5]]`, server.Admin(t).Get("/v1/stats?group_by=type").Get("groups.#.[type,messages,attempts]").Raw)
		assert.JSONEq(t, `[["order.paid",1,5]]`, tenant.Get("/stats?group_by=type").Get("groups.#.[type,messages,attempts]").Raw)
		assert.True(t, server.Admin(t).Get("/v1/stats?group_by=tenant&limit=1").Get("more_groups").Bool())
		assert.Equal(t, 1, server.Admin(t).Get("/v1/stats/slowest").Int("data.#"))
		assert.JSONEq(t, `[1,5,2,3,1,0.4]`, tenant.Get("/stats").Get(counts).Raw)
		assert.JSONEq(t, `[1,0,0,0,0,null]`, other.Get("/stats").Get(counts).Raw)
		assert.JSONEq(t, `[2,0,2,1,0]`, dead.Get("/stats").Get(counts).Raw, "an endpoint has no messages")
		assert.JSONEq(t, `[null,null,null]`, dead.Get("/stats").Get("total.latency_ms.[p50,mean,queue.p50]").Raw)
		assert.Equal(t, before.Str("total.latency_ms"), healing.Get("/stats").Str("total.latency_ms"), "the replay is left out")
	}
	check()
	conn, err := pgx.Connect(t.Context(), server.Env["HOOKLINE_DATABASE_URL"])
	require.NoError(t, err)
	defer conn.Close(t.Context())
	blackbox.Wait(t, "the rollup", func() (done bool) {
		require.NoError(t, conn.QueryRow(t.Context(),
			`SELECT through = (SELECT max(position) FROM hookline.events) FROM hookline.stats_offset`).Scan(&done))
		return done
	})
	check()
}

func TestStatsComeInBoundedSteps(t *testing.T) {
	tenant, _ := setUp(t)
	stats := tenant.Get("/stats?since=2025-03-01T00:00:30%2B05:30&until=2025-03-01T02:10:01%2B05:30&step=1h").Expect(http.StatusOK)
	assert.JSONEq(t, `["2025-02-28T18:30:00Z","2025-02-28T19:30:00Z","2025-02-28T20:30:00Z"]`, stats.Get("steps.#.start").Raw)
	assert.Equal(t, "2025-02-28T20:41:00Z", stats.Str("until"))

	usual := tenant.Get("/stats").Expect(http.StatusOK)
	assert.Equal(t, "15m", usual.Str("step"))
	assert.WithinDuration(t, time.Now().Add(-24*time.Hour), usual.Get("since").Time(), 20*time.Minute)

	for query, field := range map[string]string{
		"step=30s": "step", "step=0s": "step", "step=-1m": "step", "step=hourly": "step", "step=2562047h": "step",
		"since=2025-01-01T00:00:00Z&until=2025-02-01T00:00:00Z&step=1m": "step",
		"since=2999-01-01T00:00:00Z":                                    "since",
		"since=1970-01-01T00:00:00Z":                                    "since",
		"group_by=tenant":                                               "group_by", "group_by=endpoint": "group_by", "group_by=type&sort=name": "sort",
		"until=yesterday": "until",
	} {
		assert.Equal(t, field, tenant.Get("/stats?"+query).Expect(http.StatusUnprocessableEntity).Str("field"), query)
	}
}

func TestATokenSeesOnlyItsTenantsStats(t *testing.T) {
	tenant, receiver := setUp(t, ok)
	other := blackbox.Shared(t).Tenant(t)
	foreign := other.Endpoint(receiver)
	token := tenant.Post("/tokens", J{"scope": "read"}).Expect(http.StatusCreated).Str("token")

	tenant.WithToken(token).Get("/stats").Expect(http.StatusOK)
	tenant.WithToken(token).Get("/endpoints/" + foreign.ID + "/stats").Expect(http.StatusNotFound)
	tenant.WithToken(token).Get("/endpoints/ep_00000000000000000000000000/stats").Expect(http.StatusNotFound)
	tenant.WithToken(token).Get("/endpoints/" + foreign.ID + "/stats/slowest").Expect(http.StatusNotFound)
	tenant.WithToken(token).Get("/endpoints/ep_00000000000000000000000000/stats/slowest").Expect(http.StatusNotFound)
	other.WithToken(token).Get("/stats").Expect(http.StatusForbidden)
	blackbox.Shared(t).Admin(t).WithToken(token).Get("/v1/stats").Expect(http.StatusForbidden)
}
