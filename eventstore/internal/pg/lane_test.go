package pg

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func connect(t *testing.T, url string, connections int) *DB {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	db, err := Connect(t.Context(), config, connections, nil, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// alterDatabase uses a connection of the lane.
func alterDatabase(t *testing.T, lane *Lane, change string) {
	t.Helper()
	_, err := lane.Exec(t.Context(), "ALTER DATABASE "+lane.pool.Config().ConnConfig.Database+" "+change)
	require.NoError(t, err)
}

// hold takes so many connections of a lane at once.
func hold(t *testing.T, lane *Lane, count int) (release func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var conns []*Conn
	for range count {
		conn, err := lane.Acquire(ctx)
		require.NoError(t, err)
		conns = append(conns, conn)
	}
	return func() {
		for _, conn := range conns {
			conn.Release()
		}
	}
}

func TestTheSharesAddUpToTheSetting(t *testing.T) {
	t.Parallel()
	require.Equal(t, shares{writes: 3, router: 2, actors: 4, queries: 6}, divide(DefaultConnections))
	require.Equal(t, shares{writes: 2, router: 1, actors: 1, queries: 2}, divide(FewestConnections))
	require.Equal(t, shares{writes: 1, router: 1, actors: 1}, divide(servingConnections-1))
	for total := int64(FewestConnections); total <= MostConnections; total++ {
		s := divide(total)
		require.Equal(t, total, s.writes+s.router+s.actors+s.queries)
	}
}

func TestDeliveryTakesTheIdleConnectionsOfTheAPIWhenPostgresRefusesMore(t *testing.T) {
	t.Parallel()
	url := pgtest.NewOwnedDatabase(t)
	db := connect(t, url, 0)
	hold(t, db.Queries, 6)()
	alterDatabase(t, db.Queries, "CONNECTION LIMIT 6")

	defer hold(t, db.Writes, 2)()
	defer hold(t, db.Router.lane, 1)()
	defer hold(t, db.Reads.lane, 1)()
	defer hold(t, db.Queries, 2)()
	require.NoError(t, db.budget.shortage())

	_, err := pgx.Connect(t.Context(), url)
	require.True(t, TooManyConnections(err), err)
}

func TestARefusalDropsNoConnection(t *testing.T) {
	t.Parallel()
	url := pgtest.NewOwnedDatabase(t)
	db := connect(t, url, 0)
	var before, after int
	require.NoError(t, db.Writes.QueryRow(t.Context(), "SELECT pg_backend_pid()").Scan(&before))
	alterDatabase(t, db.Writes, "CONNECTION LIMIT 0")
	_, err := pgx.Connect(t.Context(), url)
	require.Error(t, err)
	db.ReconnectAfter(err)

	require.NoError(t, db.Reads.ScanInTurn(t.Context(), "acme", "SELECT pg_backend_pid()", nil, &after))
	require.Equal(t, before, after)
	require.ErrorIs(t, db.Queries.QueryRow(t.Context(), "SELECT").Scan(), ErrStarved)
	require.ErrorIs(t, db.CheckWritable(t.Context()), ErrStarved)
}

func TestANodeGivesBackIdleConnectionsToLeaveRoomForAnother(t *testing.T) {
	t.Parallel()
	url := pgtest.NewOwnedDatabase(t)
	first, second := connect(t, url, 0), connect(t, url, 0)
	hold(t, first.Queries, 6)()
	hold(t, first.Reads.lane, 4)()
	alterDatabase(t, first.Writes, "CONNECTION LIMIT 12")
	require.NoError(t, second.survey(t.Context()))
	require.ErrorIs(t, second.budget.shortage(), ErrStarved)

	require.Eventually(t, func() bool {
		return first.survey(t.Context()) == nil && second.survey(t.Context()) == nil && second.budget.shortage() == nil
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, first.budget.shortage())
}

func TestNoStatementRunsWithJIT(t *testing.T) {
	t.Parallel()
	url := pgtest.NewDatabase(t)
	alterDatabase(t, connect(t, url, 0).Queries, "SET jit = on")
	// It fails with JIT on.
	const probe = `SELECT 1 / (NOT current_setting('jit')::boolean)::int`
	for _, pooled := range []bool{false, true} {
		t.Run(fmt.Sprint("pooled=", pooled), func(t *testing.T) {
			url, ctx := url, t.Context()
			if pooled {
				url = pgtest.NewPooler(t, url, 2)
			}
			plain, err := pgx.Connect(ctx, url)
			require.NoError(t, err)
			defer plain.Close(ctx)
			_, err = plain.Exec(ctx, probe)
			require.ErrorContains(t, err, "division by zero")

			lane := connect(t, url, 0).Queries
			var one int
			require.NoError(t, lane.QueryRow(ctx, probe).Scan(&one))
			require.ErrorIs(t, lane.QueryRow(ctx, probe+" WHERE false").Scan(&one), pgx.ErrNoRows)
			_, err = lane.Exec(ctx, "BEGIN;"+probe+"; COMMIT")
			require.NoError(t, err)
			tag, err := lane.Exec(ctx, probe+" WHERE $1", true)
			require.NoError(t, err)
			require.EqualValues(t, 1, tag.RowsAffected())
			var batch pgx.Batch
			batch.Queue(probe + " + 1").QueryRow(func(row pgx.Row) error { return row.Scan(&one) })
			require.NoError(t, lane.SendBatch(ctx, &batch).Close())
			require.Equal(t, 2, one)

			_, err = lane.Exec(ctx, `CREATE TABLE IF NOT EXISTS once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)`)
			require.NoError(t, err)
			require.ErrorContains(t, lane.QueryRow(ctx, `INSERT INTO once VALUES (1), (1) RETURNING n`).Scan(&one), "duplicate key", "a commit that fails")
			require.Zero(t, lane.gate.Held())
		})
	}
}
