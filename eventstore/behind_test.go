package eventstore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAPacedReplayIsNotBehindAndTheLogSaysNothingTwice(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s, conn := storetest.Open(t, url), storetest.Connect(t, url)
	e, err := s.Control.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()})
	require.NoError(t, err)
	// A replay of 100 was requested an hour ago, and one more of its deliveries has just succeeded.
	storetest.Exec(t, conn, `SELECT setval('hookline.positions', 2000);
		UPDATE hookline.events SET occurred_at = now() - interval '2 hours';
		UPDATE hookline.endpoints SET updated_at = now() - interval '2 hours';
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant)
		SELECT n, now() - interval '1 hour', gen_random_uuid(), 'message.published', 'acme' FROM generate_series(100, 199) n;
		INSERT INTO hookline.replays (position, endpoint_id, id, background, rate) SELECT 1000, id, id, true, 0.1 FROM hookline.endpoints;
		INSERT INTO hookline.backlog SELECT id, 1000, n, id, 0, now() - interval '1 hour' FROM hookline.endpoints, generate_series(100, 199) n;
		INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, cause, message, result, number, queued_at, started_at, duration_us)
		SELECT 1001, now(), id, 'attempt.finished', id, 1000, 99, 'succeeded', 1, now() - interval '1 hour', now(), 1000 FROM hookline.endpoints`)
	watch := func() engine.Workload {
		_, err := s.Upkeep.WatchBacklogs(t.Context(), time.Time{})
		require.NoError(t, err)
		workloads, err := s.Query.Workloads(t.Context(), "", s.Nodes.Intervals().Patience(), e)
		require.NoError(t, err)
		return workloads[0]
	}
	paced := watch()
	require.Zero(t, paced.BehindSince)
	require.Equal(t, engine.AtReplayRate, paced.Outlook(e).LimitedBy)
	require.ErrorIs(t, s.Journal.Append(t.Context(), journal.NewChange(engine.EventEndpointCaughtUp, e)), journal.ErrOutdated)

	storetest.Exec(t, conn, `UPDATE hookline.backlog SET cause = message; UPDATE hookline.events SET cause = message WHERE position = 1001`)
	require.NotZero(t, watch().BehindSince, "the same backlog of live messages")
	require.ErrorIs(t, s.Journal.Append(t.Context(), journal.NewChange(engine.EventEndpointBehind, e)), journal.ErrOutdated)
}
