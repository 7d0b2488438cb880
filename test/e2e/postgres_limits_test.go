package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// operator is a session beside the server's.
type operator struct {
	t    *testing.T
	conn *pgx.Conn
}

func newOperator(t *testing.T, database string) operator {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return operator{t, conn}
}

func (o operator) run(format string, args ...any) {
	o.t.Helper()
	_, err := o.conn.Exec(o.t.Context(), fmt.Sprintf(format, args...))
	require.NoError(o.t, err)
}

func (o operator) count(from string) (count int) {
	o.t.Helper()
	require.NoError(o.t, o.conn.QueryRow(o.t.Context(), "SELECT count(*) FROM "+from).Scan(&count))
	return count
}

// limitedRole returns the URL of a role that may have so many connections, and a superuser's session.
func limitedRole(t *testing.T, connections int) (database, role string, superuser operator) {
	t.Helper()
	database = pgtest.NewDatabase(t)
	superuser = newOperator(t, database)
	name := superuser.conn.Config().Database
	role = name + "_limited"
	superuser.run("CREATE ROLE %s LOGIN CONNECTION LIMIT %d; ALTER DATABASE %s OWNER TO %[1]s", role, connections, name)
	address, err := url.Parse(database)
	require.NoError(t, err)
	query := address.Query()
	query.Del("user")
	address.User, address.RawQuery = url.User(role), query.Encode()
	return address.String(), role, superuser
}

func crowdTheAPI(t *testing.T, server *blackbox.Server) {
	t.Helper()
	var readers sync.WaitGroup
	for range 12 {
		tenant := server.Tenant(t)
		readers.Go(func() {
			for range 5 {
				if reply, err := tenant.Try(http.MethodGet, "/messages", nil); assert.NoError(t, err) {
					assert.Equal(t, http.StatusOK, reply.Status)
				}
			}
		})
	}
	readers.Wait()
}

func failingFor(t *testing.T, server *blackbox.Server, work string) float64 {
	t.Helper()
	seconds, present := scrapeMetrics(t, server)[`hookline_background_failing_seconds{work="`+work+`"}`]
	require.True(t, present, work)
	return seconds
}

func waitDoctor(t *testing.T, doctor blackbox.Command, exitCode int) (output string) {
	t.Helper()
	blackbox.WaitEqual(t, exitCode, "doctor's verdict", func() int {
		run := doctor.Run(t)
		output = run.Stdout()
		return run.ExitCode()
	})
	return output
}

func TestDeliveryComesFirstUnderAConnectionLimitAndStarvationShows(t *testing.T) {
	t.Parallel()
	database, role, superuser := limitedRole(t, 6)
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver, J{"filter": "message.type != ''"}) // a filter's first messages need the router
	crowdTheAPI(t, server)
	receiver.WaitAccepted(publishMany(tenant, 20)...)
	require.NotContains(t, server.Output(), `"level":"ERROR"`)

	superuser.run("ALTER ROLE %s CONNECTION LIMIT 2", role)
	server.WaitOutput(`cannot get enough connections.*room for 2 of the 6`)
	server.Admin(t).Get("/readyz").Expect(http.StatusServiceUnavailable)
	require.Positive(t, failingFor(t, server, "connections"))
	receiver.WaitAccepted(publishMany(tenant, 20)...)
	doctor := server.Command("doctor")
	doctor.Env = doctor.Env.With(Env{"HOOKLINE_DATABASE_URL": superuser.conn.Config().ConnString()})
	require.Contains(t, waitDoctor(t, doctor, 1), "cannot get enough connections")

	superuser.run("ALTER ROLE %s CONNECTION LIMIT -1", role)
	server.WaitOutput(`succeeds again","work":"connections`)
	server.Admin(t).Get("/readyz").Expect(http.StatusOK)
}

func TestANodeKeepsToItsNumberOfConnections(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_CONNECTIONS": "6"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	tenant.Endpoints(20, func(int) J { return receiver.SkipVerifying().Fields() })
	publishMany(tenant, 5)
	crowdTheAPI(t, server)
	receiver.WaitRequests(100)
	require.LessOrEqual(t, newOperator(t, server.Env["HOOKLINE_DATABASE_URL"]).count(
		"pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'hookline %'"), 6)

	for _, tooFew := range []string{"5", "0"} {
		refused := blackbox.Command{Args: []string{"serve", "--database-connections", tooFew}, Env: server.Env}.Run(t)
		require.Equal(t, 1, refused.ExitCode())
		require.Contains(t, refused.Stderr(), "a node needs 6")
	}
}

func TestRemovalThatKeepsFailingShowsAndWorksUnderAPublication(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_RETENTION": "1s"})
	superuser := newOperator(t, server.Env["HOOKLINE_DATABASE_URL"])
	superuser.run("CREATE PUBLICATION everything FOR ALL TABLES; ALTER TABLE hookline.carried_facts REPLICA IDENTITY DEFAULT")
	kept, deleted := server.Tenant(t), server.Tenant(t)
	publishOne(kept)
	publishOne(deleted)
	deleted.Delete("").Expect(http.StatusNoContent)

	server.WaitOutput(`cannot remove what is past retention.*replica identity`)
	server.WaitOutput(`the removal of a tenant.*` + deleted.Name + `.*replica identity`)
	require.Positive(t, failingFor(t, server, "retention"))
	require.Positive(t, failingFor(t, server, "tasks"))
	require.Zero(t, failingFor(t, server, "lease"))
	require.Regexp(t, `problem +background .* cannot .*\n.*replica identity`, waitDoctor(t, server.Command("doctor"), 1))

	superuser.run("ALTER TABLE hookline.carried_facts REPLICA IDENTITY FULL")
	blackbox.WaitEqual(t, 0, "the payloads to go", func() int { return superuser.count("hookline.payloads") })
	blackbox.WaitEqual(t, 0, "the failures to end", func() int { return superuser.count("hookline.failures") })
	require.Zero(t, failingFor(t, server, "retention"))
}

func TestEveryTableCanBeChangedUnderAPublication(t *testing.T) {
	t.Parallel()
	superuser := newOperator(t, pgtest.NewMigratedDatabase(t))
	superuser.run("%s", blackbox.Command{Args: []string{"outbox", "sql"}}.Run(t).Stdout())
	superuser.run("CREATE PUBLICATION everything FOR ALL TABLES")
	rows, _ := superuser.conn.Query(t.Context(), `SELECT format('%I.%I', schemaname, tablename) FROM pg_publication_tables`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.Subset(t, tables, []string{"hookline.events", "hookline_outbox.messages"})
	for _, table := range tables {
		_, err := superuser.conn.Exec(t.Context(), "DELETE FROM "+table+" WHERE false")
		require.NoError(t, err, table)
	}
	_, err = superuser.conn.Exec(t.Context(), "CREATE TABLE hookline.keyless (); DELETE FROM hookline.keyless WHERE false")
	require.ErrorContains(t, err, "replica identity", "the check itself")
}

// Before PostgreSQL 18, a plan that cannot avoid what is turned off costs so much that it is compiled.
func TestAFunctionThatSteersThePlannerTurnsOffJIT(t *testing.T) {
	t.Parallel()
	superuser := newOperator(t, pgtest.NewMigratedDatabase(t))
	const steering = `pg_proc WHERE pronamespace = 'hookline'::regnamespace AND proconfig::text LIKE '%enable\_%'`
	require.Positive(t, superuser.count(steering))
	require.Zero(t, superuser.count(steering+` AND 'jit=off' <> ALL (proconfig)`))
}
