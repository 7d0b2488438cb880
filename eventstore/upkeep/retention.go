package upkeep

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// removalStep is about how many rows of one table a step of removal deletes.
	removalStep = 2000
	// endpointsPerReview bounds one step's disabled endpoints, and its removed endpoints.
	endpointsPerReview = 200

	// Retention looks for work this many times per period: at most twice per poll, and at least every other.
	looksPerPeriod = 20
	// longestReviewPause applies to what is found by looking at every disabled or deleted endpoint.
	longestReviewPause = time.Hour
)

// Horizon is where the complete part of the log begins.
type Horizon struct {
	Since time.Time
	// Swept says that the log once began earlier.
	Swept bool
}

// Horizon allows for what this process is about to remove.
func (s *Store) Horizon(ctx context.Context) (Horizon, error) {
	return pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (h Horizon, err error) {
		var since pgtype.Timestamptz
		err = row.Scan(&since, &h.Swept)
		h.Since = since.Time.UTC()
		return h, err
	}, `SELECT greatest(nullif(occurred_at, '-infinity') + interval '1 microsecond', CASE WHEN $1 THEN $2::timestamptz - nullif(period, '0') END),
		       position > 0
		FROM hookline.retention`, s.removes, s.db.Clock.Now())
}

// Sweeper removes what is past retention.
type Sweeper struct {
	store *Store
	// period is the stored one as of the last step, or negative before the first.
	period time.Duration
	// auditPeriod is that of the audit trail.
	auditPeriod time.Duration
	nextReview  time.Time
	// reviewed is the last disabled endpoint that the present review has looked at.
	reviewed engine.EndpointID
}

// Sweeper returns nil unless Retain has been called.
func (s *Store) Sweeper() *Sweeper {
	if !s.removes {
		return nil
	}
	return &Sweeper{store: s, period: -1}
}

// follow takes the stored periods, which another node may have changed.
func (w *Sweeper) follow(ctx context.Context) error {
	var period time.Duration
	err := w.store.db.Router.ScanInTurn(ctx, pg.RetentionTurn, `SELECT coalesce(period, '0'), coalesce(audit_period, $1) FROM hookline.retention`,
		[]any{defaultAuditRetention}, &period, &w.auditPeriod)
	if err != nil || period == w.period {
		return err
	}
	if w.period >= 0 {
		w.store.db.Log.Info("following the stored retention", "from", engine.Duration(w.period), "to", engine.Duration(period))
	}
	*w = Sweeper{store: w.store, period: period, auditPeriod: w.auditPeriod}
	return nil
}

// Step removes a bounded amount, and returns how long there will be nothing to do: zero if there is more.
func (w *Sweeper) Step(ctx context.Context) (idle time.Duration, err error) {
	if err := w.follow(ctx); err != nil {
		return 2 * w.store.nodes.Intervals().Poll, err
	}
	var more bool
	if idle, err = w.sweepLog(ctx); err == nil && w.auditPeriod != 0 {
		before := w.store.db.Clock.Earliest(w.auditPeriod).Add(-w.auditPeriod)
		err = w.store.db.Router.ScanInTurn(ctx, pg.RetentionTurn, `SELECT hookline.sweep_audit($1, $2)`, []any{before, removalStep}, &more)
	}
	if more {
		idle = 0
	}
	return idle, err
}

func (w *Sweeper) sweepLog(ctx context.Context) (idle time.Duration, err error) {
	intervals := w.store.nodes.Intervals()
	if w.period == 0 {
		return 2 * intervals.Poll, nil
	}
	pause := max(w.period/looksPerPeriod, intervals.Poll/2)
	idle = min(pause, 2*intervals.Poll)
	sweep := func(query string, args ...any) {
		var more bool
		if err == nil {
			err = w.store.db.Router.ScanInTurn(ctx, pg.RetentionTurn, query, args, &more)
		}
		if more {
			idle = 0
		}
	}
	sweepOlder := func(function string, age time.Duration) {
		sweep(`SELECT hookline.`+function+`($1, $2, $3)`, w.store.db.Clock.Earliest(age), age, removalStep)
	}
	if time.Now().After(w.nextReview) {
		// Nothing goes during a review, which looks beyond the next: so what an endpoint missed is seen before it goes.
		between := min(pause, longestReviewPause)
		if done, err := w.expire(ctx, 2*between); !done {
			return 0, err
		}
		if sweep(`SELECT hookline.sweep_endpoints($1)`, endpointsPerReview); idle > 0 && err == nil {
			w.nextReview = time.Now().Add(between)
		}
	}
	sweepOlder("sweep_events", w.period)
	// Nodes learn of new deliveries from a verdict for as long as their lease runs.
	sweepOlder("sweep_verdicts", max(w.period, intervals.Lease+2*intervals.Poll))
	sweepOlder("sweep_samples", w.period)
	sweepOlder("sweep_keys", max(w.period, catalog.KeyMemory))
	return idle, err
}
