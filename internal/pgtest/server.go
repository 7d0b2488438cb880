package pgtest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/localpg"
)

// Server is a PostgreSQL server that one test has to itself. Call its methods
// from the test's goroutine.
type Server struct {
	tb      testing.TB
	dir     string
	running *localpg.Server // nil while stopped
	// The proxy keeps the port while the server is down, so no other test can take it.
	front *Proxy
}

// NewServer starts a server with an empty database. It is removed when the test ends.
func NewServer(tb testing.TB) *Server {
	tb.Helper()
	dir, err := scratch.newServerDir()
	require.NoError(tb, err)
	s := &Server{tb: tb, dir: dir}
	tb.Cleanup(func() {
		s.Crash()
		require.NoError(tb, os.RemoveAll(dir))
	})
	s.Start()
	s.front = NewProxy(tb, s.running.URL())
	return s
}

// URL names the database at a loopback TCP port that stays the same across
// restarts. While the server is down, connections to it are closed at once.
func (s *Server) URL() string { return s.front.URL() }

// Start starts a stopped server with its data, and waits until it accepts connections.
func (s *Server) Start() {
	s.tb.Helper()
	require.Nil(s.tb, s.running, "the server is already running")
	var err error
	s.running, err = startIn(s.dir)
	require.NoError(s.tb, err)
	if s.front != nil {
		config, err := pgconn.ParseConfig(s.running.URL())
		require.NoError(s.tb, err)
		s.front.pointAt(config)
	}
}

// Stop ends all sessions and shuts down cleanly. It does nothing to a stopped server.
func (s *Server) Stop() {
	s.tb.Helper()
	s.end((*localpg.Server).Stop)
}

// Crash ends the server at once. What it held only in memory is lost, and Start recovers the rest.
func (s *Server) Crash() {
	s.tb.Helper()
	s.end((*localpg.Server).Abort)
}

// LaggingReplica copies the server's data, with a restart. failOver crashes the
// server and starts the copy at the same address, without what was committed since.
func (s *Server) LaggingReplica() (failOver func()) {
	s.tb.Helper()
	replica := s.dir + "-replica"
	s.tb.Cleanup(func() { require.NoError(s.tb, os.RemoveAll(replica)) })
	s.Stop()
	require.NoError(s.tb, exec.CommandContext(s.tb.Context(), "cp", "-a", s.dir, replica).Run())
	s.Start()
	return func() {
		s.Crash()
		require.NoError(s.tb, os.RemoveAll(s.dir))
		require.NoError(s.tb, os.Rename(replica, s.dir))
		s.Start()
	}
}

func (s *Server) end(how func(*localpg.Server) error) {
	s.tb.Helper()
	if running := s.running; running != nil {
		s.running = nil
		require.NoError(s.tb, how(running))
	}
}
