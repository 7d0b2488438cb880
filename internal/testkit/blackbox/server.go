package blackbox

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

var tenantCount atomic.Int64

// Server is `hookline serve`. Its clients follow it to the new port after a restart.
type Server struct {
	// Process is the latest start.
	*Process
	// Env is what the next start gets.
	Env Env
	// OpenFiles, unless it is zero, is the open-file limit of the next start.
	OpenFiles int
	// Program, unless it is empty, is the binary of the next start.
	Program string

	url atomic.Pointer[string]
}

// ServerEnv returns the variables of a server with fresh keys that may deliver to
// loopback. It has a fresh, migrated database unless the changes mention HOOKLINE_DATABASE_URL.
func ServerEnv(tb testing.TB, changes ...Env) Env {
	tb.Helper()
	env := Env{
		"HOOKLINE_LISTEN":         "127.0.0.1:0",
		"HOOKLINE_API_KEY":        rand.Text(),
		"HOOKLINE_ENCRYPTION_KEY": NewKey(),
		"HOOKLINE_ALLOW_NETWORKS": "127.0.0.0/8",
		"HOOKLINE_UNREADY_PERIOD": "0", // tests poll /readyz, and are no balancer
	}.With(changes...)
	if _, named := env["HOOKLINE_DATABASE_URL"]; !named {
		env["HOOKLINE_DATABASE_URL"] = pgtest.NewMigratedDatabase(tb)
	}
	return env
}

// NewKey returns 32 random bytes in base64: an encryption key or, after "whsec_", a secret.
func NewKey() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

// Start starts a server with [ServerEnv] and waits until it is ready.
func Start(tb testing.TB, changes ...Env) *Server {
	tb.Helper()
	return StartProgram(tb, "", changes...)
}

// StartProgram is [Start] with another binary, such as a release's.
func StartProgram(tb testing.TB, program string, changes ...Env) *Server {
	tb.Helper()
	s := &Server{Env: ServerEnv(tb, changes...), Program: program}
	s.start(tb)
	return s
}

// Restart starts a stopped or killed server again. The changes last.
func (s *Server) Restart(changes ...Env) {
	s.tb.Helper()
	Wait(s.tb, "the server to end before its restart", s.Exited)
	s.Env = s.Env.With(changes...)
	s.start(s.tb)
}

// Peer starts another server with the same database and keys.
func (s *Server) Peer(changes ...Env) *Server {
	s.tb.Helper()
	return Start(s.tb, s.Env.With(changes...))
}

func (s *Server) start(tb testing.TB) {
	tb.Helper()
	s.Process = Command{Args: []string{"serve"}, Env: s.Env, OpenFiles: s.OpenFiles, Program: s.Program}.Start(tb)
	s.url.Store(&s.WaitOutput(`"msg":"listening".*?"url":"([^"]+)"`)[1])
	Wait(tb, "the server to be ready", func() bool {
		reply, err := s.Admin(tb).Try(http.MethodGet, "/readyz", nil)
		return err == nil && reply.Status == http.StatusOK
	})
}

// URL returns the base of the API, such as http://127.0.0.1:41234.
func (s *Server) URL() string { return *s.url.Load() }

// Command returns a subcommand with the server's variables and HOOKLINE_URL.
func (s *Server) Command(args ...string) Command {
	return Command{Args: args, Env: s.Env.With(Env{"HOOKLINE_URL": s.URL()})}
}

// Admin returns a client with the admin key, whose paths start at the root.
func (s *Server) Admin(tb testing.TB) Client {
	tb.Helper()
	return Client{tb: tb, base: s.URL, http: httpClient}.WithToken(s.Env["HOOKLINE_API_KEY"])
}

// Tenant returns the admin's client for a tenant that nobody has used.
func (s *Server) Tenant(tb testing.TB) Tenant {
	tb.Helper()
	return s.TenantNamed(tb, fmt.Sprintf("tenant-%d", tenantCount.Add(1)))
}

// TenantNamed returns the admin's client for a tenant.
func (s *Server) TenantNamed(tb testing.TB, name string) Tenant {
	tb.Helper()
	return Tenant{Client: s.Admin(tb).Under("/v1/tenants/" + url.PathEscape(name)), Name: name}
}
