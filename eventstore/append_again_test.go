package eventstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestARefusedChangeIsStillRefusedWhenTheReplyWasLost(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, _ := storetest.PendingDelivery(t, s)
	storetest.PendingDelivery(t, s) // its endpoint keeps the tenant from being deleted
	e.Status = engine.Deleted
	changes := []*journal.Change{
		journal.SettingsChange(engine.EventEndpointDeleted, e),
		journal.NewChange(engine.EventTenantDeleted, &engine.Endpoint{Tenant: e.Tenant}),
	}
	for range 2 {
		require.ErrorIs(t, s.Journal.Append(t.Context(), changes...), journal.ErrOutdated)
	}
	require.Equal(t, 1, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events WHERE kind = 'endpoint.deleted'`))
}
