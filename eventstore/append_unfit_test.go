package eventstore_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAChangeThatCannotBeEncodedFailsAlone(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, _ := storetest.PendingDelivery(t, s)
	e.TLSExpiry.At = time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			err := s.Journal.Append(t.Context(), journal.SettingsChange(engine.EventEndpointUpdated, new(*e)))
			if assert.ErrorContains(t, err, "encode") {
				assert.NotErrorIs(t, err, engine.ErrUnavailable)
			}
		})
		callers.Go(func() {
			_, err := s.Journal.Publish(t.Context(), &engine.Message{Tenant: "other", Type: "a", Timestamp: time.Now(), Data: []byte("1")})
			assert.NoError(t, err)
		})
	}
	callers.Wait()
}
