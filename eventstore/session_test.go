package eventstore

import (
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/pgtest"
)

func connectBeside(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func mustExec(t *testing.T, conn *pgx.Conn, statements string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statements)
	require.NoError(t, err)
}

const defaultToRepeatableRead = `DO $$ BEGIN
	EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = ''repeatable read''', current_database()); END $$`

func TestTheOldOwnerIsFencedWhateverTheDefaultIsolation(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	claimer := connectBeside(t, url)
	mustExec(t, claimer, defaultToRepeatableRead)
	s := openStore(t, url)
	e, d := pendingDelivery(t, s)
	lease, _ := claimLease(t, s, 1, time.Hour, PartitionOf(e.ID))

	mustExec(t, claimer, `BEGIN; SELECT FROM hookline.log_head FOR UPDATE; UPDATE hookline.leases SET epoch = epoch + 1`)
	recorded := make(chan error, 1)
	go func() { recorded <- recordAnswer(s, lease, e, d, 200) }()
	require.Eventually(t, func() bool {
		return queryInt(t, s, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
	}, time.Minute, 10*time.Millisecond)
	mustExec(t, claimer, `COMMIT`)
	require.ErrorIs(t, <-recorded, ErrFenced)
}

func TestAStricterDefaultIsolationBehindAPoolerStopsTheStart(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	sealer := openStore(t, url).sealer.Keyring
	mustExec(t, connectBeside(t, url), defaultToRepeatableRead)
	config, err := pgx.ParseConfig(pgtest.NewPooler(t, url, 2))
	require.NoError(t, err)
	_, err = Open(t.Context(), config, sealer, slog.New(slog.DiscardHandler))
	require.ErrorContains(t, err, "ALTER ROLE")
}

type logLines struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logLines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logLines) count(part string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), part)
}

func TestAStatementThatKeepsFailingIsLoggedOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	first := openStore(t, url)
	var lines logLines
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	s, err := Open(t.Context(), config, first.sealer.Keyring, slog.New(slog.NewTextHandler(&lines, nil)))
	require.NoError(t, err)
	t.Cleanup(s.Close)

	mustExec(t, connectBeside(t, url), `DROP FUNCTION hookline.follow`)
	for range 3 {
		_, err := s.feed.poll(t.Context(), 0)
		require.Error(t, err)
	}
	require.Equal(t, 1, lines.count("hookline.follow"))
}
