package eventstore

import (
	"context"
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
	require.NoError(t, s.Routing().stepReplay(t.Context(), replay.position))
	d.Place.Cause = replay.position
	require.NoError(t, recordAnswer(s, lease, e, d, 200))

	// Another router planned the same step earlier, and has read the offset again since.
	var verdict Verdict
	verdict.Deliver(e.ID, d)
	late := s.Routing()
	require.Error(t, late.decide(t.Context(), func(ctx context.Context, hints *Hints) (engine.Position, error) {
		step := replayStep{task: &replay.position, progress: &d.Place.Message, skipped: new(0), done: new(true)}
		return late.through, late.create(ctx, &verdict, step, late.through, hints)
	}, nil))
	require.Zero(t, queryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}
