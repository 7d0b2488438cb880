package journal_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestFiltersOfTenantsThatTakeTurnsReadEachPayloadOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	tenants := []engine.Tenant{"acme", "globex"}
	messages := make([]*engine.Message, 200)
	for i := range messages {
		messages[i] = storetest.DraftMessage("")
		messages[i].Tenant, messages[i].Data = tenants[i%len(tenants)], []byte(strconv.Itoa(i))
	}
	_, err := storetest.Open(t, url).Journal.Publish(t.Context(), messages...)
	require.NoError(t, err)

	router := storetest.Open(t, url) // another node, so nothing is in its cache
	for _, tenant := range tenants {
		var (
			logged []engine.LoggedMessage
			data   []string
		)
		for _, m := range messages {
			if m.Tenant == tenant {
				logged, data = append(logged, engine.LoggedMessage{Position: m.Position, ID: m.ID}), append(data, string(m.Data))
			}
		}
		pass := router.Journal.BeginFilterPass(tenant, 0)
		for i := range logged {
			input, err := pass.Input(t.Context(), logged[i:])
			require.NoError(t, err)
			result, err := pass.Matches(t.Context(), "message.data == "+data[i], input)
			require.NoError(t, err)
			require.Equal(t, journal.FilterResult{Passes: true}, result)
		}
		pass.End()
	}
	require.EqualValues(t, len(tenants), router.Journal.PayloadReads())
}
