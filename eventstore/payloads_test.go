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

	router := openStore(t, url) // another node, so nothing is in its cache
	for _, tenant := range tenants {
		var (
			logged []loggedMessage
			data   []string
		)
		for _, m := range messages {
			if m.Tenant == tenant {
				logged, data = append(logged, loggedMessage{Position: m.Position, ID: m.ID}), append(data, string(m.Data))
			}
		}
		pass, budget := router.filterPass(tenant), engine.Work(0)
		for i := range logged {
			input, err := pass.input(t.Context(), logged[i:])
			require.NoError(t, err)
			result, err := pass.matches(t.Context(), "message.data == "+data[i], input, &budget)
			require.NoError(t, err)
			require.Equal(t, filterResult{passes: true}, result)
		}
		pass.end()
	}
	require.EqualValues(t, len(tenants), router.actors.Stat().AcquireCount())
}
