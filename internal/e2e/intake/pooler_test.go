package intake

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/blackbox"
	"github.com/hookline/hookline/internal/pgtest"
)

// needProgram returns the path of a program that CI must have.
func needProgram(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CI"), "%s is not installed", names[0])
	t.Skipf("%s is not installed", names[0])
	return ""
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// startPooler returns the database's URL through PgBouncer. It wipes a session
// after each transaction, so that nothing which relies on one can work by luck.
func startPooler(t *testing.T, databaseURL string) string {
	t.Helper()
	program := needProgram(t, "pgbouncer", "/usr/sbin/pgbouncer")
	target, err := pgx.ParseConfig(pgtest.NewProxy(t, databaseURL).URL()) // its user cannot reach the private socket
	require.NoError(t, err)
	port, settings := freePort(t), filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
app = host=%s port=%d dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_reset_query_always = 1
`, target.Host, target.Port, target.Database, target.User, port), 0o600))
	pooler := exec.CommandContext(t.Context(), program, "--quiet", settings)
	if os.Geteuid() == 0 {
		pooler.Args = append(pooler.Args, "--user=nobody")
	}
	require.NoError(t, pooler.Start())
	t.Cleanup(func() { _ = pooler.Wait() })
	url := fmt.Sprintf("postgres://app@127.0.0.1:%d/app?sslmode=disable", port)
	blackbox.Wait(t, "the pooler", func() bool {
		conn, err := pgx.Connect(t.Context(), url)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return url
}
