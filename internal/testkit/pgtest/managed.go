package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// poolerScript ends PgBouncer when its input closes, which the kernel sees to however the tests end.
const poolerScript = `"$@" & read -r _; kill "$!"; wait`

// NewOwnedDatabase is [NewDatabase] as a managed service gives it: for a role that owns it, and has no other rights.
func NewOwnedDatabase(tb testing.TB) string {
	tb.Helper()
	superuser := NewDatabase(tb)
	address, err := url.Parse(superuser)
	require.NoError(tb, err)
	name := strings.TrimPrefix(address.Path, "/")
	require.NoError(tb, execute(superuser, fmt.Sprintf("CREATE ROLE %[1]s_owner LOGIN; ALTER DATABASE %[1]s OWNER TO %[1]s_owner", name)))
	query := address.Query()
	query.Del("user")
	address.User, address.RawQuery = url.User(name+"_owner"), query.Encode()
	return address.String()
}

// NewPooler runs PgBouncer in transaction mode until the test ends, and returns the database's URL through it.
// It hands out its server connections in turn and wipes each after use, so whatever relies on a session fails.
func NewPooler(tb testing.TB, databaseURL string, serverConnections int) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		SkipOutsideCI(tb, "PgBouncer is not installed")
	}
	database, err := pgconn.ParseConfig(databaseURL)
	require.NoError(tb, err)

	dir, err := os.MkdirTemp("", "hookline-pooler-") //nolint:usetesting // A socket's path has to be short.
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, os.RemoveAll(dir)) })
	require.NoError(tb, os.Chmod(dir, 0o777))
	// Through a proxy, since the server's socket is in a folder that PgBouncer's user may not enter.
	server, err := pgconn.ParseConfig(NewProxy(tb, databaseURL).URL())
	require.NoError(tb, err)
	password := rand.Text()
	settings := fmt.Sprintf(`[databases]
%s = host=%s port=%d
[pgbouncer]
unix_socket_dir = %s
listen_port = 6432
auth_type = scram-sha-256
auth_file = %[4]s/users
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
server_reset_query_always = 1
`, database.Database, server.Host, server.Port, dir, serverConnections)
	require.NoError(tb, errors.Join(
		os.WriteFile(filepath.Join(dir, "settings"), []byte(settings), 0o644),
		os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", database.User, password), 0o644)))

	arguments := []string{"-c", poolerScript, "pgtest-pooler", program, filepath.Join(dir, "settings")}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--user", "nobody") // It refuses to run as root.
	}
	pooler := exec.Command("/bin/sh", arguments...)         //nolint:noctx // Closing its input ends it.
	pooler.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // for a share of the processors like a backend's
	var output strings.Builder
	pooler.Stderr = &output
	lifeline, err := pooler.StdinPipe()
	require.NoError(tb, err)
	require.NoError(tb, pooler.Start())
	tb.Cleanup(func() {
		require.NoError(tb, errors.Join(lifeline.Close(), pooler.Wait()))
		if text := output.String(); tb.Failed() {
			tb.Logf("last output of PgBouncer:\n%s", text[max(0, len(text)-2000):])
		}
	})

	pooled := url.URL{
		Scheme: "postgres", User: url.UserPassword(database.User, password), Path: "/" + database.Database,
		RawQuery: url.Values{"host": {dir}, "port": {"6432"}}.Encode(),
	}
	require.Eventually(tb, func() bool { return execute(pooled.String(), "SELECT") == nil }, timeLimit, 20*time.Millisecond, "PgBouncer did not start")
	return pooled.String()
}
