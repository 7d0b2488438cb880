package eventstore

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestFiltersOfTenantsThatTakeTurnsReadEachPayloadOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	tenants := []engine.Tenant{"acme", "globex"}
	messages := make([]*engine.Message, 200)
	for i := range messages {
		messages[i] = draftMessage("")
		messages[i].Tenant, messages[i].Data = tenants[i%len(tenants)], []byte(strconv.Itoa(i))
	}
	_, err := openStore(t, url).Publish(t.Context(), messages...)
	require.NoError(t, err)
	events := make([]Event, len(messages))
	for i, m := range messages {
		events[i] = Event{Position: m.Position, Kind: engine.EventMessagePublished, Tenant: m.Tenant, MessageID: m.ID}
	}

	router := openStore(t, url) // another node, so nothing is in its cache
	payloads := router.Payloads()
	for i, m := range messages {
		data, err := payloads.Data(t.Context(), events[i:])
		require.NoError(t, err)
		require.Equal(t, string(m.Data), string(data))
	}
	require.EqualValues(t, len(tenants), router.actors.Stat().AcquireCount())
}
