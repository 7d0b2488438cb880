package eventstore

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
)

const (
	// removalStep is about how many rows of one table a step of removal deletes.
	removalStep = 2000
	// endpointsPerReview bounds one step's expired backlogs, and its removed endpoints.
	endpointsPerReview = 200

	// keyMemory is how long an idempotency key lasts at least.
	keyMemory = 24 * time.Hour
	// Retention looks for work this many times per period: at most twice per poll, and at least every other.
	looksPerPeriod = 20
	// longestReviewPause applies to what is found by looking at every disabled or deleted endpoint.
	longestReviewPause = time.Hour
)

// Retain has what is older than period removed. Call it before the store is used; without it, everything is kept.
func (s *Store) Retain(period time.Duration) { s.retention = period }

// horizon is where the complete part of the log begins.
type horizon struct {
	since time.Time
	// swept says that the log once began earlier.
	swept bool
}

func (s *Store) horizon(ctx context.Context) (horizon, error) {
	return oneByIndex(ctx, s, func(row pgx.CollectableRow) (h horizon, err error) {
		var since pgtype.Timestamptz
		err = row.Scan(&since, &h.swept)
		h.since = since.Time.UTC()
		return h, err
	}, `SELECT greatest(nullif(occurred_at, '-infinity') + interval '1 microsecond', now() - nullif($1::interval, '0')), position > 0
		FROM hookline.retention`, s.retention)
}

// replayHorizon returns the time from which all messages are kept, if the request reaches further back; else zero.
func (s *Store) replayHorizon(ctx context.Context, e *engine.Endpoint, request *ReplayRequest) (time.Time, error) {
	h, err := s.horizon(ctx)
	if err != nil || len(request.MessageIDs) > 0 || !request.Since.Before(h.since) || (request.Since.IsZero() && !h.swept) ||
		(request.SubscribedOnly && !e.CreatedAt.Before(h.since)) {
		return time.Time{}, err
	}
	return h.since, nil
}

// Sweeper removes what is past retention. Its steps must not run beside those of Routing.
type Sweeper struct {
	store      *Store
	nextReview time.Time
}

// Sweeper returns nil if everything is kept.
func (s *Store) Sweeper() *Sweeper {
	if s.retention == 0 {
		return nil
	}
	return &Sweeper{store: s}
}

// Step removes a bounded amount, and returns how long there will be nothing to do: zero if there is more.
func (w *Sweeper) Step(ctx context.Context) (idle time.Duration, err error) {
	period := w.store.retention
	intervals := w.store.intervals
	pause := max(period/looksPerPeriod, intervals.Poll/2)
	idle = min(pause, 2*intervals.Poll)
	sweep := func(query string, args ...any) {
		ctx, cancel := context.WithTimeout(ctx, scanTimeout)
		defer cancel()
		var more bool
		if err == nil {
			err = classify(w.store.spine.QueryRow(ctx, query, args...).Scan(&more))
		}
		if more {
			idle = 0
		}
	}
	if now := time.Now(); now.After(w.nextReview) {
		var expired int
		expired, err = w.store.expireBacklogs(ctx)
		sweep(`SELECT hookline.sweep_endpoints($1)`, endpointsPerReview)
		if expired == endpointsPerReview {
			idle = 0
		}
		if idle > 0 && err == nil {
			w.nextReview = now.Add(min(pause, longestReviewPause))
		}
	}
	sweep(`SELECT hookline.sweep_events($1, $2)`, period, removalStep)
	// Nodes learn of new deliveries from a verdict for as long as their lease runs.
	sweep(`SELECT hookline.sweep_verdicts($1, $2)`, max(period, intervals.Lease+2*intervals.Poll), removalStep)
	sweep(`SELECT hookline.sweep_keys($1, $2)`, max(period, keyMemory), removalStep)
	return idle, err
}

// expireBacklogs has the deliveries of disabled endpoints cancelled that were
// queued before the horizon, and returns at how many endpoints it found some.
func (s *Store) expireBacklogs(ctx context.Context) (int, error) {
	changes, err := collectByIndex(ctx, s, func(row pgx.CollectableRow) (*change, error) {
		var (
			e           engine.Endpoint
			first, last engine.Position
		)
		err := row.Scan(&e.ID, &e.Tenant, &e.Version, &last)
		c := newChange(engine.EventBacklogExpired, &e)
		c.Version, c.Data.FirstCause, c.Data.LastCause = e.Version, &first, &last
		return c, err
	}, `SELECT id, tenant, version, greatest(oldest.cause, (SELECT hookline.position_at(now() - $1::interval) - 1))
		FROM hookline.endpoints e,
		     LATERAL (SELECT cause, queued_at FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1) oldest
		WHERE status = 'disabled' AND oldest.queued_at < now() - $1::interval
		  AND (SELECT true FROM hookline.tasks WHERE endpoint_id = e.id AND NOT done LIMIT 1) IS NULL
		LIMIT $2`, s.retention, endpointsPerReview)
	if err != nil || len(changes) == 0 {
		return 0, err
	}
	if err := s.appender.appendChanges(ctx, changes...); !changedMeanwhile(err) {
		return len(changes), err
	}
	return endpointsPerReview, nil // one was resumed or deleted, and held up those behind it
}

func changedMeanwhile(err error) bool {
	return errors.Is(err, errOutdated) || errors.Is(err, ErrNotFound)
}
