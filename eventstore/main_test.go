package eventstore

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
	"github.com/hookline/hookline/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var testKey = secrets.GenerateKey()

// openStore migrates the database, and opens one more store on it.
func openStore(t *testing.T, url string) *Store {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	_, err = migrations.Apply(t.Context(), config)
	require.NoError(t, err)
	keyring, err := secrets.ParseKeys(testKey)
	require.NoError(t, err)
	store, err := Open(t.Context(), config, keyring, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}

func draftMessage(key string) *engine.Message {
	return &engine.Message{Tenant: "acme", Type: "test", Timestamp: time.Now(), Data: []byte(`{}`), IdempotencyKey: key}
}

func queryInt(t *testing.T, s *Store, query string) (value int) {
	t.Helper()
	require.NoError(t, s.queries.QueryRow(t.Context(), query).Scan(&value))
	return value
}

// pendingDelivery creates an endpoint with one delivery.
func pendingDelivery(t *testing.T, s *Store) (*engine.Endpoint, engine.Delivery) {
	t.Helper()
	e, err := s.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()})
	require.NoError(t, err)
	m := draftMessage("")
	_, err = s.Publish(t.Context(), m)
	require.NoError(t, err)
	routeAll(t, s, m.Tenant)
	return e, engine.Delivery{Place: engine.Place{Cause: m.Position, Message: m.Position}, MessageID: m.ID, QueuedAt: m.AcceptedAt}
}

// routerOf acts under the router's lease as it is before anyone has claimed it.
func routerOf(s *Store, tenant engine.Tenant) *TenantRouter {
	return s.Routing(Lease{Partition: RouterPartition}).Tenant(tenant)
}

func routeAll(t *testing.T, s *Store, tenant engine.Tenant) {
	t.Helper()
	for router := routerOf(s, tenant); ; {
		deferredFrom, err := router.RouteDeferred(t.Context())
		require.NoError(t, err)
		if deferredFrom == 0 {
			return
		}
	}
}

func claimLease(t *testing.T, s *Store, beat int64, ttl time.Duration, partition Partition) (Lease, bool) {
	t.Helper()
	leases, _, err := s.Heartbeat(t.Context(), Heartbeat{Beat: beat, TTL: ttl, Wanted: []Partition{partition}})
	require.NoError(t, err)
	lease, got := leases[partition]
	return lease, got
}

func recordAnswer(s *Store, lease Lease, e *engine.Endpoint, d engine.Delivery, statusCode int) error {
	attempt := engine.Attempt{Delivery: d, StartedAt: time.Now(), Answer: engine.Answer{StatusCode: statusCode}}
	outcome := engine.Judge(e, attempt, engine.Judgement{})
	done := make(chan error, 1)
	s.Record(lease, e, &outcome, func(err error) { done <- err })
	return <-done
}
