package query

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// MaxStatsSteps bounds the steps of one query.
	MaxStatsSteps = 1500
	// usualStatsSteps is as many as a step that Hookline chooses gives at most.
	usualStatsSteps  = 120
	maxVersions      = 100
	defaultStatsSpan = day
	maxStatsSpan     = 3660 * day
	day              = 24 * time.Hour
)

// roundSteps are those that Hookline chooses from.
var roundSteps = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 31 * day}

// StatsQuery asks for statistics. Every field may be zero.
type StatsQuery struct {
	// Tenant is empty for all tenants. Endpoint narrows a tenant's statistics.
	Tenant   engine.Tenant
	Endpoint engine.EndpointID
	// Period is widened to whole minutes. It ends now, and starts a day before
	// its end at a multiple of Step, unless given. It is quickest on whole hours.
	Period engine.Period
	// Step is a whole number of minutes. Steps start at Period.Since.
	Step time.Duration
}

// Stats answers a StatsQuery.
type Stats struct {
	Period engine.Period
	Step   time.Duration
	Total  Tally
	// Steps has no gaps, and the oldest first. The last ends with the period, so it may be short.
	Steps []Tally
	// Backlog has the highest count of pending deliveries in each step, or nil where none was taken.
	Backlog []*int64
	// Versions are those that started in the period, the oldest first.
	Versions []VersionStart
}

// VersionStart says when a version of Hookline followed another.
type VersionStart struct {
	At      time.Time
	Version string
}

// Start returns when a step begins.
func (s *Stats) Start(step int) time.Time { return s.Period.Since.Add(time.Duration(step) * s.Step) }

// Stats counts everything that is in the log, up to this moment. A query that
// is out of bounds gets an *engine.FieldError, and an unknown endpoint engine.ErrNotFound.
func (s *Store) Stats(ctx context.Context, q StatsQuery) (*Stats, error) {
	period, step, err := statsPeriod(q.Period, q.Step, s.db.Clock.Now())
	if err == nil {
		err = s.checkScope(ctx, q.Tenant, q.Endpoint)
	}
	if err != nil {
		return nil, err
	}
	stats := &Stats{Period: period, Step: step, Steps: make([]Tally, stepsIn(period, step))}
	var (
		batch pgx.Batch
		texts [][]byte
		scope = []any{q.Tenant, [16]byte(q.Endpoint), period.Since, period.Until, step}
	)
	batch.Queue(`SELECT to_json(s) FROM hookline.read_stats($1, $2, $3, $4, $5) s`, scope...).Query(func(rows pgx.Rows) (err error) {
		texts, err = pgx.CollectRows(rows, pgx.RowTo[[]byte])
		return err
	})
	batch.Queue(`SELECT * FROM hookline.read_backlog($1, $2, $3, $4, $5)`, scope...).Query(stats.readBacklog)
	batch.Queue(`SELECT * FROM (SELECT started_at, version FROM hookline.versions WHERE started_at >= $1 AND started_at < $2
		ORDER BY 1 DESC LIMIT $3) latest ORDER BY 1`, period.Since, period.Until, maxVersions).Query(func(rows pgx.Rows) (err error) {
		stats.Versions, err = pgx.CollectRows(rows, pgx.RowToStructByPos[VersionStart])
		return err
	})
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	if err := s.db.Queries.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, pg.Classify(err)
	}
	var row tallyRow
	for _, text := range texts {
		if err := row.read(text); err != nil {
			return nil, err
		}
		tally := &stats.Steps[row.Start.Sub(period.Since)/step]
		*tally = row.tally()
		stats.Total.add(tally)
	}
	for i, now := 0, s.db.Clock.Now(); i < len(stats.Backlog); i++ {
		if stats.Start(i).After(now) {
			stats.Backlog[i] = nil
		}
	}
	return stats, nil
}

// readBacklog lets each count stand until the next.
func (s *Stats) readBacklog(rows pgx.Rows) error {
	var (
		start         time.Time
		peak, pending int64
		standing      *int64
	)
	fill := func(steps int) {
		for len(s.Backlog) < steps {
			s.Backlog = append(s.Backlog, standing)
		}
	}
	_, err := pgx.ForEachRow(rows, []any{&start, &peak, &pending}, func() error {
		if !start.Before(s.Period.Since) {
			fill(int(start.Sub(s.Period.Since) / s.Step))
			s.Backlog = append(s.Backlog, new(peak))
		}
		standing = new(pending)
		return nil
	})
	fill(len(s.Steps))
	return err
}

func (s *Store) checkScope(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (err error) {
	if !id.IsZero() {
		_, err = s.Endpoint(ctx, tenant, id)
	}
	return err
}

func stepsIn(period engine.Period, step time.Duration) int64 {
	return int64((period.Until.Sub(period.Since) + step - 1) / step)
}

// statsPeriod fills in what a query left open, and checks its bounds.
func statsPeriod(period engine.Period, step time.Duration, now time.Time) (engine.Period, time.Duration, error) {
	since, until := period.Since, period.Until
	if until.IsZero() {
		until = now
	}
	if since.IsZero() {
		since = until.Add(-defaultStatsSpan)
	}
	switch {
	case !since.Before(until):
		return period, 0, &engine.FieldError{Field: "since", Remedy: "must be before until, which is now unless given"}
	case until.Sub(since) > maxStatsSpan:
		return period, 0, &engine.FieldError{Field: "since", Remedy: "must be at most ten years before until"}
	case step < 0 || step%time.Minute != 0 || step > maxStatsSpan:
		return period, 0, &engine.FieldError{Field: "step", Remedy: `must be a whole number of minutes, such as "5m" or "24h", and at most ten years`}
	}
	for i := 0; step == 0; i++ {
		if until.Sub(since) <= usualStatsSteps*roundSteps[i] {
			step = roundSteps[i]
		}
	}
	if period.Since.IsZero() {
		since = since.Truncate(step)
	}
	period = engine.Period{Since: since.Truncate(time.Minute).UTC(), Until: until.Add(time.Minute - 1).Truncate(time.Minute).UTC()}
	if count := stepsIn(period, step); count > MaxStatsSteps {
		return period, 0, &engine.FieldError{Field: "step", Remedy: fmt.Sprintf(
			"gives %d steps, and the limit is %d: take a longer step or a shorter period", count, MaxStatsSteps)}
	}
	return period, step, nil
}
