package pgtest_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const (
	timeLimit = time.Minute
	// silence is how long a stalled connection is watched for a reply that must not come.
	silence = 200 * time.Millisecond
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, conn *pgx.Conn, sql string, arguments ...any) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql, arguments...)
	require.NoError(t, err)
}

func count(t *testing.T, conn *pgx.Conn, from string) int {
	t.Helper()
	var rows int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&rows))
	return rows
}

func TestDatabasesAreApartAndDroppedWithTheirTest(t *testing.T) {
	conn := connect(t, pgtest.NewDatabase(t))
	execute(t, conn, "CREATE TABLE notes (body text)")
	before := count(t, conn, "pg_database")
	t.Run("another", func(t *testing.T) {
		other := connect(t, pgtest.NewDatabase(t))
		require.Zero(t, count(t, other, "pg_tables WHERE tablename = 'notes'"))
		require.Equal(t, before+1, count(t, other, "pg_database"))
	})
	require.Equal(t, before, count(t, conn, "pg_database"))
}

func TestServerKeepsItsDataAndAddressThroughStopAndCrash(t *testing.T) {
	server := pgtest.NewServer(t)
	url := server.URL()
	require.Contains(t, url, "@127.0.0.1:")
	execute(t, connect(t, url), "CREATE TABLE notes (body text); CREATE UNLOGGED TABLE volatile AS SELECT 1")

	// Only crash recovery empties an unlogged table.
	for i, step := range []struct {
		end      func()
		volatile int
	}{{server.Stop, 1}, {server.Crash, 0}} {
		conn := connect(t, url)
		execute(t, conn, "INSERT INTO notes VALUES ('kept')")
		step.end()
		require.Error(t, conn.Ping(t.Context()))
		_, err := pgx.Connect(t.Context(), url)
		require.Error(t, err)

		server.Start()
		conn = connect(t, url)
		require.Equal(t, i+1, count(t, conn, "notes"))
		require.Equal(t, step.volatile, count(t, conn, "volatile"))
	}
}

func TestAPromotedReplicaLacksWhatFollowedItsDetachment(t *testing.T) {
	server := pgtest.NewServer(t)
	conn := connect(t, server.URL())
	execute(t, conn, "CREATE TABLE notes (body text)")
	for failovers := 1; failovers <= 2; failovers++ {
		replica := server.NewReplica()
		execute(t, conn, "INSERT INTO notes VALUES ('streamed')")
		replica.Detach()
		execute(t, conn, "INSERT INTO notes VALUES ('lost')")
		replica.Promote()
		require.Error(t, conn.Ping(t.Context()))

		conn = connect(t, server.URL())
		require.Equal(t, failovers, count(t, conn, "notes WHERE body = 'streamed'"))
		require.Zero(t, count(t, conn, "notes WHERE body = 'lost'"))
		require.Equal(t, 1, count(t, conn, fmt.Sprintf("pg_walfile_name(pg_current_wal_lsn()) file WHERE file LIKE '%08X%%'", failovers+1)), "the timeline")
	}
}

func TestKilledTestProcessLeavesNothingBehind(t *testing.T) {
	const childVariable = "PGTEST_WAIT_TO_BE_KILLED"
	if os.Getenv(childVariable) != "" {
		fmt.Println(pgtest.NewDatabase(t))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	temp := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+temp)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	output, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	url, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	conn := connect(t, strings.TrimSpace(url))

	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	require.Eventually(t, func() bool {
		left, err := os.ReadDir(temp)
		return err == nil && len(left) == 0
	}, timeLimit, 20*time.Millisecond)
	require.Error(t, conn.Ping(t.Context()))
}
