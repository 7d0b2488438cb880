package eventstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestAReplaysStepThatWasOvertakenQueuesNothing(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	e, d := pendingDelivery(t, s)
	lease, _ := claimLease(t, s, 1, time.Hour, PartitionOf(e.ID))
	require.NoError(t, recordAnswer(s, lease, e, d, 200))
	replay, err := s.StartReplay(t.Context(), e.Tenant, e.ID, &ReplayRequest{Select: engine.SelectAll})
	require.NoError(t, err)
	task := Task{replay.position, engine.EventReplayRequested, e.ID}
	_, err = routerOf(s, e.Tenant).stepReplay(t.Context(), task)
	require.NoError(t, err)
	d.Place.Cause = replay.position
	require.NoError(t, recordAnswer(s, lease, e, d, 200))

	// Another router planned the same step earlier.
	step := taskStep{progress: d.Place.Message, done: true}
	step.queued.add(e.ID, &loggedMessage{Position: d.Place.Message, ID: d.MessageID}, false)
	_, err = routerOf(s, e.Tenant).advance(t.Context(), task, &step)
	require.ErrorIs(t, err, ErrOvertaken)
	require.Zero(t, queryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}
