package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// These play the other version in SQL. TestUpgrade in test/faults runs the real one.

func TestBesideAnOlderNodeMessagesAreAcceptedAndOtherChangesWait(t *testing.T) {
	t.Parallel()
	killed, database := restoreKilledRelease(t)
	runPostgresTool(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1",
		"--command=UPDATE hookline.nodes SET expires_at = 'infinity'", "--command="+keepEndlessNodes, database)
	adopt(t, database)
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database, "HOOKLINE_ENCRYPTION_KEY": killed.EncryptionKey, "HOOKLINE_RETENTION": "0"})
	db, tenant, receiver := tablesOf(t, server), server.TenantNamed(t, "acme"), blackbox.NewReceiver(t).SkipVerifying()
	endpoint := tenant.EndpointWithID(slices.Min(slices.Collect(maps.Keys(killed.Owed))))
	db.exec(`UPDATE leases SET node_id = NULL`)

	server.WaitOutput("waiting for older nodes")
	id := publishOne(tenant)
	endpoint.Read()
	for _, refused := range []*blackbox.Reply{
		endpoint.Patch("", paused), tenant.Post("/endpoints", J{"url": receiver.URL}), tenant.Delete("/messages/" + id + "/payload"),
	} {
		require.Equal(t, "1", refused.Expect(http.StatusServiceUnavailable).Header.Get("Retry-After"))
	}
	require.Contains(t, server.Command("migrate").Run(t).Stdout(), "Older nodes keep running")
	require.Contains(t, server.Command("doctor").Run(t).Stdout(), "is not finished")
	require.Contains(t, server.Command("rebuild", "--verify").Run(t).Stderr(), "is not finished")
	require.Zero(t, db.count("leases WHERE node_id IS NOT NULL"))
	require.Equal(t, 1, db.count("nodes WHERE delivers"), "the older node must not count on the new one")

	db.exec(`DELETE FROM nodes WHERE expires_at = 'infinity'`)
	server.WaitOutput(`"msg":"delivering"`)
	endpoint.Update(J{"url": receiver.URL, "status": "active"})
	receiver.WaitAccepted(id)
	requireOrder(t, append(killed.Owed[endpoint.ID], id), receiver.IDs())
}

func TestANodeThatTheSchemaHasMovedPastSaysSoAndExits(t *testing.T) {
	for name, change := range map[string]string{"fenced": "", "without its functions": "DROP FUNCTION heartbeat"} {
		t.Run(name, func(t *testing.T) {
			held, release := blackbox.Hold(ok)
			server, tenant, receiver := setUpAlone(t, held)
			tenant.Endpoint(receiver, patient)
			publishOne(tenant)
			receiver.WaitRequests(1)
			db := tablesOf(t, server)
			db.exec(fmt.Sprintf(`UPDATE schema_state SET fence = fence + 1, finished = finished + 1; %s`, change))
			release()

			require.Equal(t, 1, server.ExitCode())
			require.Contains(t, server.Stderr(), "run the newer hookline that upgraded it")
			require.NotContains(t, server.Stderr(), "HOOKLINE_SHUTDOWN_TIMEOUT")
			require.Zero(t, db.count("finished"), "its outcome was refused")
		})
	}
}
