package blackbox

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// Main runs the tests, clears away their servers and exits. Call it from TestMain.
func Main(m *testing.M) { pgtest.Main(suite{m, (*flock.Flock).RLock}) }

// MainAlone is Main for a package whose leases or proxies would time out on a crowded
// machine. It never runs beside another of the checkout that calls either.
func MainAlone(m *testing.M) { pgtest.Main(suite{m, (*flock.Flock).Lock}) }

type suite struct {
	m        *testing.M
	takeTurn func(*flock.Flock) error
}

func (s suite) Run() int {
	debug.SetGCPercent(400) // Clients and receivers make much garbage on a small heap.
	module, err := moduleFolder()
	turn := flock.New(filepath.Join(module, "test"), flock.SetFlag(os.O_RDONLY))
	if err == nil {
		err = s.takeTurn(turn)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "blackbox:", err)
		return 1
	}
	defer turn.Close()

	code := s.m.Run()
	wholeRun.failed = wholeRun.failed || code != 0
	for _, cleanup := range slices.Backward(wholeRun.cleanups) {
		cleanup()
	}
	if wholeRun.failed {
		return max(code, 1)
	}
	return code
}

var (
	wholeRun     = new(runScope)
	sharedServer = SharedWith(nil)
)

// Shared returns a server with default settings that lives until all tests have
// run. Keep to your own [Server.Tenant], and do not stop it.
func Shared(tb testing.TB) *Server {
	tb.Helper()
	return sharedServer(tb)
}

// SharedWith returns what is like Shared, for a server with other settings.
func SharedWith(changes Env) func(testing.TB) *Server {
	start := sync.OnceValue(func() *Server { return Start(wholeRun, changes) })
	return func(tb testing.TB) (server *Server) {
		tb.Helper()
		require.NotPanics(tb, func() { server = start() }, "the shared server did not start")
		return server
	}
}

// runScope stands in for a test that lasts as long as the process. It has only
// the methods that starting and ending a server need.
type runScope struct {
	testing.TB
	cleanups []func()
	failed   bool
}

func (*runScope) Helper()            {}
func (*runScope) Name() string       { return "shared server" }
func (*runScope) FailNow()           { panic("see the error above") }
func (s *runScope) Failed() bool     { return s.failed }
func (s *runScope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (*runScope) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (s *runScope) Errorf(format string, args ...any) {
	s.failed = true
	s.Logf(format, args...)
}
