package eventstore

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestAReaderThatFollowsSeveralAppendersMissesNothing(t *testing.T) {
	t.Parallel()
	const producers, each = 12, 100
	url := pgtest.NewMigratedDatabase(t)
	stores := []*Store{openStore(t, url), openStore(t, url), openStore(t, url)}
	var finished atomic.Int32
	for producer := range producers {
		go func() {
			defer finished.Add(1)
			for range each {
				_, err := stores[producer%len(stores)].Publish(t.Context(), draftMessage(""))
				assert.NoError(t, err)
			}
		}()
	}
	var cursor engine.Position
	seen := 0
	for last := false; !last; {
		last = finished.Load() == producers
		var count int
		require.NoError(t, stores[0].queries.QueryRow(t.Context(),
			`SELECT count(*), greatest($1, hookline.head()) FROM hookline.events WHERE position > $1`, cursor).Scan(&count, &cursor))
		seen += count
	}
	require.Equal(t, producers*each, seen)
}

func TestARequestThatPostgresRejectsFailsAlone(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	var running sync.WaitGroup
	for i := range 100 {
		running.Go(func() {
			m := draftMessage(strconv.Itoa(i))
			if i%25 == 24 {
				m.OrderingKey = "\x00" // validation would have caught it
			}
			_, err := s.Publish(t.Context(), m)
			assert.Equal(t, i%25 == 24, rejected(err), "%d: %v", i, err)
		})
	}
	running.Wait()
	require.Equal(t, 96, queryInt(t, s, `SELECT count(*) FROM hookline.payloads`))
}

func TestAnAppendWhoseReplyIsLostIsStoredOnceAndIsNoDuplicate(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.NewMigratedDatabase(t))
	s := openStore(t, proxy.URL())
	swallowed := proxy.SwallowReply("hookline.append")
	receipts, err := s.Publish(t.Context(), draftMessage(""), draftMessage("k"), draftMessage("k"))
	<-swallowed
	require.NoError(t, err)
	require.Equal(t, []bool{false, false, true}, []bool{receipts[0].Duplicate, receipts[1].Duplicate, receipts[2].Duplicate})
	require.Equal(t, receipts[1].ID, receipts[2].ID)
	require.Equal(t, 2, queryInt(t, s, `SELECT count(*) FROM hookline.events`))

	swallowed = proxy.SwallowReply("hookline.append")
	settings := engine.DefaultSettings()
	settings.ExternalID = "once"
	_, err = s.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: settings})
	<-swallowed
	require.NoError(t, err)
	require.Equal(t, 4, queryInt(t, s, `SELECT count(*) FROM hookline.events`), "the endpoint and its news, once each")
}

func TestTheOldOwnerReturnsAndIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	old, successor := openStore(t, url), openStore(t, url)
	e, d := pendingDelivery(t, old)
	partition := PartitionOf(e.ID)

	_, got := claimLease(t, old, 1, time.Hour, partition)
	require.True(t, got)
	_, got = claimLease(t, successor, 1, time.Hour, partition)
	require.False(t, got, "the lease has not run out")
	oldLease, _ := claimLease(t, old, 2, -time.Second, partition)
	newLease, got := claimLease(t, successor, 2, time.Hour, partition)
	require.True(t, got)

	require.ErrorIs(t, recordAnswer(old, oldLease, e, d, 200), ErrFenced)
	require.ErrorIs(t, recordAnswer(old, oldLease, e, d, 410), ErrFenced)
	require.Equal(t, 1, queryInt(t, old, `SELECT count(*) FROM hookline.backlog WHERE attempts = '{}'`))
	require.Equal(t, 1, queryInt(t, old, `SELECT count(*) FROM hookline.endpoints WHERE status = 'active'`))

	for range 2 { // as after a lost reply
		require.NoError(t, recordAnswer(successor, newLease, e, d, 200))
	}
	require.Equal(t, 1, queryInt(t, old, `SELECT count(*) FROM hookline.events WHERE kind = 'attempt.finished'`))
}

func TestALateOutcomeDoesNotReviveACancelledDelivery(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	e, d := pendingDelivery(t, s)
	lease, _ := claimLease(t, s, 1, time.Hour, PartitionOf(e.ID))
	require.NoError(t, s.DeleteEndpoint(t.Context(), e.Tenant, e.ID))
	task := Task{engine.Position(queryInt(t, s, `SELECT position FROM hookline.tasks`)), engine.EventEndpointDeleted, e.ID}
	_, err := routerOf(s, e.Tenant).step(t.Context(), task)
	require.NoError(t, err)

	require.NoError(t, recordAnswer(s, lease, e, d, 500))
	require.Equal(t, 1, queryInt(t, s, `SELECT cardinality(attempts) FROM hookline.deliveries WHERE status = 'cancelled'`))
	require.Zero(t, queryInt(t, s, `SELECT count(*) FROM hookline.backlog`))
}
