package pgtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// NewDatabaseWithClock is [NewDatabase] with a clock that shift puts ahead of the machine's, or behind it, in
// all sessions at once. Functions earlier in the search path stand in for now() and clock_timestamp().
func NewDatabaseWithClock(tb testing.TB) (url string, shift func(time.Duration)) {
	tb.Helper()
	url = NewDatabase(tb)
	require.NoError(tb, execute(url, `
		CREATE SCHEMA shifted;
		CREATE SEQUENCE shifted.seconds MINVALUE -9000000000 START 0;
		CREATE FUNCTION shifted.now() RETURNS timestamptz LANGUAGE sql STABLE
		RETURN pg_catalog.now() + (SELECT last_value FROM shifted.seconds) * interval '1s';
		CREATE FUNCTION shifted.clock_timestamp() RETURNS timestamptz LANGUAGE sql
		RETURN pg_catalog.clock_timestamp() + (SELECT last_value FROM shifted.seconds) * interval '1s';
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, shifted, pg_catalog', current_database()); END $$`))
	return url, func(by time.Duration) {
		tb.Helper()
		require.NoError(tb, execute(url, fmt.Sprintf(`SELECT setval('shifted.seconds', %d)`, by/time.Second)))
	}
}
