package pgtest_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestCutEndsOpenConnectionsOnly(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
	conn := connect(t, proxy.URL())
	proxy.Cut()
	require.Error(t, conn.Ping(t.Context()))
	require.NoError(t, connect(t, proxy.URL()).Ping(t.Context()))
}

func TestStallHoldsTrafficUntilResume(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
	conn := connect(t, proxy.URL())
	proxy.Stall()
	pinged := make(chan error, 1)
	go func() { pinged <- conn.Ping(t.Context()) }()

	ctx, cancel := context.WithTimeout(t.Context(), silence)
	defer cancel()
	_, err := pgx.Connect(ctx, proxy.URL())
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Empty(t, pinged)

	proxy.Resume()
	require.NoError(t, <-pinged)
}

func TestStrandedSessionOutlivesItsClient(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
	conn := connect(t, proxy.URL())
	execute(t, conn, "SELECT pg_advisory_lock(1)")
	proxy.Strand()
	require.NoError(t, conn.Close(t.Context()))

	const held = "pg_locks WHERE locktype = 'advisory'"
	time.Sleep(silence)
	require.Equal(t, 1, count(t, connect(t, proxy.URL()), held))

	proxy.Cut()
	execute(t, connect(t, proxy.URL()), "SET lock_timeout = '1min'; SELECT pg_advisory_lock(1)")
}

func TestSwallowedStatementCommitsButItsClientSeesAnError(t *testing.T) {
	const insert = "INSERT INTO notes VALUES ($1)"
	for name, c := range map[string]struct {
		text     string
		mode     pgx.QueryExecMode
		prepared bool
	}{
		"by SQL, prepared now":     {"INTO notes", pgx.QueryExecModeCacheStatement, false},
		"by SQL, prepared earlier": {"INTO notes", pgx.QueryExecModeCacheStatement, true},
		"by SQL, unnamed":          {"INTO notes", pgx.QueryExecModeExec, false},
		"by SQL, simple protocol":  {"INTO notes", pgx.QueryExecModeSimpleProtocol, false},
		"by parameter":             {"marker", pgx.QueryExecModeCacheStatement, true},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
			conn := connect(t, proxy.URL())
			execute(t, conn, "CREATE TABLE notes (body text)")
			if c.prepared {
				execute(t, conn, insert, "earlier")
			}
			swallowed := proxy.SwallowReply(c.text)
			execute(t, conn, "SELECT 'something else'")

			_, err := conn.Exec(t.Context(), insert, c.mode, "marker")
			require.Error(t, err)
			<-swallowed

			conn = connect(t, proxy.URL())
			require.Equal(t, 1, count(t, conn, "notes WHERE body = 'marker'"))
			execute(t, conn, insert, "marker")
		})
	}
}
