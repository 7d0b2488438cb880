package eventstore

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestWaitingForAConnectionDoesNotUseUpAnActorsTimeout(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s := openStore(t, url)
	e, _ := pendingDelivery(t, s)
	s.actorTimeout = 3 * time.Second
	holder := connectBeside(t, url)
	mustExec(t, holder, `BEGIN; LOCK hookline.backlog`)

	const readers = 4 * actorConnections
	results := make(chan error, readers)
	for reader := range readers {
		go func() {
			_, err := s.LoadWindow(t.Context(), engine.Tenant(strconv.Itoa(reader)), e.ID, &engine.Load{Ordering: engine.Strict, Now: time.Now(), Limit: 1})
			results <- err
		}()
	}
	for range actorConnections {
		require.ErrorIs(t, <-results, ErrUnavailable, "those that had a connection time out")
	}
	mustExec(t, holder, `COMMIT`)
	for range readers - actorConnections {
		require.NoError(t, <-results)
	}
}
