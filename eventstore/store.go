package eventstore

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/eventstore/upkeep"
	"github.com/hookline/hookline/internal/failures"
)

const instrumentationScope = "github.com/hookline/hookline/eventstore"

// The connections of a Store: those that it needs, and the most that it takes.
const (
	FewestConnections = pg.FewestConnections
	MostConnections   = pg.MostConnections
)

// TooManyConnections reports whether an error says that Postgres has no room for one more.
func TooManyConnections(err error) bool { return pg.TooManyConnections(err) }

// Store is one process's access to the database. Each room uses only those above it.
type Store struct {
	Nodes    *nodes.Store
	Catalog  *catalog.Store
	Journal  *journal.Store
	Dispatch *dispatch.Store
	Upkeep   *upkeep.Store
	Query    *query.Store
	Control  *control.Store

	// Failures takes the results of background work.
	Failures *failures.Board

	db     *pg.DB
	gauges []metric.Registration
}

// Open connects to a migrated database, and checks that the keyring opens its secrets.
// It opens at most so many connections; zero is the default.
func Open(ctx context.Context, config *pgx.ConnConfig, connections int, keyring engine.Keyring, log *slog.Logger) (_ *Store, err error) {
	db, err := pg.Connect(ctx, config, connections, keyring, log)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, Catalog: catalog.New(db), Failures: db.Failures}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := db.Watch(ctx); err != nil {
		return nil, err
	}
	if err := upkeep.AwaitRebuild(ctx, db); err != nil {
		return nil, err
	}
	if s.Nodes, err = nodes.Open(ctx, db); err != nil {
		return nil, err
	}
	if s.Journal, err = journal.Open(ctx, db, s.Nodes); err != nil {
		return nil, err
	}
	s.Dispatch, s.Upkeep = dispatch.New(db, s.Nodes, s.Journal), upkeep.New(db, s.Nodes, s.Journal)
	s.Query = query.New(db, s.Journal, s.Upkeep)
	s.Control = control.New(db, s.Catalog, s.Journal, s.Dispatch, s.Query, s.Upkeep)
	return s, nil
}

// SetTenantPolicy gives what holds for all tenants. Call it before the store is used.
func (s *Store) SetTenantPolicy(policy engine.TenantPolicy) { s.db.Tenants = policy }

// TenantPolicy returns what SetTenantPolicy was given.
func (s *Store) TenantPolicy() *engine.TenantPolicy { return &s.db.Tenants }

// Instrument has the store trace and count what is published, and report the
// gauges of the whole database. Call it once, before the store is used.
func (s *Store) Instrument(tracers trace.TracerProvider, meters metric.MeterProvider) error {
	var tracer trace.Tracer
	if _, off := tracers.(noop.TracerProvider); !off {
		tracer = tracers.Tracer(instrumentationScope)
	}
	meter := meters.Meter(instrumentationScope)
	for _, register := range []func(metric.Meter) (metric.Registration, error){s.Query.RegisterGauges, s.Failures.Measure} {
		gauges, err := register(meter)
		if err != nil {
			return err
		}
		s.gauges = append(s.gauges, gauges)
	}
	return s.Journal.Measure(tracer, meter)
}

// Close stops the appender, failing what it still holds, and disconnects.
func (s *Store) Close() {
	for _, gauges := range s.gauges { // or the last export would take a closed store for a database that is away
		_ = gauges.Unregister()
	}
	s.Catalog.Close()
	if s.Nodes != nil {
		s.Nodes.Close()
	}
	if s.Journal != nil {
		s.Journal.Close()
	}
	s.db.Close()
}
