package query

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const sentBy = `coalesce(version = a.endpoint_version, version < a.position AND (updated_at <= a.started_at OR version = created))`

// versionOfAttempt is the settings and details by which the attempt a was sent. One that was stored without a version goes by its time.
const versionOfAttempt = `LATERAL (
	SELECT settings, details FROM hookline.endpoints WHERE id = a.endpoint_id AND ` + sentBy + `
	UNION ALL
	SELECT data -> 'settings', (data ->> 'details')::uuid FROM hookline.events WHERE position = a.endpoint_version
	UNION ALL
	(SELECT data -> 'settings', (data ->> 'details')::uuid FROM hookline.events
	 WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[a.endpoint_id]) AND position < a.position AND data ? 'settings'
	   AND a.endpoint_version IS NULL AND (occurred_at <= a.started_at OR kind::text = 'endpoint.created')
	 ORDER BY endpoint_id DESC, position DESC LIMIT 1)
	UNION ALL
	SELECT settings, details FROM hookline.endpoint_snapshots WHERE id = a.endpoint_id AND ` + sentBy + `
	LIMIT 1)`

// attemptURLs returns the masked URL of each attempt, by its position. One has none if it made no
// request, or if retention has taken that version of its endpoint.
func (s *Store) attemptURLs(ctx context.Context, positions []int64) (map[int64]string, error) {
	urls := make(map[int64]string, len(positions))
	if len(positions) == 0 {
		return urls, nil
	}
	_, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (none struct{}, err error) {
		var (
			attempts []int64
			e        engine.Endpoint
			sealed   pg.SealedRow
		)
		if err := row.Scan(&attempts, &e.Format, &sealed.ID, &sealed.Bytes); err != nil || sealed.Bytes == nil {
			return none, err
		}
		err = s.db.OpenDetails(sealed, &e)
		masked := e.Masked().URL
		for _, position := range attempts {
			urls[position] = masked
		}
		return none, err
	}, `SELECT array_agg(a.position), v.settings ->> 'format', v.details, (SELECT bytes FROM hookline.sealed WHERE id = v.details)
		FROM unnest($1::bigint[]) AS wanted (position),
		     LATERAL (SELECT position, endpoint_id, started_at, endpoint_version FROM hookline.events
		              WHERE position = wanted.position AND NOT starts_with(coalesce(error, ''), $2) LIMIT 1) a,
		     `+versionOfAttempt+` v
		GROUP BY 2, v.details`, positions, engine.NotSent)
	return urls, err
}
