package query

import "github.com/hookline/hookline/eventstore/internal/pg"

// troubled is a query for the id, tenant, created and trouble of the unhealthy endpoints of the tenant $2, or of all. It may
// give one twice. The trouble is highest for what only a person can mend, and lowest for what a person has chosen.
func troubled(few bool) string {
	// Each failure leaves a circuit. Unless that was reset since, it spares the costly look for the present one.
	candidates := `WITH RECURSIVE ` + pg.LastCircuits + `
		SELECT e.id, e.tenant, e.created, e.status, e.settings, CASE WHEN c.position > e.resumed THEN c.data ELSE hookline.circuit_of(e) END AS circuit
		FROM (SELECT * FROM circuits
		      UNION ALL SELECT endpoint_id, NULL, NULL FROM hookline.behind
		      UNION ALL SELECT id, NULL, NULL FROM hookline.endpoint_snapshots WHERE circuit ? 'failing_since') c,
		     LATERAL (SELECT * FROM hookline.endpoints WHERE id = c.endpoint_id LIMIT 1) e
		WHERE e.status = 'active' AND ($2 = '' OR e.tenant = $2)
		UNION ALL
		SELECT id, tenant, created, status, settings, NULL FROM hookline.endpoints WHERE status IN ('paused', 'disabled') AND ($2 = '' OR tenant = $2)`
	if few {
		candidates = `SELECT id, tenant, created, status, settings, hookline.circuit_of(e) AS circuit FROM hookline.endpoints e
			WHERE tenant = ANY (ARRAY[$2::text]) AND status <> 'deleted' ORDER BY tenant, created`
	}
	return `SELECT * FROM (
		SELECT id, tenant, created, CASE
			WHEN status = 'disabled' AND settings ->> 'disabled_reason' <> 'manual' THEN 4
			WHEN status <> 'active' THEN 1
			WHEN circuit ? 'failing_since' OR ` + isLosing + ` THEN 3
			WHEN ` + isBehind + ` OR ` + isStuck + ` THEN 2 END::bigint AS trouble
		FROM (` + candidates + ` OFFSET 0) e OFFSET 0) judged WHERE trouble > 0`
}

// atStake counts the deliveries of the endpoint e that are pending, or failed in the day before $1.
const atStake = `(SELECT count(*) FROM (SELECT FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message) pending)
	+ (SELECT coalesce(sum(failed_deliveries), 0)::bigint FROM hookline.stats
	   WHERE tenant = e.tenant AND endpoint_id = e.id AND minutes = 60 AND start > $1 - interval '25 hours')`
