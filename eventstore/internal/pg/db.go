package pg

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/migrations"
)

// Each kind of work has its own connections, so that none can starve another.
const (
	// One each is for the appender, the feed and the lease.
	writeConnections  = 3 + routerConnections
	routerConnections = 2
	// ActorConnections are for the reads of all endpoints' actors.
	ActorConnections = 4
	queryConnections = 6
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
	// Writes is for appends, the feed and leases, and Queries for the API.
	Writes, Actors, Queries *pgxpool.Pool
	// These share out the router's part of the first, the actors' connections, and the part of the API's that counts replays.
	Router, Reads, Counts SharedPool

	// Node names this process, in its sessions and among the nodes.
	Node   uuid.UUID
	Sealer *sealer
	Clock  *Clock
	Log    *slog.Logger

	stalls stalls
	// faults paces the log of statements that fail.
	faults rate.Sometimes
}

// Connect makes no connection yet. The keyring may be nil if nothing will be sealed or opened.
func Connect(ctx context.Context, config *pgx.ConnConfig, keyring engine.Keyring, log *slog.Logger) (*DB, error) {
	db := &DB{Node: migrations.NewNodeID(migrations.Current()), Sealer: &sealer{Keyring: keyring}, Clock: newClock(log), Log: log}
	db.faults.Interval = faultLogPause
	var writesErr, actorsErr, queriesErr error
	db.Writes, writesErr = db.newPool(ctx, config, writeConnections)
	db.Actors, actorsErr = db.newPool(ctx, config, ActorConnections)
	db.Queries, queriesErr = db.newPool(ctx, config, queryConnections)
	if err := errors.Join(writesErr, actorsErr, queriesErr); err != nil {
		return nil, err
	}
	db.Router, db.Reads = sharePool(db.Writes, routerConnections), sharePool(db.Actors, ActorConnections)
	db.Counts = sharePool(db.Queries, queryConnections/2)
	return db, nil
}

func (db *DB) newPool(ctx context.Context, connection *pgx.ConnConfig, size int32) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.MaxConns = size
	config.MaxConnIdleTime = 5 * time.Minute
	config.PingTimeout = readyTimeout
	config.AfterConnect, config.BeforeClose = db.prepareSession, db.stalls.closing
	config.ConnConfig = connection.Copy()
	config.ConnConfig.OnPgError = db.noteFault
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
		db.Writes.Close()
		db.Actors.Close()
		db.Queries.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(readyTimeout):
	}
}

// CheckWritable returns nil if the database answers, and is no standby.
func (db *DB) CheckWritable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	var readOnly bool
	if err := db.Writes.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); err != nil {
		return Classify(err)
	}
	if readOnly {
		db.Writes.Reset()
		return Classify(errors.New("it is read-only"))
	}
	return nil
}

// ReconnectAfter drops all connections if the error suggests that they share
// one's fate: cut, stalled, or to a primary that has become a standby.
func (db *DB) ReconnectAfter(err error) {
	const readOnlyTransaction = "25006"
	defer db.clearStalls(err)
	if pgErr, answered := errors.AsType[*pgconn.PgError](err); errors.Is(err, context.Canceled) ||
		(answered && pgErr.Severity == "ERROR" && pgErr.Code != readOnlyTransaction) {
		return
	}
	db.Writes.Reset()
	db.Actors.Reset()
	db.Queries.Reset()
}
