package eventstore_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const defaultToRepeatableRead = `DO $$ BEGIN
	EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = ''repeatable read''', current_database()); END $$`

func TestTheOldOwnerIsFencedWhateverTheDefaultIsolation(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	claimer := storetest.Connect(t, url)
	storetest.Exec(t, claimer, defaultToRepeatableRead)
	s := storetest.Open(t, url)
	e, d := storetest.PendingDelivery(t, s)
	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.PartitionOf(e.ID))

	storetest.Exec(t, claimer, `BEGIN; SELECT FROM hookline.log_head FOR UPDATE; UPDATE hookline.leases SET epoch = epoch + 1`)
	recorded := make(chan error, 1)
	go func() { recorded <- storetest.RecordAnswer(s, lease, e, d, 200) }()
	require.Eventually(t, func() bool {
		return storetest.QueryInt(t, s, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
	}, time.Minute, 10*time.Millisecond)
	storetest.Exec(t, claimer, `COMMIT`)
	require.ErrorIs(t, <-recorded, engine.ErrFenced)
}

func TestAStricterDefaultIsolationBehindAPoolerStopsTheStart(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	storetest.Exec(t, storetest.Connect(t, url), defaultToRepeatableRead)
	config, err := pgx.ParseConfig(pgtest.NewPooler(t, url, 2))
	require.NoError(t, err)
	_, err = eventstore.Open(t.Context(), config, 0, storetest.Keyring(t), slog.New(slog.DiscardHandler))
	require.ErrorContains(t, err, "ALTER ROLE")
}
