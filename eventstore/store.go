package eventstore

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/migrations"
)

const (
	// Each kind of work has its own connections, so that none can starve another.
	// The spine's are one each for the appender, the feed and the lease, and the router's.
	spineConnections  = 3 + routerConnections
	routerConnections = 2
	actorConnections  = 4
	queryConnections  = 6

	connectTimeout = 5 * time.Second
	// statementTimeout is when a connection that says nothing is given up for dead.
	statementTimeout = 10 * time.Second
	readyTimeout     = 2 * time.Second
)

// Store is one process's access to the database. It is safe for concurrent use.
type Store struct {
	spine, actors, queries *pgxpool.Pool

	node      uuid.UUID
	sealer    *sealer
	intervals Intervals
	rollout   *rollout
	log       *slog.Logger
	appender  *appender
	admission *admission
	cache     *messageCache
	feed      *feed
	stalls    stalls
	directory *directory
	filters   *filters
	activity  activity
	// These share out the router's part of the spine, the actors' connections, and the part of the API's that counts replays.
	router, reads, counts sharedPool
	// actorTimeout bounds the read of a window, once it has its turn.
	actorTimeout time.Duration
	// faults paces the log of statements that fail.
	faults rate.Sometimes
	// Those who ask the same at the same time share one query.
	readiness, loads singleflight.Group
	// removes says that this process applies retention.
	removes bool

	instruments *instruments
}

// Open connects to a migrated database, and checks that the keyring opens its secrets.
func Open(ctx context.Context, config *pgx.ConnConfig, keyring Keyring, log *slog.Logger) (_ *Store, err error) {
	s := &Store{
		node: migrations.NewNodeID(migrations.Current()), sealer: &sealer{Keyring: keyring}, intervals: DefaultIntervals(),
		log: log, admission: newAdmission(), cache: newMessageCache(),
	}
	s.directory, s.filters, s.actorTimeout = &directory{store: s}, newFilters(), statementTimeout
	s.activity.wakeRouter, s.faults.Interval = make(chan struct{}, 1), faultLogPause
	var spineErr, actorsErr, queriesErr error
	s.spine, spineErr = s.newPool(ctx, config, spineConnections)
	s.actors, actorsErr = s.newPool(ctx, config, actorConnections)
	s.queries, queriesErr = s.newPool(ctx, config, queryConnections)
	if err := errors.Join(spineErr, actorsErr, queriesErr); err != nil {
		return nil, err
	}
	s.router, s.reads = sharePool(s.spine, routerConnections), sharePool(s.actors, actorConnections)
	s.counts = sharePool(s.queries, queryConnections/2)
	defer func() {
		if err != nil {
			s.closePools()
		}
	}()
	if err := s.awaitRebuild(ctx); err != nil {
		return nil, err
	}
	if err := s.checkKeys(ctx); err != nil {
		return nil, err
	}
	if s.feed, err = newFeed(ctx, s); err != nil {
		return nil, err
	}
	var upgrading bool
	if err := s.queries.QueryRow(ctx, `SELECT finished < $1 FROM hookline.schema_state`, migrations.Current()).Scan(&upgrading); err != nil {
		return nil, classify(err)
	}
	if !upgrading {
		if err := s.rotateKey(ctx); err != nil {
			return nil, err
		}
	}
	s.appender = startAppender(s)
	s.rollout = startRollout(s, upgrading)
	return s, nil
}

func (s *Store) newPool(ctx context.Context, connection *pgx.ConnConfig, size int32) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.MaxConns = size
	config.MaxConnIdleTime = 5 * time.Minute
	config.PingTimeout = readyTimeout
	config.AfterConnect, config.BeforeClose = s.prepareSession, s.stalls.closing
	config.ConnConfig = connection.Copy()
	config.ConnConfig.OnPgError = s.noteFault
	// No named statements: they do not survive a transaction pooler, and they keep stale plans.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	// Peers end an expired node's sessions by this name, and the fence reads its version from it.
	config.ConnConfig.RuntimeParams["application_name"] = "hookline " + s.node.String()
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// Close stops the appender, failing what it still holds, and disconnects.
func (s *Store) Close() {
	s.instruments.close()
	s.rollout.stop()
	s.appender.stop()
	s.closePools()
}

// closePools does not wait for connections to a database that has gone silent.
func (s *Store) closePools() {
	closed := make(chan struct{})
	go func() {
		s.spine.Close()
		s.actors.Close()
		s.queries.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(readyTimeout):
	}
}

// Ready returns nil if messages can be stored.
func (s *Store) Ready(ctx context.Context) error {
	if err := s.appender.trouble(); err != nil {
		return classify(err)
	}
	// Anyone may ask, and the connections are those of the appender and the lease.
	_, err, _ := s.readiness.Do("", func() (any, error) { return nil, s.checkWritable(context.WithoutCancel(ctx)) })
	return err
}

func (s *Store) checkWritable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	var readOnly bool
	if err := s.spine.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); err != nil {
		return classify(err)
	}
	if readOnly {
		s.spine.Reset()
		return classify(errors.New("it is read-only"))
	}
	return nil
}

// reconnectAfter drops all connections if the error suggests that they share
// one's fate: cut, stalled, or to a primary that has become a standby.
func (s *Store) reconnectAfter(err error) {
	const readOnlyTransaction = "25006"
	defer s.clearStalls(err)
	if pgErr, answered := errors.AsType[*pgconn.PgError](err); errors.Is(err, context.Canceled) ||
		(answered && pgErr.Severity == "ERROR" && pgErr.Code != readOnlyTransaction) {
		return
	}
	s.spine.Reset()
	s.actors.Reset()
	s.queries.Reset()
}

// NewID returns a fresh id. Those of one process sort in the order of their making.
func NewID[I ~[16]byte]() I { return I(uuid.Must(uuid.NewV7())) }

// nullID stands for an id that may be absent.
func nullID[K engine.Prefixer](id engine.ID[K]) *uuid.UUID {
	if id.IsZero() {
		return nil
	}
	return (*uuid.UUID)(&id)
}
