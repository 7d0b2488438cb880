package consumer

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// Options are all required, but for Drivers.
type Options struct {
	Store      *eventstore.Store
	Drivers    Drivers
	MaxPayload int64
	// Poll is how often changed sources and retried records are looked for.
	Poll time.Duration
	Log  *slog.Logger
}

// Consumers has a consumer for each source with a broker, while it runs.
type Consumers struct {
	Options
	dropped metric.Int64Counter

	// turn keeps a run from starting before the last has ended.
	turn sync.Mutex
	// mu guards bySource against the metrics. Only the run changes it.
	mu       sync.Mutex
	bySource map[engine.SourceID]*consumer
}

// New returns consumers that have not begun, and their metrics.
func New(options Options, meters metric.MeterProvider) (*Consumers, metric.Registration, error) {
	s := &Consumers{Options: options}
	gauges, err := s.measure(meters.Meter("github.com/hookline/hookline/internal/consumer"))
	return s, gauges, err
}

// Run consumes until ctx ends. It outlasts any trouble with a broker or the database.
func (s *Consumers) Run(ctx context.Context) {
	s.turn.Lock()
	defer s.turn.Unlock()
	defer s.follow(ctx, nil)
	for ctx.Err() == nil {
		sources, err := s.Store.Catalog.BrokerSources(ctx)
		if s.Store.Failures.Report(failures.Brokers, err); err == nil {
			s.follow(ctx, sources)
		}
		for _, c := range s.bySource {
			c.report()
		}
		wait.Sleep(ctx, s.Poll)
	}
}

// follow ends the consumers of sources that have changed or gone, and then starts those that are missing.
func (s *Consumers) follow(ctx context.Context, sources []*catalog.Source) {
	next := make(map[engine.SourceID]*consumer, len(sources))
	for _, source := range sources {
		if c := s.bySource[source.ID]; c != nil && c.source.Revision() == source.Revision() {
			next[source.ID] = c
		}
	}
	var ending sync.WaitGroup
	for id, c := range s.bySource {
		if next[id] == nil {
			ending.Go(func() {
				c.stop()
				c.running.Wait()
				c.reportFailure(context.Canceled)
			})
		}
	}
	ending.Wait()
	for _, source := range sources {
		if next[source.ID] == nil {
			next[source.ID] = s.start(ctx, source)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bySource = next
}

func (s *Consumers) all() []*consumer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.bySource))
}
