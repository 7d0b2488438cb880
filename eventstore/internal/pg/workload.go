package pg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
)

// LastCircuits is a recursive table of the last circuit that the log holds of each endpoint. It reads none before those.
const LastCircuits = `circuits AS (
	(SELECT endpoint_id, position, data FROM hookline.events WHERE result IS NOT NULL AND data IS NOT NULL
	 ORDER BY endpoint_id DESC, position DESC LIMIT 1)
	UNION ALL
	SELECT next.* FROM circuits, LATERAL (
		SELECT endpoint_id, position, data FROM hookline.events
		WHERE result IS NOT NULL AND data IS NOT NULL AND (endpoint_id, position) < (circuits.endpoint_id, 0)
		ORDER BY endpoint_id DESC, position DESC LIMIT 1) next)`

// Workloads returns one for each endpoint, in order.
func (db *DB) Workloads(ctx context.Context, patience engine.Patience, endpoints ...*engine.Endpoint) ([]engine.Workload, error) {
	ids := make([][16]byte, len(endpoints))
	for i, e := range endpoints {
		ids[i] = e.ID
	}
	now := db.Clock.Now()
	return CollectByIndex(ctx, db, func(row pgx.CollectableRow) (engine.Workload, error) {
		var (
			w                              = engine.Workload{At: now, Patience: patience}
			r                              = &w.Recent
			oldest, untried, behind, stuck pgtype.Timestamptz
		)
		err := row.Scan(&w.Pending, &oldest, &untried, &w.Ready, &w.Lanes, &w.Paced, &w.Retrying, &w.Arrivals,
			&r.Since, &r.Count, &r.Ended, &r.Succeeded, &r.Took, &behind, &w.FailureRate, &w.FilterErrors, &w.Lost, &stuck)
		w.OldestPending, w.OldestUntried, w.BehindSince, w.StuckSince = oldest.Time, untried.Time, behind.Time, stuck.Time
		return w, err
	}, `SELECT * FROM hookline.read_workloads($1, $2, $3, $4)`, now, ids, patience.Window(), patience.Slice())
}
