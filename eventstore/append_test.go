package eventstore_test

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAReaderThatFollowsSeveralAppendersMissesNothing(t *testing.T) {
	t.Parallel()
	const producers, each = 12, 100
	url := pgtest.NewMigratedDatabase(t)
	stores := []*storetest.Store{storetest.Open(t, url), storetest.Open(t, url), storetest.Open(t, url)}
	var finished atomic.Int32
	for producer := range producers {
		go func() {
			defer finished.Add(1)
			for range each {
				_, err := stores[producer%len(stores)].Journal.Publish(t.Context(), storetest.DraftMessage(""))
				assert.NoError(t, err)
			}
		}()
	}
	var cursor engine.Position
	seen := 0
	for last := false; !last; {
		last = finished.Load() == producers
		var count int
		require.NoError(t, stores[0].SQL.QueryRow(t.Context(),
			`SELECT count(*), greatest($1, hookline.head()) FROM hookline.events WHERE position > $1`, cursor).Scan(&count, &cursor))
		seen += count
	}
	require.Equal(t, producers*each, seen)
}

func TestARequestThatPostgresRejectsFailsAlone(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	var running sync.WaitGroup
	for i := range 100 {
		running.Go(func() {
			m := storetest.DraftMessage(strconv.Itoa(i))
			if i%25 == 24 {
				m.OrderingKey = "\x00" // validation would have caught it
			}
			_, err := s.Journal.Publish(t.Context(), m)
			assert.Equal(t, i%25 == 24, pg.Rejected(err), "%d: %v", i, err)
		})
	}
	running.Wait()
	require.Equal(t, 96, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.payloads`))
}

func TestAnAppendWhoseReplyIsLostIsStoredOnceAndIsNoDuplicate(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.NewMigratedDatabase(t))
	s := storetest.Open(t, proxy.URL())
	swallowed := proxy.SwallowReply("hookline.append")
	receipts, err := s.Journal.Publish(t.Context(), storetest.DraftMessage(""), storetest.DraftMessage("k"), storetest.DraftMessage("k"))
	<-swallowed
	require.NoError(t, err)
	require.Equal(t, []bool{false, false, true}, []bool{receipts[0].Duplicate, receipts[1].Duplicate, receipts[2].Duplicate})
	require.Equal(t, receipts[1].ID, receipts[2].ID)
	require.Equal(t, 2, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events`))

	swallowed = proxy.SwallowReply("hookline.append")
	settings := engine.DefaultSettings()
	settings.ExternalID = "once"
	_, err = s.Control.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: settings})
	<-swallowed
	require.NoError(t, err)
	require.Equal(t, 4, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events`), "the endpoint and its notices, once each")
}

func TestTheOldOwnerReturnsAndIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	old, successor := storetest.Open(t, url), storetest.Open(t, url)
	e, d := storetest.PendingDelivery(t, old)
	partition := engine.PartitionOf(e.ID)

	_, got := storetest.ClaimLease(t, old, 1, time.Hour, partition)
	require.True(t, got)
	_, got = storetest.ClaimLease(t, successor, 1, time.Hour, partition)
	require.False(t, got, "the lease has not run out")
	oldLease, _ := storetest.ClaimLease(t, old, 2, -time.Second, partition)
	newLease, got := storetest.ClaimLease(t, successor, 2, time.Hour, partition)
	require.True(t, got)

	require.ErrorIs(t, storetest.RecordAnswer(old, oldLease, e, d, 200), engine.ErrFenced)
	require.ErrorIs(t, storetest.RecordAnswer(old, oldLease, e, d, 410), engine.ErrFenced)
	require.Equal(t, 1, storetest.QueryInt(t, old, `SELECT count(*) FROM hookline.backlog WHERE attempts = '{}'`))
	require.Equal(t, 1, storetest.QueryInt(t, old, `SELECT count(*) FROM hookline.endpoints WHERE status = 'active'`))

	for range 2 { // as after a lost reply
		require.NoError(t, storetest.RecordAnswer(successor, newLease, e, d, 200))
	}
	require.Equal(t, 1, storetest.QueryInt(t, old, `SELECT count(*) FROM hookline.events WHERE kind = 'attempt.finished'`))
}

func TestALateOutcomeDoesNotReviveACancelledDelivery(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, d := storetest.PendingDelivery(t, s)
	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.PartitionOf(e.ID))
	require.NoError(t, s.Control.DeleteEndpoint(t.Context(), e.Tenant, e.ID))
	task := engine.Task{Position: engine.Position(storetest.QueryInt(t, s, `SELECT position FROM hookline.tasks`)), Kind: engine.EventEndpointDeleted, Endpoint: e.ID}
	router := storetest.RouterOf(s, e.Tenant)
	router.AddTasks([]engine.Task{task})
	_, err := router.StepTask(t.Context(), 0)
	require.NoError(t, err)

	require.NoError(t, storetest.RecordAnswer(s, lease, e, d, 500))
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT cardinality(attempts) FROM hookline.deliveries WHERE status = 'cancelled'`))
	require.Zero(t, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}

// An actor that is refused gives up its partition, and with it the endpoints of other tenants.
func TestAnAttemptIsNotRefusedForTheNoticeToItsDeletedTenant(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, d := storetest.PendingDelivery(t, s)
	lease, _ := storetest.ClaimLease(t, s, 1, time.Hour, engine.PartitionOf(e.ID))
	_, err := s.SQL.Exec(t.Context(), `INSERT INTO hookline.deleted_tenants VALUES ('acme')`)
	require.NoError(t, err)
	e.Terms.Notices = true
	require.NoError(t, storetest.RecordAnswer(s, lease, e, d, 410))
}
