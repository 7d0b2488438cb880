package eventstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestARefusedChangeIsStillRefusedWhenTheReplyWasLost(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	e, _ := pendingDelivery(t, s)
	pendingDelivery(t, s) // its endpoint keeps the tenant from being deleted
	e.Status = engine.Deleted
	changes := []*change{
		settingsChange(engine.EventEndpointDeleted, e),
		newChange(engine.EventTenantDeleted, &engine.Endpoint{Tenant: e.Tenant}),
	}
	for range 2 {
		require.ErrorIs(t, s.appender.appendChanges(t.Context(), changes...), errOutdated)
	}
	require.Equal(t, 1, queryInt(t, s, `SELECT count(*) FROM hookline.events WHERE kind = 'endpoint.deleted'`))
}
