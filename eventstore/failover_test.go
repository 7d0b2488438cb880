package eventstore_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAnOutcomeOfALostMessageLeavesTheOneThatHasItsPosition(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, lost := storetest.PendingDelivery(t, s)
	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.PartitionOf(e.ID))
	lost.MessageID[0]++
	for _, status := range []int{http.StatusOK, http.StatusBadGateway, http.StatusGone} {
		asRead := *e
		require.NoError(t, storetest.RecordAnswer(s, lease, &asRead, lost, status))
	}
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.backlog WHERE attempts = '{}'`))
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.endpoints WHERE status = 'active'`))
}

func TestMatchesFromAnotherServersLongerLogAreNotTaken(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT cardinality(deferred) FROM hookline.route_appended(
		0, now(), '{}', ARRAY[gen_random_uuid()], '{acme}', '{0}', 'epoch', '{acme}', '{1000}', NULL, NULL, NULL, NULL)`))
}

func TestARouterFromAnotherServerChangesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s := storetest.Open(t, url)
	_, err := s.Journal.Publish(t.Context(), storetest.DraftMessage(""))
	require.NoError(t, err)
	storetest.PendingDelivery(t, storetest.Open(t, url))
	_, err = s.Journal.Publish(t.Context(), storetest.DraftMessage("")) // deferred, since this node has not heard of the endpoint
	require.NoError(t, err)
	earlier := s.Dispatch.Routing(engine.Lease{Partition: engine.RouterPartition, Server: s.Server - 1}).Tenant("acme")
	_, err = earlier.RouteDeferred(t.Context())
	require.ErrorIs(t, err, dispatch.ErrOvertaken)

	// It knew a tenant's deletion at the position that a replay has here.
	task := storetest.QueryInt(t, s, `INSERT INTO hookline.tasks (position, kind) SELECT hookline.head(), 'replay.requested' RETURNING position`)
	earlier.AddTasks([]engine.Task{{Position: engine.Position(task), Kind: engine.EventTenantDeleted}})
	_, err = earlier.StepTask(t.Context(), 0)
	require.ErrorIs(t, err, dispatch.ErrOvertaken)
	require.Equal(t, 3, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events WHERE tenant = 'acme' AND kind = 'message.published'`))
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}
