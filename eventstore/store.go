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
)

const instrumentationScope = "github.com/hookline/hookline/eventstore"

// Store is one process's access to the database. Each room uses only those above it.
type Store struct {
	Nodes    *nodes.Store
	Catalog  *catalog.Store
	Journal  *journal.Store
	Dispatch *dispatch.Store
	Upkeep   *upkeep.Store
	Query    *query.Store
	Control  *control.Store

	db     *pg.DB
	gauges metric.Registration
}

// Open connects to a migrated database, and checks that the keyring opens its secrets.
func Open(ctx context.Context, config *pgx.ConnConfig, keyring engine.Keyring, log *slog.Logger) (_ *Store, err error) {
	db, err := pg.Connect(ctx, config, keyring, log)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, Catalog: catalog.New(db)}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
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

// Instrument has the store trace and count what is published, and report the
// gauges of the whole database. Call it once, before the store is used.
func (s *Store) Instrument(tracers trace.TracerProvider, meters metric.MeterProvider) (err error) {
	var tracer trace.Tracer
	if _, off := tracers.(noop.TracerProvider); !off {
		tracer = tracers.Tracer(instrumentationScope)
	}
	meter := meters.Meter(instrumentationScope)
	if s.gauges, err = s.Query.RegisterGauges(meter); err != nil {
		return err
	}
	return s.Journal.Measure(tracer, meter)
}

// Close stops the appender, failing what it still holds, and disconnects.
func (s *Store) Close() {
	if s.gauges != nil { // or the last export would take a closed store for a database that is away
		_ = s.gauges.Unregister()
	}
	if s.Nodes != nil {
		s.Nodes.Close()
	}
	if s.Journal != nil {
		s.Journal.Close()
	}
	s.db.Close()
}
