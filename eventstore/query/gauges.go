package query

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/failures"
)

const (
	// A reading serves for gaugeLifetime, or for gaugeRest times as long as it took, up to maxGaugeLifetime.
	gaugeLifetime    = 2 * time.Second
	gaugeRest        = 20
	maxGaugeLifetime = time.Minute
	// gaugeTimeout is all the time that the database can add to a scrape.
	gaugeTimeout = time.Second
	// maxCountedBacklog is the size beyond which Postgres's own running count of the rows is taken.
	maxCountedBacklog = 50_000
)

// gaugeReading is the state of the whole database. Ages are in seconds.
type gaugeReading struct {
	Backlog int64
	// BacklogAge is by the status of the endpoint.
	BacklogAge   map[engine.Status]float64
	RouterLag    float64
	OpenBreakers int64
	Behind       int64
	FreeLeases   int64
}

// readGauges looks at the first pending delivery of each endpoint and at its last circuit, and at none behind them.
func (s *Store) readGauges(ctx context.Context) (*gaugeReading, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowToAddrOfStructByPos[gaugeReading], `
		WITH RECURSIVE heads AS (
			(SELECT endpoint_id, cause, message, queued_at FROM hookline.backlog ORDER BY endpoint_id, cause, message LIMIT 1)
			UNION ALL
			SELECT next.* FROM heads, LATERAL (
				SELECT endpoint_id, cause, message, queued_at FROM hookline.backlog WHERE endpoint_id > heads.endpoint_id
				ORDER BY endpoint_id, cause, message LIMIT 1) next
		), `+pg.LastCircuits+`
		SELECT
			(SELECT CASE WHEN count(*) < $1 THEN count(*) ELSE (
				-- A crash of Postgres resets the running count; the last vacuum's remains.
				SELECT greatest($1, CASE WHEN live >= $1 THEN live ELSE reltuples::bigint END)
				FROM pg_class, pg_stat_get_live_tuples(oid) AS live WHERE oid = 'hookline.backlog'::regclass) END
			 FROM (SELECT FROM hookline.backlog ORDER BY message LIMIT $1) counted),
			(SELECT jsonb_object_agg(status, greatest(0, date_part('epoch', $2::timestamptz - oldest))) FROM (
				-- A replay with a rate is meant to take long, so the first of the live queue stands in for it.
				SELECT status, min(CASE WHEN cause = message OR (SELECT rate FROM hookline.replays WHERE position = cause) IS NULL THEN queued_at ELSE (
					SELECT first.queued_at FROM hookline.stretches_of(ARRAY(SELECT * FROM hookline.background_of(heads.endpoint_id)), false) s, LATERAL (
						SELECT queued_at FROM hookline.backlog WHERE endpoint_id = heads.endpoint_id AND cause BETWEEN s.first_cause AND s.last_cause
						ORDER BY cause, message LIMIT 1) first LIMIT 1) END) AS oldest
				FROM heads, LATERAL (SELECT hookline.status_of(tenant, status) AS status FROM hookline.endpoints WHERE id = endpoint_id LIMIT 1) e
				GROUP BY status) ages),
			greatest(0, date_part('epoch', $2::timestamptz - (
				SELECT occurred_at FROM hookline.events
				WHERE position > (SELECT hookline.routed_through()) ORDER BY position LIMIT 1))),
			(SELECT count(*) FROM (SELECT endpoint_id FROM circuits WHERE data ? 'cooldown'
			                       UNION SELECT id FROM hookline.endpoint_snapshots WHERE circuit ? 'cooldown') opened
			 WHERE (SELECT hookline.status_of(tenant, status) = 'active' AND settings #>> '{breaker,failures}' <> '0' AND hookline.circuit_of(e) ? 'cooldown'
			        FROM hookline.endpoints e WHERE id = opened.endpoint_id)),
			(SELECT count(*) FROM hookline.behind WHERE (SELECT hookline.status_of(tenant, status) = 'active' FROM hookline.endpoints WHERE id = endpoint_id)),
			(SELECT count(*) FROM hookline.leases l
			 WHERE NOT EXISTS (SELECT FROM hookline.nodes WHERE id = l.node_id AND expires_at > now()))`, int64(maxCountedBacklog), s.db.Clock.Now())
}

// gaugeCache reads only when asked, and once for all who ask at a time.
type gaugeCache struct {
	read func(context.Context) (*gaugeReading, error)

	mu sync.Mutex
	// latest is nil if the last read failed.
	latest     *gaugeReading
	freshUntil time.Time
	// reading is closed when the read in progress ends.
	reading chan struct{}
}

// get returns the previous reading if a new one takes too long. The read goes on, for the next caller.
func (c *gaugeCache) get(ctx context.Context) *gaugeReading {
	c.mu.Lock()
	if c.reading == nil && time.Now().After(c.freshUntil) {
		c.reading = make(chan struct{})
		go c.refresh(context.WithoutCancel(ctx))
	}
	reading := c.reading
	c.mu.Unlock()
	if reading != nil {
		select {
		case <-reading:
		case <-time.After(gaugeTimeout):
		case <-ctx.Done():
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

func (c *gaugeCache) refresh(ctx context.Context) {
	started := time.Now()
	latest, err := c.read(ctx)
	lifetime := min(max(gaugeLifetime, gaugeRest*time.Since(started)), maxGaugeLifetime)
	if err != nil {
		latest, lifetime = nil, gaugeLifetime
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.reading)
	c.latest, c.freshUntil, c.reading = latest, time.Now().Add(lifetime), nil
}

// RegisterGauges has the gauges of the whole database reported.
func (s *Store) RegisterGauges(meter metric.Meter) (metric.Registration, error) {
	cache := &gaugeCache{read: func(ctx context.Context) (*gaugeReading, error) {
		reading, err := s.readGauges(ctx)
		s.db.Failures.Report(failures.Gauges, err)
		return reading, err
	}}
	var errs []error
	gauge := func(name, unit, description string) metric.Float64ObservableGauge {
		instrument, err := meter.Float64ObservableGauge(name, metric.WithUnit(unit), metric.WithDescription(description))
		errs = append(errs, err)
		return instrument
	}
	var (
		up       = gauge("hookline.database.up", "", "1 if this node could read the database's gauges. At 0 they are absent.")
		backlog  = gauge("hookline.backlog", "{delivery}", "Pending deliveries in the whole database; an estimate above 50,000.")
		age      = gauge("hookline.backlog.age", "s", "Age of the oldest pending delivery in the whole database, by its endpoint's status.")
		lag      = gauge("hookline.router.lag", "s", "Age of the oldest message that waits for the router.")
		breakers = gauge("hookline.breakers.open", "{endpoint}", "Active endpoints in the whole database whose breaker is open or half open.")
		behind   = gauge("hookline.endpoints.behind", "{endpoint}", "Active endpoints in the whole database that have fallen behind, and not caught up.")
		free     = gauge("hookline.leases.free", "{lease}", "Leases that no live node holds.")
	)
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		reading := cache.get(ctx)
		if reading == nil {
			o.ObserveFloat64(up, 0)
			return nil
		}
		o.ObserveFloat64(up, 1)
		o.ObserveFloat64(backlog, float64(reading.Backlog))
		for _, status := range []engine.Status{engine.Active, engine.Paused, engine.Disabled} {
			o.ObserveFloat64(age, reading.BacklogAge[status], metric.WithAttributes(attribute.String("status", string(status))))
		}
		o.ObserveFloat64(lag, reading.RouterLag)
		o.ObserveFloat64(breakers, float64(reading.OpenBreakers))
		o.ObserveFloat64(behind, float64(reading.Behind))
		o.ObserveFloat64(free, float64(reading.FreeLeases))
		return nil
	}, up, backlog, age, lag, breakers, behind, free)
}
