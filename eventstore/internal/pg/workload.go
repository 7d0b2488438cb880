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

// FailureRateSince is where a failure rate begins: at the start of the last hour. $1 is the time.
const FailureRateSince = `date_bin('1 hour', $1::timestamptz - interval '1 hour', 'epoch')`

// FailureRate is that of the endpoint e: from its statistics, and the newest of the attempts that those lack.
const FailureRate = `(
	SELECT (1 - sum(succeeded) / nullif(sum(attempts), 0))::float8 FROM (
		SELECT attempts, succeeded FROM hookline.stats
		WHERE tenant = e.tenant AND endpoint_id = e.id AND minutes = 60 AND start >= ` + FailureRateSince + `
		UNION ALL
		(SELECT (result IS NOT NULL)::integer, (result = 'succeeded')::integer FROM hookline.events
		 WHERE endpoint_id BETWEEN e.id AND e.id AND position > (SELECT through FROM hookline.stats_offset)
		 ORDER BY endpoint_id DESC, position DESC LIMIT 1000)) counts)`

// selectWorkloads takes the time, the endpoints, and a Patience's window and slice.
// Only the count of what is pending costs by the size of the backlog.
const selectWorkloads = `
	WITH slices AS MATERIALIZED (
		SELECT hookline.position_at($1::timestamptz - n * $4::interval) AS first,
		       hookline.position_at($1::timestamptz - (n - 1) * $4::interval) AS next FROM generate_series(1, 3) AS n)
	SELECT (SELECT count(*) FROM (SELECT FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message) pending),
	       oldest.queued_at,
	       (SELECT occurred_at FROM hookline.events WHERE position = (
	            SELECT message FROM hookline.backlog WHERE endpoint_id = e.id AND due_at <= '-infinity' AND cause <= message
	            ORDER BY due_at, cause, message LIMIT 1)),
	       ready.count, ready.lanes, (SELECT rate FROM hookline.replays WHERE position = ready.first) IS NOT NULL,
	       (SELECT true FROM hookline.backlog WHERE endpoint_id = e.id AND due_at > $1 ORDER BY due_at, cause, message LIMIT 1) IS NOT NULL,
	       CASE WHEN recent.count = 0 THEN 0 ELSE (SELECT min((SELECT count(*) FROM (
	            SELECT FROM hookline.backlog WHERE endpoint_id = e.id AND cause >= first AND cause < next AND cause <= message
	            ORDER BY cause, message) arrived)) FROM slices) END,
	       greatest(sample.since, recent.first_ended), recent.count, recent.ended, recent.succeeded, recent.took,
	       (SELECT since FROM hookline.behind WHERE endpoint_id = e.id), ` + FailureRate + `,
	       coalesce((SELECT count FROM hookline.filter_errors WHERE endpoint_id = e.id ORDER BY count DESC LIMIT 1), 0)
	FROM unnest($2::uuid[]) AS wanted (id)
	LEFT JOIN LATERAL (SELECT id, tenant, updated_at, settings FROM hookline.endpoints WHERE id = wanted.id LIMIT 1) e ON true
	LEFT JOIN LATERAL (SELECT queued_at FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1) oldest ON true
	CROSS JOIN LATERAL (
		SELECT greatest($1::timestamptz - $3::interval, oldest.queued_at, e.updated_at) AS since,
		       greatest(64, 4 * (e.settings ->> 'max_in_flight')::integer) AS size) sample
	CROSS JOIN LATERAL (
		SELECT count(*), count(*) FILTER (WHERE lane = 0) + count(DISTINCT lane) FILTER (WHERE lane <> 0) AS lanes, min(cause) AS first
		FROM (SELECT lane, cause FROM hookline.backlog WHERE endpoint_id = e.id AND due_at <= $1 ORDER BY due_at, cause, message LIMIT 512) due) ready
	CROSS JOIN LATERAL (
		-- The attempt before a full sample only says where that begins.
		SELECT max(ended_at) FILTER (WHERE NOT counts) AS first_ended, count(*) FILTER (WHERE counts),
		       count(*) FILTER (WHERE counts AND result <> 'pending') AS ended, count(*) FILTER (WHERE counts AND result = 'succeeded') AS succeeded,
		       coalesce(sum(duration_us) FILTER (WHERE counts), 0) * interval '1 microsecond' AS took
		FROM (SELECT *, row_number() OVER () <= sample.size AS counts FROM (
			SELECT result, duration_us, started_at + duration_us * interval '1 microsecond' AS ended_at FROM hookline.events
			WHERE oldest.queued_at IS NOT NULL AND endpoint_id BETWEEN e.id AND e.id
			  AND position >= (SELECT hookline.position_at($1::timestamptz - $3::interval))
			ORDER BY endpoint_id DESC, position DESC LIMIT sample.size + 1) newest) numbered
		WHERE ended_at > sample.since) recent`

// Workloads returns one for each endpoint, in order.
func (db *DB) Workloads(ctx context.Context, patience engine.Patience, endpoints ...*engine.Endpoint) ([]engine.Workload, error) {
	ids := make([][16]byte, len(endpoints))
	for i, e := range endpoints {
		ids[i] = e.ID
	}
	now := db.Clock.Now()
	return CollectByIndex(ctx, db, func(row pgx.CollectableRow) (engine.Workload, error) {
		var (
			w                       = engine.Workload{At: now, Patience: patience}
			r                       = &w.Recent
			oldest, untried, behind pgtype.Timestamptz
		)
		err := row.Scan(&w.Pending, &oldest, &untried, &w.Ready, &w.Lanes, &w.Paced, &w.Retrying, &w.Arrivals,
			&r.Since, &r.Count, &r.Ended, &r.Succeeded, &r.Took, &behind, &w.FailureRate, &w.FilterErrors)
		w.OldestPending, w.OldestUntried, w.BehindSince = oldest.Time, untried.Time, behind.Time
		return w, err
	}, selectWorkloads, now, ids, patience.Window(), patience.Slice())
}
