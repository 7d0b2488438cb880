package upkeep

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	defaultRetention      = 30 * 24 * time.Hour
	defaultAuditRetention = 365 * 24 * time.Hour
	// retentionLag is how far removal may trail its period, on a busy server or over a restart.
	retentionLag = time.Hour
	// longestDowntime is how long a database that has been kept to the default may have stood still.
	longestDowntime = 7 * 24 * time.Hour
)

// Retain lets this process remove what is older than the stored period, which all
// processes follow. A given period replaces the stored one; zero keeps everything.
// Call it before the store is used.
func (s *Store) Retain(ctx context.Context, given *engine.Duration) error {
	s.removes = true
	ctx, cancel := context.WithTimeout(ctx, pg.ScanTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, `
		SELECT period, position > 0, coalesce(now() - oldest, '0'), coalesce(newest - oldest, '0') FROM hookline.retention r,
		       LATERAL (SELECT (SELECT occurred_at FROM hookline.events WHERE position > r.position ORDER BY position LIMIT 1) AS oldest,
		                       (SELECT occurred_at FROM hookline.events ORDER BY position DESC LIMIT 1) AS newest) log`)
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[retained])
	if err != nil {
		return pg.Classify(err)
	}
	period := engine.Duration(defaultRetention)
	switch {
	case given != nil:
		period = *given
	case found.Period != nil:
		period = engine.Duration(*found.Period)
	case found.outlivesDefault():
		period = 0
		s.db.Log.Warn("HOOKLINE_RETENTION is not set, and this database holds what the default would have removed: keeping everything until it is set",
			"default", engine.Duration(defaultRetention), "oldest", engine.Duration(found.Age.Round(time.Minute)))
	}
	// Of two that start together, the one that was given a period wins.
	if err := s.db.Queries.QueryRow(ctx, `
		WITH stored AS (UPDATE hookline.retention SET period = $1 WHERE period IS NULL OR ($2 AND period <> $1) RETURNING period)
		SELECT coalesce((SELECT period FROM stored), period, $1) FROM hookline.retention`,
		time.Duration(period), given != nil).Scan((*time.Duration)(&period)); err != nil {
		return pg.Classify(err)
	}
	if found.Period != nil && *found.Period != time.Duration(period) {
		s.db.Log.Warn("HOOKLINE_RETENTION changes the stored retention, for all nodes", "from", engine.Duration(*found.Period), "to", period)
	} else {
		s.db.Log.Info("retention", "period", period, "keeps_everything", period == 0)
	}
	return nil
}

// RetainAudit stores a given period for the audit trail, as Retain does for the log.
func (s *Store) RetainAudit(ctx context.Context, given *engine.Duration) error {
	if given == nil {
		return nil
	}
	replaced, err := pg.CollectByIndex(ctx, s.db, pgx.RowTo[time.Duration], `
		UPDATE hookline.retention SET audit_period = $1 WHERE audit_period IS DISTINCT FROM $1
		RETURNING (SELECT coalesce(audit_period, $2) FROM hookline.retention)`, time.Duration(*given), defaultAuditRetention)
	if len(replaced) > 0 && replaced[0] != time.Duration(*given) {
		s.db.Log.Warn("HOOKLINE_AUDIT_RETENTION changes the stored retention, for all nodes", "from", engine.Duration(replaced[0]), "to", *given)
	}
	return err
}

// retained is what a database shows of how it has been kept.
type retained struct {
	// Period is nil if none is stored.
	Period *time.Duration
	// Swept says that something has been removed by age.
	Swept bool
	// Age is that of the oldest event that retention has not passed, and Span the time from it to the newest.
	Age, Span time.Duration
}

// outlivesDefault tells a database that was run with a longer period, before periods were
// stored. In doubt it says yes: keeping can be undone.
func (r *retained) outlivesDefault() bool {
	if r.Swept && r.Span <= defaultRetention+retentionLag {
		return r.Age > defaultRetention+longestDowntime
	}
	return r.Age > defaultRetention+retentionLag
}
