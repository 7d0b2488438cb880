package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// killedRelease describes killed.sql: the database of a server that died with its leases held, a request
// in flight, a routed backlog, and messages and a replay that it had accepted and not routed.
// Its keys guard nothing but that file.
type killedRelease struct {
	EncryptionKey string `json:"encryption_key"`
	Secret        string `json:"secret"`
	// Owed is what each strict endpoint has yet to receive, by its id.
	Owed map[string][]string `json:"owed"`
}

func restoreKilledRelease(t *testing.T) (killedRelease, string) {
	t.Helper()
	var killed killedRelease
	require.NoError(t, json.Unmarshal([]byte(readText(t, releaseFolder+"killed.json")), &killed))
	require.NotEmpty(t, killed.Owed)
	database := pgtest.NewDatabase(t)
	runPostgresTool(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file="+releaseFolder+"killed.sql", database)
	return killed, database
}

func TestReleasedServersBacklogArrivesInOrderAfterItWasKilled(t *testing.T) {
	t.Parallel()
	if *writeRelease {
		writeKilledRelease(t)
	}
	killed, database := restoreKilledRelease(t)
	adopt(t, database)

	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database, "HOOKLINE_ENCRYPTION_KEY": killed.EncryptionKey, "HOOKLINE_RETENTION": "0"})
	for id, owed := range killed.Owed {
		endpoint, receiver := server.TenantNamed(t, "acme").EndpointWithID(id), blackbox.NewReceiver(t)
		receiver.Secret = killed.Secret
		endpoint.Update(J{"url": receiver.URL, "status": "active"})
		receiver.WaitAccepted(owed...)
		endpoint.WaitField("health.pending", "0")
		requireOrder(t, owed, receiver.IDs())
	}
	requireVerified(t, server)
}

// writeKilledRelease leaves the endpoints paused, so that nothing goes to the ports that their URLs name.
func writeKilledRelease(t *testing.T) {
	t.Helper()
	const each = 10
	strict := J{"ordering": "strict"}
	server := blackbox.Start(t)
	tenant, db := server.TenantNamed(t, "acme"), tablesOf(t, server)
	receiver := blackbox.NewReceiver(t, append(slices.Repeat([]blackbox.Answer{ok}, each), blackbox.Hang)...)
	early := tenant.Endpoint(receiver, strict, patient)
	delivered, routed := publishMany(tenant, each), publishMany(tenant, each)
	early.WaitDeliveries(slices.Concat(times(each, "succeeded"), []string{"in_flight"}, times(each-1, "ordering"))...)

	unblock := blockRouter(t, server)
	early.Update(paused)
	early.Update(J{"filter": "true"}) // a filter's first messages are deferred
	before := publishMany(tenant, each)
	late := tenant.Endpoint(receiver, strict, paused)
	late.Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
	after := publishMany(tenant, each)
	server.Kill()
	unblock()
	require.Equal(t, each, db.count("backlog"))

	runPostgresTool(t, "pg_dump", "--schema=hookline", "--no-owner", "--no-privileges", "--file="+releaseFolder+"killed.sql", server.Env["HOOKLINE_DATABASE_URL"])
	// Only a recent psql knows these commands.
	writeReleased(t, "killed.sql", regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`).ReplaceAll([]byte(readText(t, releaseFolder+"killed.sql")), nil))
	text, err := json.MarshalIndent(killedRelease{
		EncryptionKey: server.Env["HOOKLINE_ENCRYPTION_KEY"], Secret: receiver.Secret,
		Owed: map[string][]string{early.ID: slices.Concat(routed, before, after), late.ID: slices.Concat(delivered, routed, before, after)},
	}, "", "  ")
	require.NoError(t, err)
	writeReleased(t, "killed.json", append(text, '\n'))
}
