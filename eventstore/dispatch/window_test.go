package dispatch_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestWaitingForAConnectionDoesNotUseUpAnActorsTimeout(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s := storetest.Open(t, url)
	e, _ := storetest.PendingDelivery(t, s)
	s.Dispatch.SetActorTimeout(3 * time.Second)
	holder := storetest.Connect(t, url)
	storetest.Exec(t, holder, `BEGIN; LOCK hookline.backlog`)

	const connections = 4 // the actors' share by default
	const readers = 4 * connections
	results := make(chan error, readers)
	for reader := range readers {
		go func() {
			_, err := s.Dispatch.LoadWindow(t.Context(), engine.Tenant(strconv.Itoa(reader)), e.ID, &engine.Load{Ordering: engine.Strict, Now: time.Now(), Limit: 1})
			results <- err
		}()
	}
	for range connections {
		require.ErrorIs(t, <-results, engine.ErrUnavailable, "those that had a connection time out")
	}
	storetest.Exec(t, holder, `COMMIT`)
	for range readers - connections {
		require.NoError(t, <-results)
	}
}
