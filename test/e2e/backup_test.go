package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// runPostgresTool runs one of PostgreSQL's client programs.
func runPostgresTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", name)
	}
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	require.NoError(t, err, "%s: %s", name, output)
}

func requireRefusedAsCopy(t *testing.T, env Env) {
	t.Helper()
	refused := blackbox.Command{Args: []string{"serve"}, Env: env}.Run(t)
	require.Equal(t, 1, refused.ExitCode())
	require.Regexp(t, "restored copy.*HOOKLINE_DELIVERY=off.*`hookline adopt`", refused.Stderr())
}

// adopt requires that the database is known for a copy.
func adopt(t *testing.T, database string) {
	t.Helper()
	adopted := blackbox.Command{Args: []string{"adopt"}, Env: Env{"HOOKLINE_DATABASE_URL": database}}.Run(t)
	require.Zero(t, adopted.ExitCode(), adopted.Output())
	require.Contains(t, adopted.Stdout(), "Adopted the database")
}

func TestADumpRestoredIntoANewClusterGoesOnDelivering(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	done := tenant.Endpoint(receiver, J{"ordering": "strict"})
	late := blackbox.NewReceiver(t)
	waiting := tenant.Endpoint(late, paused, J{"ordering": "strict"})
	keyed := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: "once"}
	ids := append(publishMany(tenant, 50), tenant.PublishAll(keyed)...)
	done.WaitDeliveries(times(len(ids), "succeeded")...)
	key := server.Admin(t).Post("/v1/keys", J{"name": "Ada", "role": "read"}).Expect(http.StatusCreated).Str("token")
	trail := fieldOfEach(server.Admin(t).List("/v1/audit"), "id")

	// The commands of docs/backup.md, beside the running server.
	file, cluster := filepath.Join(t.TempDir(), "hookline.dump"), pgtest.NewServer(t)
	runPostgresTool(t, "pg_dump", "--format=custom", "--schema=hookline", "--file="+file, server.Env["HOOKLINE_DATABASE_URL"])
	server.Kill()
	runPostgresTool(t, "pg_restore", "--no-owner", "--no-privileges", "--single-transaction", "--dbname="+cluster.URL(), file)

	server.Env["HOOKLINE_DATABASE_URL"] = cluster.URL()
	require.Zero(t, server.Command("migrate").Run(t).ExitCode())
	requireRefusedAsCopy(t, server.Env)
	doctor := server.Command("doctor").Run(t)
	require.Equal(t, 1, doctor.ExitCode())
	require.Regexp(t, `problem +database +this database is a restored copy.*\s+remedy: .*hookline adopt`, doctor.Stdout())

	// Looking at the copy neither sends nor removes anything, and does not adopt it.
	server.Restart(Env{"HOOKLINE_DELIVERY": "off", "HOOKLINE_RETENTION": "1s"})
	requireVerified(t, server)
	require.Equal(t, trail, fieldOfEach(server.Admin(t).WithToken(key).List("/v1/audit"), "id"))
	require.Equal(t, ids[50:], tenant.PublishAll(keyed))
	waiting.Update(active)
	ids = append(ids, publishOne(tenant))
	waiting.WaitDeliveries(times(len(ids), "paused")...)
	require.Equal(t, ids, storedIDs(tenant))
	server.Stop()
	require.Zero(t, late.Count())
	require.Zero(t, server.Command("rebuild").Run(t).ExitCode())
	requireRefusedAsCopy(t, server.Env.With(Env{"HOOKLINE_DELIVERY": "on"}))

	adopt(t, cluster.URL())
	server.Restart(Env{"HOOKLINE_DELIVERY": "on", "HOOKLINE_RETENTION": ""})
	ids = append(ids, publishOne(tenant))
	late.WaitAccepted(ids...)
	receiver.WaitAccepted(ids...)
	require.Equal(t, ids, late.IDs())
	require.Equal(t, ids, receiver.IDs())
	requireVerified(t, server)
}

func TestAWriteLeftOpenInAnotherDatabaseHoldsNothingUp(t *testing.T) {
	t.Parallel()
	other, err := pgx.Connect(t.Context(), pgtest.NewDatabase(t))
	require.NoError(t, err)
	defer other.Close(t.Context())
	_, err = other.Exec(t.Context(), `BEGIN; CREATE TABLE forgotten AS SELECT 1`)
	require.NoError(t, err)

	server := blackbox.Start(t)
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver)
	receiver.WaitAccepted(publishMany(tenant, 100)...)
	receiver.WaitAccepted(publishOne(tenant))
	require.NoError(t, other.Ping(t.Context()), "the transaction was open all along")
}

func TestANewerSchemaIsRefused(t *testing.T) {
	server, tenant, _ := setUpAlone(t)
	tenant.Get("/messages").Expect(http.StatusOK)
	server.Stop()
	tablesOf(t, server).exec(`INSERT INTO migrations (version_id, is_applied) VALUES (9999, true)`)
	for _, command := range [][]string{{"serve"}, {"migrate"}, {"rebuild"}, {"rebuild", "--verify"}} {
		refused := server.Command(command...).Run(t)
		require.Equal(t, 1, refused.ExitCode(), command)
		require.Contains(t, refused.Stderr(), "schema version 9999")
	}
}
