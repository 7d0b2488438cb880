package faults

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// An old snapshot keeps Postgres from removing dead rows. Latency stays level
// if the pages that a delivery touches do, which unlike time can be counted.
func TestAnOldSnapshotDoesNotMakeDeliveryEverDearer(t *testing.T) {
	t.Parallel()
	const phases, bursts = 4, 3
	database := pgtest.NewServer(t).URL()
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database})
	l := newLoad(t, 1, server)
	observer := connect(t, database)
	number := func(query string) (n int) {
		require.NoError(t, observer.QueryRow(t.Context(), query).Scan(&n))
		return n
	}
	pagesSoFar := func() int {
		server.Stop() // a session's counts are complete when it has ended
		blackbox.WaitEqual(t, 0, "the server's sessions to end", func() int {
			return number(`SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'hookline %'`)
		})
		defer server.Restart()
		return number(`SELECT sum(heap_blks_hit + heap_blks_read + coalesce(idx_blks_hit + idx_blks_read, 0))::bigint
			FROM pg_statio_user_tables WHERE schemaname = 'hookline'`)
	}
	deadRows := func() int {
		_, err := observer.Exec(t.Context(), `VACUUM hookline.backlog`)
		require.NoError(t, err)
		return number(`SELECT pg_stat_get_dead_tuples('hookline.backlog'::regclass)`)
	}

	snapshot, err := connect(t, database).BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	require.NoError(t, err)
	_, err = snapshot.Exec(t.Context(), `SELECT FROM hookline.log_head`)
	require.NoError(t, err)

	var costs []int
	for before := pagesSoFar(); len(costs) < phases; {
		for range bursts {
			l.publishToAll(burstSize)
			l.catchUp()
		}
		after := pagesSoFar()
		costs, before = append(costs, after-before), after
	}
	t.Logf("pages touched in each phase: %v", costs)
	// A cost that rose in step with the dead rows would be seven times the first.
	require.Less(t, costs[phases-1], 3*costs[0])
	require.Zero(t, l.resent.Load(), "producers were refused")
	require.GreaterOrEqual(t, deadRows(), phases*bursts*burstSize*len(l.sinks), "the snapshot held nothing back")

	require.NoError(t, snapshot.Rollback(t.Context()))
	blackbox.WaitEqual(t, 0, "the dead rows to go", deadRows)
	l.requireSound()
}
