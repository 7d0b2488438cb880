package intake

import (
	"context"
	"fmt"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

type (
	J   = blackbox.J
	Env = blackbox.Env
)

// brisk is for tests that wait for a lease, a lock or the pause after an error.
var brisk = Env{"HOOKLINE_LEASE": "1s", "HOOKLINE_POLL_INTERVAL": "100ms"}

// session is one connection to a database.
type session struct {
	*pgx.Conn
	t   *testing.T
	url string
}

func connect(t *testing.T, url string) session {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return session{conn, t, url}
}

func (s session) try(sql string) error {
	_, err := s.Exec(s.t.Context(), sql)
	return err
}

func (s session) run(sql string) {
	s.t.Helper()
	require.NoError(s.t, s.try(sql))
}

func (s session) count(from string) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.QueryRow(s.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (s session) waiting() int {
	return s.count("hookline_outbox.messages WHERE parked_reason IS NULL")
}

func (s session) waitDrained() {
	s.t.Helper()
	blackbox.WaitEqual(s.t, 0, "the outbox to drain", s.waiting)
}

// apply runs the SQL that `hookline outbox` prints.
func (s session) apply(args ...string) {
	s.t.Helper()
	s.run(script(s.t, args...))
}

func script(t *testing.T, args ...string) string {
	t.Helper()
	printed := blackbox.Command{Args: append([]string{"outbox"}, args...)}.Run(t)
	require.Zero(t, printed.ExitCode(), printed.Output())
	return printed.Stdout()
}

// everything returns the text of all tables in a schema. Bytes appear in hex.
func (s session) everything(schema string) (text string) {
	s.t.Helper()
	require.NoError(s.t, s.QueryRow(s.t.Context(), `
		SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I.%I t', schemaname, tablename), true, false, '')::text, '')
		FROM pg_tables WHERE schemaname = $1`, schema).Scan(&text))
	return text
}

func requireAbsent(t *testing.T, marker string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		require.NotContains(t, text, marker)
		require.NotContains(t, text, fmt.Sprintf("%x", marker))
	}
}

var roleCount atomic.Int64

// newRole returns a session of a new role without privileges.
func (s session) newRole() (name string, _ session) {
	s.t.Helper()
	name = fmt.Sprintf("Role %d", roleCount.Add(1))
	s.run(`CREATE ROLE "` + name + `" LOGIN`)
	address, err := url.Parse(s.url)
	require.NoError(s.t, err)
	query := address.Query()
	query.Del("user")
	address.User, address.RawQuery = url.User(name), query.Encode()
	return name, connect(s.t, address.String())
}

// newApplication marks the test as parallel, and returns a database with an outbox.
func newApplication(t *testing.T) session {
	t.Helper()
	t.Parallel()
	app := connect(t, pgtest.NewDatabase(t))
	app.apply("sql")
	return app
}

func (s session) env() Env { return Env{"HOOKLINE_OUTBOX_URL": s.url} }

// field lists one field of the tenant's messages, in log order.
func field(tenant blackbox.Tenant, path string) (values []string) {
	for _, message := range tenant.List("/messages") {
		values = append(values, message.Get(path).String())
	}
	return values
}
