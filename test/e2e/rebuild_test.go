package e2e

import (
	"flag"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

var workloadSeed = flag.Uint64("workload-seed", 1, "the seed of the random workloads")

// tables is a test's own connection to a server's database.
type tables struct {
	t    *testing.T
	conn *pgx.Conn
}

func tablesOf(t *testing.T, server *blackbox.Server) tables {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.Env["HOOKLINE_DATABASE_URL"])
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	db := tables{t, conn}
	db.exec(`SET search_path = hookline`)
	return db
}

func (db tables) exec(statement string) int64 {
	db.t.Helper()
	tag, err := db.conn.Exec(db.t.Context(), statement)
	require.NoError(db.t, err)
	return tag.RowsAffected()
}

func (db tables) count(rows string) (count int) {
	db.t.Helper()
	require.NoError(db.t, db.conn.QueryRow(db.t.Context(), `SELECT count(*) FROM `+rows).Scan(&count))
	return count
}

func (db tables) waitCount(want int, rows string) {
	db.t.Helper()
	blackbox.WaitEqual(db.t, want, rows, func() int { return db.count(rows) })
}

// projections returns every row of every projection.
func (db tables) projections() (all []string) {
	db.t.Helper()
	for _, table := range []string{"endpoints", "tenants", "behind", "tasks", "backlog", "finished", "stats"} {
		rows, _ := db.conn.Query(db.t.Context(), `SELECT '`+table+`' || t::text FROM `+table+` t ORDER BY 1`)
		texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(db.t, err)
		all = append(all, texts...)
	}
	return all
}

func requireVerified(t *testing.T, server *blackbox.Server) {
	t.Helper()
	verify := server.Command("rebuild", "--verify").Run(t)
	require.Zero(t, verify.ExitCode(), verify.Output())
}

// requireRebuiltEqual rebuilds a stopped server's projections, and compares them without the program's help.
func requireRebuiltEqual(t *testing.T, server *blackbox.Server, want []string) {
	t.Helper()
	rebuild := server.Command("rebuild").Run(t)
	require.Zero(t, rebuild.ExitCode(), rebuild.Output())
	require.Equal(t, want, tablesOf(t, server).projections())
}

// runEverything runs the workload through a kill, verifying beside the server, and leaves it killed.
func runEverything(t *testing.T, server *blackbox.Server, rounds int) {
	t.Helper()
	w := newWorkload(t, server, *workloadSeed)
	for round := range rounds {
		verify := server.Command("rebuild", "--verify").Start(t)
		w.run(60)
		require.Zero(t, verify.ExitCode(), verify.Output())
		if round == rounds/2 {
			server.Kill()
			server.Restart()
		}
	}
	// So that every seed ends with a hastened retry, a failure and a backlog.
	tenant := server.Tenant(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, broken, broken, broken, blackbox.Status(http.StatusNotFound)),
		J{"retry": J{"schedule": []string{"1h"}, "stop_on_4xx": true}}, noBreaker)
	ids := publishMany(tenant, 3)
	endpoint.WaitDeliveries("retry", "retry", "retry")
	replay(t, endpoint, J{"message_ids": ids[:1]})
	endpoint.WaitField("health.pending", "2")
	endpoint.Update(paused)
	replay(t, endpoint, J{"message_ids": ids[1:2]})
	db := tablesOf(t, server)
	blackbox.Wait(t, "the statistics", func() bool { return db.count("stats") > 0 })
	server.Kill()
	db.waitCount(0, `pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'hookline %'`)
}

func TestGuaranteeTheLogIsTheTruth(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	runEverything(t, server, 6)
	db := tablesOf(t, server)
	live := db.projections()
	requireVerified(t, server)
	requireRebuiltEqual(t, server, live)

	const some = ` WHERE ctid = (SELECT min(ctid) FROM `
	for _, damage := range []struct{ statement, finding string }{
		{`UPDATE endpoints SET resumed = resumed + 1` + some + `endpoints)`, `endpoints: ep_\w+ .* differs in resumed`},
		{`DELETE FROM endpoints` + some + `endpoints)`, `endpoints: ep_\w+ .* is missing`},
		{`UPDATE tasks SET queued = queued + 1` + some + `tasks)`, `tasks: .* differs in queued`},
		{`UPDATE backlog SET due_at = '2000-01-01'` + some + `backlog)`, `backlog: ep_\w+ .* differs in due_at`},
		{`DELETE FROM backlog`, `backlog: ep_\w+ .* is missing`},
		{`INSERT INTO finished VALUES (gen_random_uuid(), -1, -1, 'failed', '{}')`, `finished: ep_\w+ .* is not in the log`},
		{`UPDATE finished SET status = 'succeeded' WHERE status = 'failed'`, `finished: ep_\w+ .* differs in status`},
		{`UPDATE stats SET hookline_us = hookline_us + 1` + some + `stats)`, `stats: .* differs in hookline_us`},
		{`UPDATE stats SET attempts = attempts + 1` + some + `stats)`, `stats: .* differs in attempts`},
	} {
		require.Positive(t, db.exec(damage.statement), damage.statement)
		verify := server.Command("rebuild", "--verify").Run(t)
		require.Equal(t, 1, verify.ExitCode(), damage.statement)
		require.Regexp(t, damage.finding, verify.Stdout())
		require.NotEqual(t, live, db.projections(), "--verify changes nothing")
		requireRebuiltEqual(t, server, live)
	}

	server.Restart()
	newWorkload(t, server, *workloadSeed+1).run(30)
	requireVerified(t, server)
}

func TestTheLogIsStillTheTruthWhileRetentionEatsIt(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_RETENTION": "1s"})
	runEverything(t, server, 14)
	db := tablesOf(t, server)
	require.Positive(t, db.count("endpoint_snapshots"))
	require.Positive(t, db.count("retention WHERE verdict > 0"))
	requireVerified(t, server)
	requireRebuiltEqual(t, server, db.projections())
}

func TestRebuildRefusesBesideAServer(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	tenant.Endpoint(receiver)
	rebuild := server.Command("rebuild").Run(t)
	require.Equal(t, 1, rebuild.ExitCode())
	require.Contains(t, rebuild.Stderr(), "a server is running")
	receiver.WaitAccepted(publishOne(tenant))
}

func TestAServerWaitsForARebuildAndAKilledRebuildChangesNothing(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	endpoint := tenant.Endpoint(receiver, paused)
	ids := publishMany(tenant, 3)
	endpoint.WaitDeliveries(times(3, "paused")...)
	server.Stop()

	// The rebuild reads this table after it has emptied the projections.
	blocker, db := tablesOf(t, server), tablesOf(t, server)
	blocker.exec(`BEGIN; LOCK carried_facts`)
	rebuild := server.Command("rebuild").Start(t)
	db.waitCount(1, `pg_locks WHERE relation = 'carried_facts'::regclass AND NOT granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	rebuild.Freeze()
	blocker.exec(`ROLLBACK`)
	starting := server.Command("serve").Start(t)
	starting.WaitOutput("waiting for `hookline rebuild`")
	require.NotContains(t, starting.Output(), "listening")

	rebuild.Kill()
	starting.WaitOutput(`"listening"`)
	starting.Stop()
	server.Restart()
	endpoint.Patch("", active).Expect(http.StatusOK)
	receiver.WaitAccepted(ids...)
}
