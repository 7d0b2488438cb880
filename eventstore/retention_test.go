package eventstore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAStartWithoutARetentionRemovesNothingThatWasKeptOnPurpose(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	for name, c := range map[string]struct {
		// The ages of the log's two events, and the stored period.
		oldest, newest, stored string
		swept                  bool
		kept                   int
	}{
		"stored as 0":                 {oldest: "30 days 1 minute", newest: "0", stored: "0", kept: 2},
		"stored as a day":             {oldest: "90 days", newest: "0", stored: "1 day", kept: 1},
		"never swept":                 {oldest: "31 days", newest: "0", kept: 2},
		"never swept, and idle":       {oldest: "31 days", newest: "31 days", kept: 2},
		"swept at a greater age":      {oldest: "31 days", newest: "0", swept: true, kept: 2},
		"swept once, and long idle":   {oldest: "60 days", newest: "50 days", swept: true, kept: 2},
		"the default":                 {oldest: "30 days 1 minute", newest: "0", swept: true, kept: 1},
		"the default, after downtime": {oldest: "32 days", newest: "2 days", swept: true, kept: 1},
	} {
		run := func(sql string, args ...any) {
			_, err := s.SQL.Exec(t.Context(), sql, args...)
			require.NoError(t, err, name)
		}
		run(`DELETE FROM hookline.events`)
		run(`UPDATE hookline.verdicts SET through = 3`)
		run(`UPDATE hookline.retention SET position = $1::boolean::integer, period = nullif($2, '')::interval`, c.swept, c.stored)
		run(`INSERT INTO hookline.events (position, occurred_at, id, kind, tenant)
			SELECT n + 1, now() - age::interval, gen_random_uuid(), 'message.published', 'acme'
			FROM unnest($1::text[]) WITH ORDINALITY AS e (age, n)`, []string{c.oldest, c.newest})
		require.NoError(t, s.Upkeep.Retain(t.Context(), nil), name)
		_, err := s.Upkeep.Sweeper().Step(t.Context())
		require.NoError(t, err, name)
		require.Equal(t, c.kept, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events`), name)
	}
}

func TestEveryDisabledEndpointIsToldOfOnceBeforeWhatItMissedGoes(t *testing.T) {
	t.Parallel()
	const count = 201 // one more than a step of the review takes
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	_, err := s.SQL.Exec(t.Context(), `INSERT INTO hookline.endpoints (id, created, version, resumed, created_at, updated_at, details, tenant, settings)
		SELECT gen_random_uuid(), n, n, n, now(), now(), gen_random_uuid(), 'acme', '{"status": "disabled"}' FROM generate_series(1, $1) n`, count)
	require.NoError(t, err)
	_, err = s.Journal.Publish(t.Context(), storetest.DraftMessage(""))
	require.NoError(t, err)
	_, err = s.SQL.Exec(t.Context(), `UPDATE hookline.events SET occurred_at = now() - interval '2 days'; UPDATE hookline.verdicts SET through = 1`)
	require.NoError(t, err)
	require.NoError(t, s.Upkeep.Retain(t.Context(), new(engine.Duration(24*time.Hour))))
	for range 2 { // the second is another node's
		sweeper := s.Upkeep.Sweeper()
		for idle := time.Duration(0); idle == 0; {
			idle, err = sweeper.Step(t.Context())
			require.NoError(t, err)
		}
		require.Zero(t, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events WHERE type = 'test'`))
		require.Equal(t, count, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events WHERE type = 'backlog.expired'`))
	}
}
