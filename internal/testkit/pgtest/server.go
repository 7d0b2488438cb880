package pgtest

import (
	"os"
	"os/exec"
	"sync"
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
	// A proxy keeps its port while the server is down, so no other test can take it.
	proxies []*Proxy
}

// blankCluster is a stopped server's folder. Copying it is several times cheaper than initdb.
var blankCluster = sync.OnceValues(func() (string, error) {
	dir, err := scratch.newServerDir()
	if err != nil {
		return "", err
	}
	server, err := usual.startIn(dir)
	if err != nil {
		return "", err
	}
	return dir, server.Stop()
})

// NewServer starts a server with an empty database. It is removed when the test ends.
// Such servers all have one system identifier, which is not that of [NewDatabase]'s.
func NewServer(tb testing.TB) *Server {
	tb.Helper()
	blank, err := blankCluster()
	require.NoError(tb, err)
	dir, err := scratch.newServerDir()
	require.NoError(tb, err)
	copyFolder(tb, blank, dir)
	s := &Server{tb: tb, dir: dir}
	tb.Cleanup(func() {
		s.Crash()
		require.NoError(tb, os.RemoveAll(s.dir))
	})
	s.Start()
	s.NewProxy()
	return s
}

// NewProxy returns another way to the running server, which can be broken by itself.
func (s *Server) NewProxy() *Proxy {
	s.tb.Helper()
	proxy := NewProxy(s.tb, s.running.URL())
	s.proxies = append(s.proxies, proxy)
	return proxy
}

// URL names the database at a loopback TCP port that stays the same across
// restarts. While the server is down, connections to it are closed at once.
func (s *Server) URL() string { return s.proxies[0].URL() }

// Start starts a stopped server with its data, and waits until it accepts connections.
func (s *Server) Start() {
	s.tb.Helper()
	require.Nil(s.tb, s.running, "the server is already running")
	var err error
	s.running, err = usual.startIn(s.dir)
	require.NoError(s.tb, err)
	s.pointProxies()
}

func (s *Server) pointProxies() {
	s.tb.Helper()
	config, err := pgconn.ParseConfig(s.running.URL())
	require.NoError(s.tb, err)
	for _, proxy := range s.proxies {
		proxy.pointAt(config)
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

func (s *Server) end(how func(*localpg.Server) error) {
	s.tb.Helper()
	if running := s.running; running != nil {
		s.running = nil
		require.NoError(s.tb, how(running))
	}
}

// copyFolder keeps owners and modes, which PostgreSQL insists on.
func copyFolder(tb testing.TB, from, to string) {
	tb.Helper()
	output, err := exec.CommandContext(tb.Context(), "cp", "-a", from+"/.", to).CombinedOutput()
	require.NoError(tb, err, "%s", output)
}
