// Package storetest opens stores for the tests of their rooms, and takes the steps that many of those begin with.
package storetest

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/migrations"
)

var key = secrets.GenerateKey()

// Store is a store with connections beside it, for a test's own statements.
type Store struct {
	*eventstore.Store
	SQL *pgxpool.Pool
	// Server is the one on which it was opened.
	Server engine.Server
}

// Keyring is that of all stores.
func Keyring(t *testing.T) engine.Keyring {
	t.Helper()
	keyring, err := secrets.ParseKeys(key)
	require.NoError(t, err)
	return keyring
}

// Open migrates the database, and opens one more store on it.
func Open(t *testing.T, url string) *Store {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	_, err = migrations.Apply(t.Context(), config.ConnConfig)
	require.NoError(t, err)
	store, err := eventstore.Open(t.Context(), config.ConnConfig, 0, Keyring(t), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(store.Close)
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	s := &Store{Store: store, SQL: pool}
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT pg_postmaster_start_time()`).Scan(pg.Server(&s.Server)))
	return s
}

// Connect returns a session that lasts as long as the test.
func Connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// Exec runs statements that must succeed.
func Exec(t *testing.T, conn *pgx.Conn, statements string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statements)
	require.NoError(t, err)
}

// QueryInt runs a query for one number.
func QueryInt(t *testing.T, s *Store, query string) (value int) {
	t.Helper()
	require.NoError(t, s.SQL.QueryRow(t.Context(), query).Scan(&value))
	return value
}

// DraftMessage returns a message of the tenant acme. The idempotency key may be empty.
func DraftMessage(key string) *engine.Message {
	return &engine.Message{Tenant: "acme", Type: "test", Timestamp: time.Now(), Data: []byte(`{}`), IdempotencyKey: key}
}

// PendingDelivery creates an endpoint with one delivery.
func PendingDelivery(t *testing.T, s *Store) (*engine.Endpoint, engine.Delivery) {
	t.Helper()
	e, err := s.Control.CreateEndpoint(t.Context(), &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()})
	require.NoError(t, err)
	m := DraftMessage("")
	_, err = s.Journal.Publish(t.Context(), m)
	require.NoError(t, err)
	RouteAll(t, s, m.Tenant)
	return e, engine.Delivery{Place: engine.Place{Cause: m.Position, Message: m.Position}, MessageID: m.ID, QueuedAt: m.AcceptedAt}
}

// RouterOf acts under the router's lease as it is before anyone has claimed it.
func RouterOf(s *Store, tenant engine.Tenant) *dispatch.TenantRouter {
	return s.Dispatch.Routing(engine.Lease{Partition: engine.RouterPartition, Server: s.Server}).Tenant(tenant)
}

// RouteAll routes all that is deferred for a tenant.
func RouteAll(t *testing.T, s *Store, tenant engine.Tenant) {
	t.Helper()
	for router := RouterOf(s, tenant); ; {
		deferredFrom, err := router.RouteDeferred(t.Context())
		require.NoError(t, err)
		if deferredFrom == 0 {
			return
		}
	}
}

// ClaimLease reports whether a heartbeat got the lease.
func ClaimLease(t *testing.T, s *Store, beat int64, ttl time.Duration, partition engine.Partition) (engine.Lease, bool) {
	t.Helper()
	answer, err := s.Nodes.Heartbeat(t.Context(), nodes.Heartbeat{LeaseRequest: engine.LeaseRequest{Beat: beat, TTL: ttl, Wanted: []engine.Partition{partition}}})
	require.NoError(t, err)
	lease, got := answer.Granted[partition]
	return lease, got
}

// RecordAnswer stores an attempt, and waits for its commit.
func RecordAnswer(s *Store, lease engine.Lease, e *engine.Endpoint, d engine.Delivery, statusCode int) error {
	attempt := engine.Attempt{Delivery: d, StartedAt: time.Now(), Answer: engine.Answer{StatusCode: statusCode}}
	outcome := engine.Judge(e, attempt, engine.Judgement{})
	done := make(chan error, 1)
	s.Journal.Record(lease, e, &outcome, func(err error) { done <- err })
	return <-done
}
