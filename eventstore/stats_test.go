package eventstore_test

import (
	"cmp"
	"log/slog"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// generatedLog is a store whose log was written by SQL, with times of the test's choosing.
type generatedLog struct {
	*eventstore.Store
	tb   testing.TB
	conn *pgx.Conn
}

var generatedStart = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

// generateLog gives each of count messages one attempt. Endpoint n belongs to tenant "t(n % tenants)".
func generateLog(tb testing.TB, count, endpoints, tenants int, span time.Duration) *generatedLog {
	tb.Helper()
	config, err := pgx.ParseConfig(pgtest.NewMigratedDatabase(tb))
	require.NoError(tb, err)
	keyring, err := secrets.ParseKeys(secrets.GenerateKey())
	require.NoError(tb, err)
	g := &generatedLog{tb: tb}
	g.Store, err = eventstore.Open(tb.Context(), config, 0, keyring, slog.New(slog.DiscardHandler))
	require.NoError(tb, err)
	tb.Cleanup(g.Close)
	g.conn, err = pgx.ConnectConfig(tb.Context(), config)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = g.conn.PgConn().Conn().Close() })

	g.exec(`INSERT INTO hookline.endpoints (id, created, version, resumed, created_at, updated_at, details, tenant, settings)
		SELECT lpad(to_hex(n + 1), 32, '0')::uuid, n, n, n, now(), now(), gen_random_uuid(), 't' || n % $2::int, '{"status": "active"}'
		FROM generate_series(0, $1::int - 1) n`, endpoints, tenants)
	g.exec(`SELECT setseed(0.5), setval('hookline.positions', 2 * $1::int)`, count)
	g.exec(`INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, endpoint_id, cause, message, queued_at, started_at, duration_us, result, type)
		SELECT e.*, 'type' || n % 5 FROM (SELECT n, n % $2::int AS endpoint, $4::timestamptz + $5::interval / $1::int * n AS at, random() AS r, random() AS s
		                 FROM generate_series(0, $1::int - 1) n) g,
		LATERAL (VALUES
			(2 * n + 1, at, gen_random_uuid(), 'message.published'::hookline.event_kind, 't' || endpoint % $3::int,
			 NULL::uuid, NULL::int, NULL::int, NULL::timestamptz, NULL::timestamptz, NULL::int, NULL::hookline.delivery_status),
			(2 * n + 2, at, gen_random_uuid(), 'attempt.finished', NULL, lpad(to_hex(endpoint + 1), 32, '0')::uuid,
			 2 * n + 1 + (n % 11 = 0)::int, 2 * n + 1, at - interval '1 ms' * exp(12 * r ^ 4), at, (500 * exp(6 * s))::int,
			 (CASE n % 13 WHEN 0 THEN 'failed' WHEN 1 THEN 'pending' ELSE 'succeeded' END)::hookline.delivery_status)) e`,
		count, endpoints, tenants, generatedStart, span)
	// Every seventh is left as an earlier version stored it.
	g.exec(`UPDATE hookline.events SET (hookline_us, queue_us, held_us) = (
		SELECT waited - queue - held, nullif(queue, 0), nullif(held, 0)
		FROM (SELECT (date_part('epoch', started_at - queued_at) * 1e6)::bigint AS waited) w,
		     LATERAL (SELECT waited / 4 * (position % 3) AS queue, waited / 4 * (position % 17 = 0)::int AS held) p)
		WHERE result IS NOT NULL AND position % 7 <> 0`)
	return g
}

func generatedEndpoint(n byte) engine.EndpointID { return engine.EndpointID{15: n + 1} }

func (g *generatedLog) exec(sql string, args ...any) {
	g.tb.Helper()
	_, err := g.conn.Exec(g.tb.Context(), sql, args...)
	require.NoError(g.tb, err)
}

func (g *generatedLog) count(from string) (count int) {
	g.tb.Helper()
	require.NoError(g.tb, g.conn.QueryRow(g.tb.Context(), `SELECT count(*) FROM `+from).Scan(&count))
	return count
}

func (g *generatedLog) rollUp() {
	for more := true; more; {
		var err error
		more, err = g.Upkeep.RollUpStats(g.tb.Context())
		assert.NoError(g.tb, err)
	}
}

// requireTally compares with what the events themselves say.
func (g *generatedLog) requireTally(got *query.Tally, q query.StatsQuery, messageType string, since, until time.Time) {
	g.tb.Helper()
	var (
		want                 [4]int64
		latencies, durations []time.Duration
		parts                [][]int64
	)
	require.NoError(g.tb, g.conn.QueryRow(g.tb.Context(), `
		SELECT count(type.message), count(result), count(*) FILTER (WHERE result = 'succeeded'), count(*) FILTER (WHERE result = 'failed'),
		       array_agg(started_at - queued_at + took) FILTER (WHERE result = 'succeeded' AND cause = e.message),
		       array_agg(took) FILTER (WHERE took IS NOT NULL),
		       array_agg(hookline.latency_of(e)) FILTER (WHERE result = 'succeeded' AND cause = e.message AND hookline_us IS NOT NULL)
		FROM hookline.events e LEFT JOIN hookline.endpoints p ON p.id = endpoint_id,
		     LATERAL (SELECT e.tenant AS message, duration_us * interval '1 microsecond' AS took) type
		WHERE occurred_at >= $1 AND occurred_at < $2 AND $3 IN ('', e.tenant, p.tenant) AND ($4 OR p.id = $5) AND $6 IN ('', e.type)`,
		since, until, q.Tenant, q.Endpoint.IsZero(), [16]byte(q.Endpoint), messageType,
	).Scan(&want[0], &want[1], &want[2], &want[3], &latencies, &durations, &parts))
	require.Equal(g.tb, want, [4]int64{got.Messages, got.Attempts, got.Succeeded, got.FailedDeliveries}, "%+v from %s", q, since)
	histograms := map[*query.Histogram][]time.Duration{&got.Latency: latencies, &got.Duration: durations}
	for i, part := range []*query.Part{&got.Hookline, &got.Queue, &got.Held, &got.Receiver} {
		values, sum := make([]time.Duration, len(parts)), time.Duration(0)
		for n := range parts {
			values[n] = time.Duration(parts[n][i]) * time.Microsecond
			sum += values[n]
		}
		mean, _ := part.Mean()
		require.InDelta(g.tb, sum/time.Duration(max(1, len(values))), mean, 10)
		histograms[&part.Histogram] = values
	}
	for histogram, values := range histograms {
		slices.Sort(values)
		for _, share := range []float64{0.5, 0.95, 0.99} {
			estimate, known := histogram.Quantile(share)
			require.Equal(g.tb, len(values) > 0, known)
			if known {
				exact := values[int(math.Ceil(share*float64(len(values))))-1]
				require.InDelta(g.tb, exact, estimate, 0.19*float64(exact))
				require.LessOrEqual(g.tb, estimate, values[len(values)-1]+time.Microsecond, "above the longest")
			}
		}
	}
}

// requireGroups compares each group with its events, and all of them with the total.
func (g *generatedLog) requireGroups(q query.StatsQuery, total *query.Tally) {
	g.tb.Helper()
	for _, by := range api.StatsGrouping("").Values() {
		if !q.Endpoint.IsZero() || (by == api.GroupByTenant && q.Tenant != "") {
			continue
		}
		groups, _, err := g.Query.StatsGroups(g.tb.Context(), q.Tenant, q.Period, query.Grouping{By: query.GroupBy(by), Sort: query.GroupSort(api.MostAttempts), Limit: 10})
		require.NoError(g.tb, err)
		var attempts []int64
		left := total.Attempts
		for _, group := range groups {
			if by == api.GroupByTenant {
				g.requireTally(&group.Tally, query.StatsQuery{Tenant: engine.Tenant(group.Name)}, "", q.Period.Since, q.Period.Until)
			} else {
				g.requireTally(&group.Tally, q, group.Name, q.Period.Since, q.Period.Until)
			}
			attempts, left = append(attempts, -group.Attempts), left-group.Attempts
		}
		require.Zero(g.tb, left)
		require.True(g.tb, slices.IsSorted(attempts))
	}
}

func (g *generatedLog) requireStatsMatchEvents() {
	g.tb.Helper()
	for _, q := range []query.StatsQuery{{}, {Tenant: "t1"}, {Tenant: "t1", Endpoint: generatedEndpoint(4)}, {Tenant: "unused"}} {
		for _, shape := range [][3]time.Duration{ // since, until, step
			{0, 6 * time.Hour, time.Hour},
			{time.Hour, 4*time.Hour + 20*time.Minute, 2 * time.Hour},
			{30 * time.Minute, 3 * time.Hour, time.Hour},
			{2 * time.Hour, 2*time.Hour + 45*time.Minute, 7 * time.Minute},
		} {
			q.Period, q.Step = engine.Period{Since: generatedStart.Add(shape[0]), Until: generatedStart.Add(shape[1])}, shape[2]
			stats, err := g.Query.Stats(g.tb.Context(), q)
			require.NoError(g.tb, err)
			g.requireTally(&stats.Total, q, "", q.Period.Since, q.Period.Until)
			g.requireGroups(q, &stats.Total)
			for i := range stats.Steps {
				g.requireTally(&stats.Steps[i], q, "", stats.Start(i), generatedStart.Add(min(shape[1], stats.Start(i+1).Sub(generatedStart))))
			}
		}
	}
	require.Zero(g.tb, g.count(`hookline.stats s
		FULL JOIN hookline.stats_of_log(0, (SELECT through FROM hookline.stats_offset)) e USING (tenant, endpoint_id, minutes, start)
		WHERE s IS DISTINCT FROM e`))
}

func TestStatsMatchTheEventsWhereverTheRollupStands(t *testing.T) {
	t.Parallel()
	g := generateLog(t, 1500, 6, 3, 5*time.Hour)
	g.requireStatsMatchEvents()
	g.exec(`SELECT hookline.roll_up_stats(1333)`)
	g.requireStatsMatchEvents()

	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(g.rollUp)
	}
	rivals.Wait()
	require.Equal(t, 1, g.count(`hookline.stats_offset WHERE through = 3000`))
	g.requireStatsMatchEvents()
}

func TestDeletedEventsLeaveTheStats(t *testing.T) {
	t.Parallel()
	g := generateLog(t, 1500, 6, 3, 5*time.Hour)
	g.exec(`SELECT hookline.roll_up_stats(2000)`)
	g.exec(`DELETE FROM hookline.events WHERE position < 700 AND position % 50 <> 0`)
	g.exec(`DELETE FROM hookline.events WHERE tenant = 't2' OR endpoint_id IN (SELECT id FROM hookline.endpoints WHERE tenant = 't2')`)
	g.rollUp()
	g.requireStatsMatchEvents()
	require.Zero(t, g.count(`hookline.stats WHERE tenant = 't2'`))

	g.exec(`DELETE FROM hookline.events`)
	require.Zero(t, g.count(`hookline.stats`))
}

func TestTheSlowestAreFoundAlsoWhereOnlySomeMinutesAreRead(t *testing.T) {
	t.Parallel()
	g := generateLog(t, 1500, 6, 3, 5*time.Hour)
	g.exec(`SELECT hookline.roll_up_stats(2000)`)
	check := func() {
		for _, scope := range []query.StatsQuery{{}, {Tenant: "t1"}, {Tenant: "t1", Endpoint: generatedEndpoint(4)}} {
			for part, value := range map[string]string{
				"total": `date_part('epoch', started_at - queued_at) + duration_us / 1e6`, "held": "held_us", "receiver": "duration_us",
			} {
				var want, got []float64
				require.NoError(t, g.conn.QueryRow(t.Context(), `
					WITH e AS (SELECT e.*, (`+value+`)::float8 AS value FROM hookline.events e JOIN hookline.endpoints p ON p.id = endpoint_id
					           WHERE result = 'succeeded' AND cause = message AND occurred_at >= $3 AND $1 IN ('', p.tenant)
					             AND $2::uuid IN ('00000000-0000-0000-0000-000000000000', p.id))
					SELECT ARRAY(SELECT value FROM e WHERE value IS NOT NULL ORDER BY 1 DESC LIMIT 4),
					       ARRAY(SELECT value FROM hookline.slowest_attempts($1, $2, $3, '2026-01-01', $4, 4) WITH ORDINALITY s
					             JOIN e USING (message) ORDER BY ordinality)`,
					scope.Tenant, [16]byte(scope.Endpoint), generatedStart.Add(30*time.Minute), part).Scan(&want, &got))
				require.Len(t, want, 4)
				require.InEpsilonSlice(t, want, got, 0.19, "%s of %+v", part, scope)
			}
		}
	}
	check()
	g.exec(`UPDATE hookline.stats SET messages = 1e6 WHERE minutes = 60`) // too many to read them all
	check()
}

func TestACountOfTheBacklogStandsUntilTheNext(t *testing.T) {
	t.Parallel()
	g := generateLog(t, 1, 6, 3, time.Hour)
	count := func(minute float64, pending int) {
		g.exec(`DELETE FROM hookline.backlog`)
		g.exec(`INSERT INTO hookline.backlog SELECT id, n, n, id, 0, now() FROM hookline.endpoints, generate_series(1, $1::int) n WHERE tenant = 't1'`, pending)
		g.exec(`SELECT hookline.sample_backlog($1)`, generatedStart.Add(time.Duration(minute*float64(time.Minute))))
	}
	backlog := func(q query.StatsQuery, since, step time.Duration) (counts []int64) {
		q.Period, q.Step = engine.Period{Since: generatedStart.Add(since), Until: generatedStart.Add(8 * time.Minute)}, step
		stats, err := g.Query.Stats(t.Context(), q)
		require.NoError(t, err)
		for _, count := range stats.Backlog {
			counts = append(counts, *cmp.Or(count, new(int64(-1))))
		}
		return counts
	}
	count(1, 0)
	count(2, 50)
	count(2.5, 20)
	count(4, 20)
	count(5, 0)
	endpoint := query.StatsQuery{Tenant: "t1", Endpoint: generatedEndpoint(4)}
	assert.Equal(t, []int64{-1, 0, 50, 20, 20, 20, 0, 0}, backlog(endpoint, 0, time.Minute))
	assert.Equal(t, []int64{20, 20, 0}, backlog(endpoint, 3*time.Minute, 2*time.Minute))
	assert.Equal(t, []int64{0, 100, 40, 0}, backlog(query.StatsQuery{Tenant: "t1"}, 0, 2*time.Minute))
	assert.Equal(t, []int64{0, 100, 40, 0}, backlog(query.StatsQuery{}, 0, 2*time.Minute))
	assert.Equal(t, []int64{0, 0, 0, 0}, backlog(query.StatsQuery{Tenant: "t2"}, 0, 2*time.Minute))

	g.exec(`SELECT hookline.sweep_samples(now(), '1 day', 100)`)
	assert.Equal(t, 1, g.count(`hookline.backlog_samples`), "the latest of all tenants stays")
}

// BenchmarkStats reports what the rollup costs per attempt, and the time of queries, over a million deliveries.
func BenchmarkStats(b *testing.B) {
	const deliveries, month = 1_000_000, 30 * 24 * time.Hour
	for _, shape := range []struct {
		name               string
		endpoints, tenants int
		span               time.Duration
	}{
		{"burst to 100 endpoints", 100, 1, 200 * time.Second},
		{"burst to 10000 endpoints", 10_000, 1000, 200 * time.Second},
		{"month of 1000 endpoints", 1000, 10, month},
	} {
		b.Run(shape.name, func(b *testing.B) {
			g := generateLog(b, deliveries, shape.endpoints, shape.tenants, shape.span)
			started := time.Now()
			g.rollUp()
			rollup := time.Since(started)
			period := engine.Period{Since: generatedStart, Until: generatedStart.Add(month)}
			for scope, q := range map[string]query.StatsQuery{
				"all":           {Period: period, Step: time.Hour},
				"all by minute": {Period: period, Step: 45 * time.Minute},
				"tenant":        {Period: period, Step: time.Hour, Tenant: "t0"},
				"endpoint":      {Period: period, Step: time.Hour, Tenant: "t0", Endpoint: generatedEndpoint(0)},
			} {
				b.Run(scope, func(b *testing.B) {
					for b.Loop() {
						_, err := g.Query.Stats(b.Context(), q)
						require.NoError(b, err)
					}
					b.ReportMetric(float64(rollup.Microseconds())/deliveries, "rollup-µs/attempt")
				})
			}
		})
	}
}
