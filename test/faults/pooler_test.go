package faults

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestEverythingWorksWithoutASuperuserThroughPgBouncer(t *testing.T) {
	t.Parallel()
	const serverConnections = 8 // fewer than the nodes open
	database := pgtest.NewPooler(t, pgtest.NewOwnedDatabase(t), serverConnections)
	var privileged bool
	require.NoError(t, connect(t, database).QueryRow(t.Context(),
		`SELECT rolsuper OR rolcreatedb OR rolcreaterole FROM pg_roles WHERE rolname = current_user`, unprepared).Scan(&privileged))
	require.False(t, privileged)

	// A renewal queues for the pooler's few connections behind the load, so on a busy machine a short lease can lapse.
	env := blackbox.ServerEnv(t, clustered, Env{"HOOKLINE_DATABASE_URL": database, "HOOKLINE_LEASE": "12s"})
	migrate := blackbox.Command{Args: []string{"migrate"}, Env: env}
	for _, rival := range []*blackbox.Process{migrate.Start(t), migrate.Start(t), migrate.Start(t)} {
		require.Zero(t, rival.ExitCode(), rival.Output())
	}

	first, second := blackbox.Start(t, env), blackbox.Start(t, env)
	waitBalanced(t, first, second)
	l := newLoad(t, 2, first, second).start()
	l.publishToAll(burstSize)
	l.catchUp()

	tenant, receiver := first.Tenant(t), blackbox.NewReceiver(t)
	missed := tenant.PublishAll(blackbox.Numbered("order.paid", 20)...)
	endpoint := tenant.Endpoint(receiver)
	endpoint.Post("/replays", J{"select": "missed"}).Expect(http.StatusAccepted)
	receiver.WaitAccepted(missed...)
	require.Equal(t, missed, receiver.IDs())
	for _, path := range []string{"/deliveries", "/history", "/stats"} {
		endpoint.Get(path).Expect(http.StatusOK)
	}
	tenant.Delete("/messages/" + missed[0] + "/payload").Expect(http.StatusNoContent)
	for _, node := range []*blackbox.Server{first, second} {
		require.NotContains(t, node.Stderr(), `"level":"ERROR"`)
	}

	second.Stop()
	l.begin("node frozen past its lease", false)
	second.Restart(Env{"HOOKLINE_LEASE": lease.String()})
	waitBalanced(t, first, second)
	second.Freeze()
	waitBalanced(t, first)
	second.Thaw()
	waitBalanced(t, first, second)
	l.requireSound()
	requireProjectionsMatch(t, first)
	doctor := first.Command("doctor").Run(t)
	require.Zero(t, doctor.ExitCode(), doctor.Output())

	first.Stop()
	second.Stop()
	rebuild := first.Command("rebuild").Run(t)
	require.Zero(t, rebuild.ExitCode(), rebuild.Output())
	first.Restart()
	receiver.WaitAccepted(tenant.Publish("order.paid", `{}`))
	require.Equal(t, len(missed)+1, receiver.Count())
}
