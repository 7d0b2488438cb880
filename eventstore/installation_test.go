package eventstore

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func withInstallation(t *testing.T, url string, use func(Installation) error) error {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	return WithInstallation(t.Context(), config, use)
}

func checkInstallation(t *testing.T, url string) error {
	t.Helper()
	return withInstallation(t, url, func(i Installation) error { return i.Check(t.Context()) })
}

func adoptCopy(t *testing.T, url string) {
	t.Helper()
	require.NoError(t, withInstallation(t, url, func(i Installation) error {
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
	require.NoError(t, withInstallation(t, url, func(i Installation) error { return i.Settle(t.Context()) }))
	return url
}

func TestADumpRestoredOverItsOwnDatabaseIsACopyAndUpkeepIsNot(t *testing.T) {
	url := settledDatabase(t)
	runSQL(t, url, `VACUUM (FULL, FREEZE) hookline.birthplace, hookline.migrations`)
	require.NoError(t, checkInstallation(t, url))

	runSQL(t, url, `DROP SCHEMA hookline CASCADE;`+runClient(t, "", "pg_dump", "--schema=hookline", "--inserts", url))
	require.ErrorIs(t, checkInstallation(t, url), ErrRestored)
	adoptCopy(t, url)
}

func TestARestoreThatMeetsTheSameNumbersIsStillACopy(t *testing.T) {
	url := settledDatabase(t)
	runSQL(t, url, `WITH dumped AS (DELETE FROM hookline.birthplace RETURNING *)
		INSERT INTO hookline.birthplace SELECT database, relation, pg_current_xact_id()::xid FROM dumped`)
	require.ErrorIs(t, checkInstallation(t, url), ErrRestored)
}

func TestADatabaseMadeFromATemplateIsACopyAndARenamedOneIsNot(t *testing.T) {
	url := settledDatabase(t)
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	named := func(name string) string { return strings.Replace(url, "/"+config.Database, "/"+name, 1) }
	original := config.Database + "_original"
	runSQL(t, named("postgres"), `ALTER DATABASE `+config.Database+` RENAME TO `+original+`; CREATE DATABASE `+config.Database+` TEMPLATE `+original)
	require.NoError(t, checkInstallation(t, named(original)))
	require.ErrorIs(t, checkInstallation(t, url), ErrRestored)
}

func TestAnUnmarkedDumpIsACopyUntilItHasDelivered(t *testing.T) {
	t.Parallel()
	original, restored := pgtest.NewMigratedDatabase(t), pgtest.NewDatabase(t)
	deliver := func(s *Store) {
		lease, _ := claimLease(t, s, 1, time.Hour, 0)
		e, d := pendingDelivery(t, s)
		require.NoError(t, recordAnswer(s, lease, e, d, 200))
	}
	deliver(openStore(t, original))
	require.NoError(t, checkInstallation(t, original))
	runSQL(t, restored, runClient(t, "", "pg_dump", "--schema=hookline", original)+`DELETE FROM hookline.nodes`)

	store := openStore(t, restored)
	_, err := store.Publish(t.Context(), draftMessage("")) // as while someone looks at it
	require.NoError(t, err)
	require.ErrorIs(t, store.Installation().Settle(t.Context()), ErrRestored)
	deliver(store) // as the first release did unasked
	require.NoError(t, store.Installation().Settle(t.Context()))
}

func TestAProcessUnderWhichADumpIsRestoredGetsNoLeaseAndEnds(t *testing.T) {
	url := settledDatabase(t)
	store := openStore(t, url)
	runSQL(t, url, `UPDATE hookline.birthplace SET database = 1`)
	_, _, err := store.Heartbeat(t.Context(), Heartbeat{Beat: 1, TTL: time.Hour, Wanted: []Partition{RouterPartition}})
	require.NoError(t, err, "one that does not deliver goes on")

	_, _, err = store.Heartbeat(t.Context(), Heartbeat{Beat: 2, TTL: time.Hour, Delivers: true, Wanted: []Partition{0}})
	require.ErrorIs(t, err, ErrRestored)
	require.ErrorIs(t, context.Cause(store.Lifetime()), ErrRestored)
	require.Zero(t, queryInt(t, store, `SELECT count(node_id) FROM hookline.leases WHERE partition = 0`))
}

func TestAnAdoptedCopyLeavesTheOutboxesToTheOriginal(t *testing.T) {
	url := settledDatabase(t)
	store := openStore(t, url)
	marked, notes, drained, unknown := [16]byte{1}, [16]byte{2}, [16]byte{3}, [16]byte{4}
	require.NoError(t, store.Installation().ClaimOutbox(t.Context(), marked, notes))
	_, err := store.RememberOutboxRows(t.Context(), drained, []engine.OutboxRow{{Number: 1}})
	require.NoError(t, err)
	requireClaims := func(ours bool) {
		for id, want := range map[[16]byte]engine.OutboxClaim{
			marked: {Ours: ours, Notes: notes}, drained: {Ours: ours, Notes: drained}, unknown: {Notes: unknown},
		} {
			claim, err := store.Installation().OutboxClaim(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, want, claim)
		}
	}
	wasCopy, err := store.Installation().Adopt(t.Context())
	require.NoError(t, err)
	require.False(t, wasCopy)
	requireClaims(true)

	runSQL(t, url, `UPDATE hookline.birthplace SET database = 1`)
	adoptCopy(t, url)
	requireClaims(false)
}
