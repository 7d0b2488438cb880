package pgtest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/localpg"
)

// Replica is an asynchronous streaming standby of a [Server]. Call its methods from the test's goroutine.
//
//	replica := server.NewReplica()
//	// What is committed here survives.
//	replica.Detach()
//	// What is committed here is lost.
//	replica.Promote()
type Replica struct {
	primary *Server
	dir     string
	running *localpg.Server // nil once promoted
	stream  *Proxy
}

// NewReplica takes a base backup of the running server, and starts a standby from it.
func (s *Server) NewReplica() *Replica {
	s.tb.Helper()
	dir, err := scratch.newServerDir()
	require.NoError(s.tb, err)
	r := &Replica{primary: s, dir: dir, stream: NewProxy(s.tb, s.running.URL())}
	s.tb.Cleanup(func() {
		if r.running != nil {
			require.NoError(s.tb, r.running.Abort())
			require.NoError(s.tb, os.RemoveAll(dir))
		}
	})
	binaries := ask[string](s, s.running, `SELECT setting FROM pg_config WHERE name = 'BINDIR'`)
	output, err := exec.CommandContext(s.tb.Context(), filepath.Join(binaries, "pg_basebackup"), "--dbname", r.stream.URL(),
		"--pgdata", filepath.Join(dir, "data"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest").CombinedOutput()
	require.NoError(s.tb, err, "%s", output)
	r.running, err = usual.startIn(dir)
	require.NoError(s.tb, err)
	return r
}

// Detach waits until the replica has all that was committed before the call, and cuts its stream.
// It has nothing that is committed after the return.
func (r *Replica) Detach() {
	s := r.primary
	s.tb.Helper()
	// This commit flushes the asynchronous ones before it.
	end := ask[string](s, s.running, `SELECT pg_logical_emit_message(true, 'pgtest', '')::text`)
	for deadline := time.Now().Add(timeLimit); !ask[bool](s, r.running, `SELECT pg_last_wal_replay_lsn() >= $1::pg_lsn`, end); {
		require.True(s.tb, time.Now().Before(deadline), "the replica did not catch up")
		time.Sleep(10 * time.Millisecond)
	}
	r.stream.Stall()
	r.stream.Cut()
}

// Promote ends the replica's recovery, crashes the server and switches its proxies over, with only a moment's outage.
// From then on the [Server] is the promoted one, and can get a replica of its own.
func (r *Replica) Promote() {
	s := r.primary
	s.tb.Helper()
	require.True(s.tb, ask[bool](s, r.running, `SELECT pg_promote(true, $1)`, int(timeLimit.Seconds())), "the promotion did not end")
	r.stream.Cut()
	s.Crash()
	old := s.dir
	s.dir, s.running, r.running = r.dir, r.running, nil
	s.pointProxies()
	require.NoError(s.tb, os.RemoveAll(old))
}

// ask returns the one value of a query, which no proxy's fault can hold up.
func ask[T string | bool](s *Server, server *localpg.Server, query string, arguments ...any) (value T) {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	conn, err := pgx.Connect(ctx, server.URL())
	require.NoError(s.tb, err)
	defer conn.Close(ctx)
	require.NoError(s.tb, conn.QueryRow(ctx, query, arguments...).Scan(&value))
	return value
}
