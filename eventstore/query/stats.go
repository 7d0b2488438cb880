package query

import (
	"context"
	"errors"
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

// Tally is what happened in a stretch of time.
type Tally struct {
	// Messages were accepted. An endpoint has none, and across tenants those of SystemTenant are left out.
	Messages int64
	Attempts int64
	// Succeeded counts attempts and deliveries alike.
	Succeeded        int64
	FailedDeliveries int64
	// Latency runs from a message's acceptance to the receiver's 2xx, and leaves out replays. Duration is that of attempts.
	Latency, Duration Histogram
}

// FailedAttempts counts those that were tried again too.
func (t *Tally) FailedAttempts() int64 { return t.Attempts - t.Succeeded }

// SuccessRate returns the share of attempts that succeeded, or false if there were none.
func (t *Tally) SuccessRate() (float64, bool) {
	return float64(t.Succeeded) / float64(max(1, t.Attempts)), t.Attempts > 0
}

func (t *Tally) add(other *Tally) {
	t.Messages += other.Messages
	t.Attempts += other.Attempts
	t.Succeeded += other.Succeeded
	t.FailedDeliveries += other.FailedDeliveries
	t.Latency.add(&other.Latency)
	t.Duration.add(&other.Duration)
}

// Stats answers a StatsQuery.
type Stats struct {
	Period engine.Period
	Step   time.Duration
	Total  Tally
	// Steps has no gaps, and the oldest first. The last ends with the period, so it may be short.
	Steps []Tally
}

// Start returns when a step begins.
func (s *Stats) Start(step int) time.Time { return s.Period.Since.Add(time.Duration(step) * s.Step) }

// Stats counts everything that is in the log, up to this moment. A query that
// is out of bounds gets an *engine.FieldError, and an unknown endpoint engine.ErrNotFound.
func (s *Store) Stats(ctx context.Context, q StatsQuery) (*Stats, error) {
	stats, err := emptyStats(q.Period, q.Step, s.db.Clock.Now())
	if err != nil {
		return nil, err
	}
	if !q.Endpoint.IsZero() {
		if _, err := s.Endpoint(ctx, q.Tenant, q.Endpoint); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, `SELECT * FROM hookline.read_stats($1, $2, $3, $4, $5)`,
		q.Tenant, [16]byte(q.Endpoint), stats.Period.Since, stats.Period.Until, stats.Step)
	var (
		start             time.Time
		counts            Tally
		latency, duration string
		damage            error
	)
	targets := []any{&start, &counts.Messages, &counts.Attempts, &counts.Succeeded, &counts.FailedDeliveries, &latency, &duration}
	_, err = pgx.ForEachRow(rows, targets, func() error {
		step := &stats.Steps[start.Sub(stats.Period.Since)/stats.Step]
		*step = counts
		damage = errors.Join(step.Latency.parse(latency), step.Duration.parse(duration))
		stats.Total.add(step)
		return damage
	})
	if damage != nil {
		return nil, damage
	}
	return stats, pg.Classify(err)
}

// emptyStats fills in what the query left open, and checks its bounds.
func emptyStats(period engine.Period, step time.Duration, now time.Time) (*Stats, error) {
	since, until := period.Since, period.Until
	if until.IsZero() {
		until = now
	}
	if since.IsZero() {
		since = until.Add(-defaultStatsSpan)
	}
	switch {
	case !since.Before(until):
		return nil, &engine.FieldError{Field: "since", Remedy: "must be before until, which is now unless given"}
	case until.Sub(since) > maxStatsSpan:
		return nil, &engine.FieldError{Field: "since", Remedy: "must be at most ten years before until"}
	case step < 0 || step%time.Minute != 0 || step > maxStatsSpan:
		return nil, &engine.FieldError{Field: "step", Remedy: `must be a whole number of minutes, such as "5m" or "24h", and at most ten years`}
	}
	for i := 0; step == 0; i++ {
		if until.Sub(since) <= usualStatsSteps*roundSteps[i] {
			step = roundSteps[i]
		}
	}
	if period.Since.IsZero() {
		since = since.Truncate(step)
	}
	since, until = since.Truncate(time.Minute).UTC(), until.Add(time.Minute-1).Truncate(time.Minute).UTC()
	count := (until.Sub(since) + step - 1) / step
	if count > MaxStatsSteps {
		return nil, &engine.FieldError{Field: "step", Remedy: fmt.Sprintf(
			"gives %d steps, and the limit is %d: take a longer step or a shorter period", int64(count), MaxStatsSteps)}
	}
	return &Stats{Period: engine.Period{Since: since, Until: until}, Step: step, Steps: make([]Tally, count)}, nil
}
