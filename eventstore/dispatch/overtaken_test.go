package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAReplaysStepThatWasOvertakenQueuesNothing(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, d := storetest.PendingDelivery(t, s)
	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.PartitionOf(e.ID))
	require.NoError(t, storetest.RecordAnswer(s, lease, e, d, 200))
	replay, err := s.Control.StartReplay(t.Context(), e.Tenant, e.ID, &control.ReplayRequest{Select: engine.SelectAll})
	require.NoError(t, err)
	task := engine.Task{Position: replay.Position, Kind: engine.EventReplayRequested, Endpoint: e.ID}
	router := storetest.RouterOf(s, e.Tenant)
	router.AddTasks([]engine.Task{task})
	_, err = router.StepTask(t.Context(), 0)
	require.NoError(t, err)
	d.Place.Cause = replay.Position
	require.NoError(t, storetest.RecordAnswer(s, lease, e, d, 200))

	// Another router planned the same step earlier.
	err = storetest.RouterOf(s, e.Tenant).QueueLast(t.Context(), task, &engine.LoggedMessage{Position: d.Place.Message, ID: d.MessageID})
	require.ErrorIs(t, err, dispatch.ErrOvertaken)
	require.Zero(t, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}

func TestOfTwoRoutersOnlyOneRoutesAMessage(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s := storetest.Open(t, url)
	publish := func() {
		_, err := s.Journal.Publish(t.Context(), storetest.DraftMessage(""))
		require.NoError(t, err)
	}
	backlog := func() int { return storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.backlog`) }
	publish()
	_, err := storetest.Open(t, url).Control.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()})
	require.NoError(t, err)
	publish() // deferred, since this node has not heard of the endpoint
	slow, replaced := storetest.RouterOf(s, "acme"), storetest.RouterOf(s, "acme")
	takeOver, err := slow.ReadThenTakeOver(t.Context())
	require.NoError(t, err)

	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.RouterPartition)
	_, err = replaced.RouteDeferred(t.Context())
	require.ErrorIs(t, err, dispatch.ErrOvertaken)
	require.Zero(t, backlog())
	_, err = s.Dispatch.Routing(lease).Tenant("acme").RouteDeferred(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1, backlog())

	storetest.Exec(t, storetest.Connect(t, url), `DELETE FROM hookline.backlog`) // as if it had been delivered
	takeOver(lease)
	_, err = slow.RouteDeferred(t.Context())
	require.ErrorIs(t, err, dispatch.ErrOvertaken)
	require.Zero(t, backlog())
}
