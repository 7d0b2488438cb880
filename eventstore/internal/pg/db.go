package pg

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/migrations"
)

const (
	// StatementTimeout is when a connection that says nothing is given up for dead.
	StatementTimeout = 10 * time.Second
	// ScanTimeout allows for the few statements that pass over much of a large table.
	ScanTimeout    = 30 * time.Second
	connectTimeout = 5 * time.Second
	readyTimeout   = 2 * time.Second
)

// DB is one process's connections. It is safe for concurrent use.
type DB struct {
	// Each kind of work has its own lane, so that none can starve another. Writes
	// is for appends, the feed and leases, and Queries for the API.
	Writes, Queries *Lane
	// Tenants take turns at the router's lane, at the actors', and at the part of the API's that counts replays.
	Router, Reads, Counts SharedLane

	// Node names this process, in its sessions and among the nodes.
	Node   uuid.UUID
	Sealer *sealer
	Clock  *Clock
	Log    *slog.Logger
	// Failures takes the results of background work.
	Failures *failures.Board
	// Tenants is set before the store is used.
	Tenants engine.TenantPolicy

	budget    *budget
	stalls    stalls
	stopWatch context.CancelFunc
	watching  sync.WaitGroup
}

// Connect makes no connection yet, and never more than so many: zero is the default.
// The keyring may be nil if nothing will be sealed or opened.
func Connect(ctx context.Context, config *pgx.ConnConfig, connections int, keyring engine.Keyring, log *slog.Logger) (*DB, error) {
	b := newBudget(connections)
	db := &DB{
		Node: migrations.NewNodeID(migrations.Current()), Sealer: &sealer{Keyring: keyring},
		Clock: newClock(log), Log: log, Failures: failures.NewBoard(log), budget: b, stopWatch: func() {},
	}
	most := divide(b.total)
	writes, writesErr := db.newPool(ctx, config, most.writes+most.router)
	actors, actorsErr := db.newPool(ctx, config, most.actors)
	queries, queriesErr := db.newPool(ctx, config, most.queries)
	if err := errors.Join(writesErr, actorsErr, queriesErr); err != nil {
		return nil, err
	}
	db.Writes, db.Queries = newLane(b, writes), newLane(b, queries)
	db.Router, db.Reads, db.Counts = shareLane(newLane(b, writes)), shareLane(newLane(b, actors)), shareLane(db.Queries)
	b.pools, b.resize = []*pgxpool.Pool{queries, actors, writes}, db.resize
	b.allow(b.total)
	return db, nil
}

func (db *DB) resize(s shares) {
	db.Writes.resize(s.writes)
	db.Queries.resize(s.queries)
	db.Router.lane.resize(s.router)
	db.Reads.lane.resize(s.actors)
	db.Router.setTurns(s.router)
	db.Reads.setTurns(s.actors)
	db.Counts.setTurns(max(s.queries/2, 1))
}

func (db *DB) newPool(ctx context.Context, connection *pgx.ConnConfig, size int64) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(size)
	config.MaxConnIdleTime = 5 * time.Minute
	config.PingTimeout = readyTimeout
	config.AfterConnect, config.BeforeClose = db.prepareSession, db.stalls.closing
	config.ConnConfig = connection.Copy()
	// No named statements: they do not survive a transaction pooler, and they keep stale plans.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	// Peers end an expired node's sessions by this name, and the fence reads its version from it.
	config.ConnConfig.RuntimeParams["application_name"] = "hookline " + db.Node.String()
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// Close does not wait for connections to a database that has gone silent.
func (db *DB) Close() {
	closed := make(chan struct{})
	go func() {
		db.stopWatch()
		db.watching.Wait()
		for _, pool := range db.budget.pools {
			pool.Close()
		}
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(readyTimeout):
	}
}

// CheckWritable returns nil if the database answers, is no standby, and has room for the API.
func (db *DB) CheckWritable(ctx context.Context) error {
	if err := db.checkServing(); err != nil {
		return Classify(err)
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	var readOnly bool
	if err := db.Writes.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); err != nil {
		return Classify(err)
	}
	if readOnly {
		db.Writes.pool.Reset()
		return Classify(errors.New("it is read-only"))
	}
	return nil
}

// ReconnectAfter drops all connections if the error suggests that they share
// one's fate: cut, stalled, or to a primary that has become a standby.
// A want of connections says nothing of those that are open, and they might not be had again.
func (db *DB) ReconnectAfter(err error) {
	const readOnlyTransaction = "25006"
	defer db.clearStalls(err)
	if pgErr, answered := errors.AsType[*pgconn.PgError](err); errors.Is(err, context.Canceled) || TooManyConnections(err) ||
		(answered && pgErr.Severity == "ERROR" && pgErr.Code != readOnlyTransaction) {
		return
	}
	for _, pool := range db.budget.pools {
		pool.Reset()
	}
}
