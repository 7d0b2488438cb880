package eventstore_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func withInstallation(t *testing.T, url string, use func(nodes.Installation) error) error {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	return nodes.WithInstallation(t.Context(), config, use)
}

func checkInstallation(t *testing.T, url string) error {
	t.Helper()
	return withInstallation(t, url, func(i nodes.Installation) error { return i.Check(t.Context()) })
}

func adoptCopy(t *testing.T, url string) {
	t.Helper()
	require.NoError(t, withInstallation(t, url, func(i nodes.Installation) error {
		wasCopy, err := i.Adopt(t.Context())
		require.True(t, wasCopy)
		return err
	}))
	require.NoError(t, checkInstallation(t, url))
}

// runClient runs one of PostgreSQL's client programs, and returns its output.
func runClient(t *testing.T, input, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		pgtest.SkipOutsideCI(t, name+" is not installed")
	}
	command := exec.CommandContext(t.Context(), name, args...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	return string(output)
}

// runSQL gives each statement a transaction of its own.
func runSQL(t *testing.T, url, script string) {
	t.Helper()
	runClient(t, script, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url)
}

func settledDatabase(t *testing.T) string {
	t.Helper()
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	require.NoError(t, withInstallation(t, url, func(i nodes.Installation) error { return i.Settle(t.Context()) }))
	return url
}

func TestADumpRestoredOverItsOwnDatabaseIsACopyAndUpkeepIsNot(t *testing.T) {
	url := settledDatabase(t)
	runSQL(t, url, `VACUUM (FULL, FREEZE) hookline.birthplace, hookline.migrations`)
	require.NoError(t, checkInstallation(t, url))

	runSQL(t, url, `DROP SCHEMA hookline CASCADE;`+runClient(t, "", "pg_dump", "--schema=hookline", "--inserts", url))
	require.ErrorIs(t, checkInstallation(t, url), nodes.ErrRestored)
	adoptCopy(t, url)
}

func TestARestoreThatMeetsTheSameNumbersIsStillACopy(t *testing.T) {
	url := settledDatabase(t)
	runSQL(t, url, `WITH dumped AS (DELETE FROM hookline.birthplace RETURNING *)
		INSERT INTO hookline.birthplace SELECT database, relation, pg_current_xact_id()::xid FROM dumped`)
	require.ErrorIs(t, checkInstallation(t, url), nodes.ErrRestored)
}

func TestADatabaseMadeFromATemplateIsACopyAndARenamedOneIsNot(t *testing.T) {
	url := settledDatabase(t)
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	named := func(name string) string { return strings.Replace(url, "/"+config.Database, "/"+name, 1) }
	original := config.Database + "_original"
	runSQL(t, named("postgres"), `ALTER DATABASE `+config.Database+` RENAME TO `+original+`; CREATE DATABASE `+config.Database+` TEMPLATE `+original)
	require.NoError(t, checkInstallation(t, named(original)))
	require.ErrorIs(t, checkInstallation(t, url), nodes.ErrRestored)
}

func TestAnUnmarkedDumpIsACopyUntilItHasDelivered(t *testing.T) {
	t.Parallel()
	original, restored := pgtest.NewMigratedDatabase(t), pgtest.NewDatabase(t)
	deliver := func(s *storetest.Store) {
		lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, 0)
		e, d := storetest.PendingDelivery(t, s)
		require.NoError(t, storetest.RecordAnswer(s, lease, e, d, 200))
	}
	deliver(storetest.Open(t, original))
	require.NoError(t, checkInstallation(t, original))
	runSQL(t, restored, runClient(t, "", "pg_dump", "--schema=hookline", original)+`DELETE FROM hookline.nodes`)

	store := storetest.Open(t, restored)
	_, err := store.Journal.Publish(t.Context(), storetest.DraftMessage("")) // as while someone looks at it
	require.NoError(t, err)
	require.ErrorIs(t, store.Nodes.Installation().Settle(t.Context()), nodes.ErrRestored)
	deliver(store) // as the first release did unasked
	require.NoError(t, store.Nodes.Installation().Settle(t.Context()))
}

func TestAProcessUnderWhichADumpIsRestoredGetsNoLeaseAndEnds(t *testing.T) {
	url := settledDatabase(t)
	store := storetest.Open(t, url)
	runSQL(t, url, `UPDATE hookline.birthplace SET database = 1`)
	_, err := store.Nodes.Heartbeat(t.Context(), nodes.Heartbeat{LeaseRequest: engine.LeaseRequest{Beat: 1, TTL: time.Hour, Wanted: []engine.Partition{engine.RouterPartition}}})
	require.NoError(t, err, "one that does not deliver goes on")

	_, err = store.Nodes.Heartbeat(t.Context(), nodes.Heartbeat{
		LeaseRequest: engine.LeaseRequest{Beat: 2, TTL: time.Hour, Wanted: []engine.Partition{0}}, Delivers: true,
	})
	require.ErrorIs(t, err, nodes.ErrRestored)
	require.ErrorIs(t, context.Cause(store.Nodes.Lifetime()), nodes.ErrRestored)
	require.Zero(t, storetest.QueryInt(t, store, `SELECT count(node_id) FROM hookline.leases WHERE partition = 0`))
}

func TestAnAdoptedCopyLeavesTheOutboxesToTheOriginal(t *testing.T) {
	url := settledDatabase(t)
	store := storetest.Open(t, url)
	marked, notes, drained, unknown := [16]byte{1}, [16]byte{2}, [16]byte{3}, [16]byte{4}
	require.NoError(t, store.Nodes.Installation().ClaimOutbox(t.Context(), marked, notes))
	_, err := store.Catalog.RememberOutboxRows(t.Context(), drained, []engine.OutboxRow{{Number: 1}})
	require.NoError(t, err)
	requireClaims := func(ours bool) {
		for id, want := range map[[16]byte]engine.OutboxClaim{
			marked: {Ours: ours, Notes: notes}, drained: {Ours: ours, Notes: drained}, unknown: {Notes: unknown},
		} {
			claim, err := store.Nodes.Installation().OutboxClaim(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, want, claim)
		}
	}
	wasCopy, err := store.Nodes.Installation().Adopt(t.Context())
	require.NoError(t, err)
	require.False(t, wasCopy)
	requireClaims(true)

	runSQL(t, url, `UPDATE hookline.birthplace SET database = 1`)
	adoptCopy(t, url)
	requireClaims(false)
}
