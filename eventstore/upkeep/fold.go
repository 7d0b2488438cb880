package upkeep

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// One statement of a fold covers this many rows, which bounds its memory and lets it report progress.
const (
	eventsPerStretch   = 50_000
	verdictsPerStretch = 1000
)

const projectionTables = `hookline.endpoints, hookline.behind, hookline.tasks, hookline.backlog, hookline.finished, hookline.stats`

// projection is a table that follows from the log.
type projection struct {
	table, key, values string
	// folded selects the key and the values that the table should hold.
	folded string
	// byMessage says that it is folded in stretches of messages, which folded takes as $1 and $2.
	byMessage bool
	// owner is the column that holds the row's endpoint, if it has one.
	owner string
	// mend is set for a table that holds more than the log. It stands in for filling the table anew, and reads from `folded`.
	mend string
}

// foldedDeliveries leaves out those whose message has been removed. One that is
// hastened after it has failed is reopened: pending again, with no due time.
const foldedDeliveries = `
	SELECT d.endpoint_id, d.cause, d.message, m.id AS message_id, coalesce(d.queued_at, m.occurred_at) AS queued_at,
	       hookline.lane_in(m.lane, d.cause IN (SELECT position FROM hookline.replays WHERE background)) AS lane,
	       CASE WHEN d.reopened THEN '-infinity' ELSE coalesce(d.due_at, '-infinity') END AS due_at,
	       coalesce(d.attempts, '{}') AS attempts, d.undecided,
	       CASE WHEN d.cancelled THEN 'cancelled' ELSE coalesce(d.result, 'pending') END AS status
	FROM (SELECT message, endpoint_id, cause, bool_or(fact = 'cancelled') AS cancelled,
	             (array_agg(result ORDER BY attempts DESC, fact DESC) FILTER (WHERE fact IN ('attempted', 'hastened')))[1] AS result,
	             max(attempts) FILTER (WHERE result = 'failed') = max(attempts) FILTER (WHERE fact = 'hastened') AND
	             max(attempts) FILTER (WHERE result = 'failed') = max(attempts) AS reopened,
	             bool_or(fact = 'undecided') AND bool_or(result = 'failed') IS NOT TRUE AS undecided,
	             max(moment) FILTER (WHERE fact = 'created') AS queued_at,
	             array_agg(position ORDER BY position) FILTER (WHERE fact = 'attempted') AS attempts,
	             (array_agg(moment ORDER BY attempts DESC, fact DESC, moment) FILTER (WHERE fact IN ('attempted', 'hastened')))[1] AS due_at
	      FROM pg_temp.delivery_facts WHERE message > $1 AND message <= $2
	      GROUP BY message, endpoint_id, cause HAVING bool_or(fact = 'created')) d
	JOIN hookline.events m ON m.position = d.message AND m.position > $1 AND m.position <= $2`

// foldedTenants takes from the stored row what retention has removed from the log.
const foldedTenants = `
	SELECT id, coalesce(t.created_at, u.created_at, c.occurred_at) AS created_at, coalesce(u.endpoints, 0) AS endpoints,
	       coalesce(c.position, t.version, 0) AS version, coalesce(c.terms, t.terms, '{}') AS terms
	FROM hookline.tenants t FULL JOIN hookline.used_tenants u USING (id) FULL JOIN (
		SELECT * FROM (
			SELECT DISTINCT ON (tenant) tenant AS id, position, occurred_at, data -> 'terms' AS terms FROM hookline.events
			WHERE kind > 'attempt.finished' AND endpoint_id IS NULL AND kind IN ('tenant.created', 'tenant.updated', 'tenant.deleted')
			ORDER BY tenant, position DESC) last
		WHERE terms IS NOT NULL) c USING (id)
	WHERE id NOT IN (SELECT tenant FROM hookline.deleted_tenants)`

// The statistics come last, because they take the tenant of an attempt from its endpoint.
var projections = []projection{
	{
		table: "endpoints", owner: "id", key: "id",
		values: "created, version, resumed, created_at, updated_at, details, tenant, settings",
		folded: `SELECT * FROM hookline.folded_endpoints`,
	},
	{
		table: "tenants", key: "id", values: "endpoints, version, terms", folded: foldedTenants,
		mend: `, gone AS (DELETE FROM hookline.tenants t WHERE NOT EXISTS (SELECT FROM folded WHERE id = t.id))
			INSERT INTO hookline.tenants (id, created_at, updated_at, endpoints, version, terms)
			SELECT id, created_at, created_at, endpoints, version, terms FROM folded ORDER BY created_at
			ON CONFLICT (id) DO UPDATE SET endpoints = excluded.endpoints, version = excluded.version, terms = excluded.terms`,
	},
	{
		table: "behind", owner: "endpoint_id", key: "endpoint_id", values: "position, since",
		folded: `SELECT * FROM (
			SELECT DISTINCT ON (endpoint_id) endpoint_id, position, occurred_at AS since, kind FROM hookline.events
			WHERE kind > 'attempt.finished' AND kind IN ('endpoint.behind', 'endpoint.caught_up', 'endpoint.deleted')
			ORDER BY endpoint_id, position DESC) last WHERE kind = 'endpoint.behind'`,
	},
	{
		table: "tasks", owner: "endpoint_id", key: "position",
		values: "kind, endpoint_id, first_cause, last_cause, message, progress, queued, skipped, done",
		folded: `SELECT * FROM hookline.fold_tasks()`,
	},
	{
		table: "backlog", owner: "endpoint_id", key: "message, endpoint_id, cause", values: "message_id, lane, queued_at, due_at, attempts, undecided",
		folded: `SELECT * FROM (` + foldedDeliveries + `) d WHERE status = 'pending'`, byMessage: true,
	},
	{
		table: "finished", owner: "endpoint_id", key: "message, endpoint_id, cause", values: "status, attempts",
		folded: `SELECT * FROM (` + foldedDeliveries + `) d WHERE status <> 'pending'`, byMessage: true,
	},
	{
		table: "stats", owner: "endpoint_id", key: "tenant, endpoint_id, minutes, start",
		values: "messages, attempts, succeeded, failed_deliveries, latency, duration, " +
			"split, hookline_us, queue_us, held_us, receiver_us, hookline, queue, held, receiver, type",
		folded: `SELECT * FROM hookline.stats_of_log(0, (SELECT through FROM hookline.stats_offset))`,
	},
}

// fold derives the projections from the facts, within one transaction.
type fold struct {
	tx       pgx.Tx
	progress Progress
}

// stretch is the arguments of one statement: none, or the bounds of a range, the lower one exclusive.
type stretch []any

// stretches cuts all possible values of a column into ranges that each hold size of the table's rows.
func (f *fold) stretches(ctx context.Context, table, column string, size int) ([]stretch, error) {
	rows, _ := f.tx.Query(ctx, fmt.Sprintf(`
		SELECT bound FROM (SELECT %[2]s AS bound, row_number() OVER (ORDER BY %[2]s) AS n FROM hookline.%[1]s) numbered
		WHERE n %% %[3]d = 0 ORDER BY bound`, table, column, size))
	bounds, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	var all []stretch
	after := int64(math.MinInt64)
	for _, bound := range append(bounds, math.MaxInt64) {
		all, after = append(all, stretch{after, bound}), bound
	}
	return all, err
}

func (f *fold) stage(name string, stretches []stretch, step func(stretch) error) error {
	for done, s := range stretches {
		f.progress(name, done, len(stretches))
		if err := step(s); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	f.progress(name, len(stretches), len(stretches))
	return nil
}

// gatherFacts puts all that is known about deliveries in a table where it can be found by message.
func (f *fold) gatherFacts(ctx context.Context, log []stretch) error {
	verdicts, err := f.stretches(ctx, "verdicts", "number", verdictsPerStretch)
	if err != nil {
		return err
	}
	if _, err := f.tx.Exec(ctx, `
		CREATE TEMPORARY TABLE delivery_facts (LIKE hookline.carried_facts, position bigint, result hookline.delivery_status) ON COMMIT DROP;
		INSERT INTO pg_temp.delivery_facts SELECT * FROM hookline.carried_facts`); err != nil {
		return err
	}
	insert := func(query string) func(stretch) error {
		return func(s stretch) error {
			_, err := f.tx.Exec(ctx, `INSERT INTO pg_temp.delivery_facts `+query, s...)
			return err
		}
	}
	if err := f.stage("verdicts", verdicts, insert(`
		SELECT message, endpoint_id, cause, fact, moment, attempts FROM hookline.verdict_facts WHERE number > $1 AND number <= $2`)); err != nil {
		return err
	}
	if err := f.stage("events", log, insert(`
		SELECT message, endpoint_id, cause, 'attempted', due_at, number, position, result FROM hookline.events
		WHERE kind = 'attempt.finished' AND position > $1 AND position <= $2`)); err != nil {
		return err
	}
	_, err = f.tx.Exec(ctx, `CREATE INDEX ON pg_temp.delivery_facts (message); ANALYZE pg_temp.delivery_facts`)
	return err
}

func (f *fold) eachProjection(ctx context.Context, do func(context.Context, *projection, stretch, *Finding) error) ([]Finding, error) {
	log, err := f.stretches(ctx, "events", "position", eventsPerStretch)
	if err != nil {
		return nil, err
	}
	if err := f.gatherFacts(ctx, log); err != nil {
		return nil, err
	}
	findings := make([]Finding, len(projections))
	for i, p := range projections {
		findings[i].Projection = p.table
		stretches := []stretch{nil}
		if p.byMessage {
			stretches = log
		}
		if err := f.stage(p.table, stretches, func(s stretch) error { return do(ctx, &p, s, &findings[i]) }); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (f *fold) replace(ctx context.Context, p *projection, s stretch, finding *Finding) error {
	statement := fmt.Sprintf(`INSERT INTO hookline.%[1]s (%[2]s, %[3]s) SELECT %[2]s, %[3]s FROM (%[4]s) folded`, p.table, p.key, p.values, p.folded)
	if p.mend != "" {
		statement = `WITH folded AS (` + p.folded + `)` + p.mend
	}
	inserted, err := f.tx.Exec(ctx, statement, s...)
	finding.Rows += inserted.RowsAffected()
	return err
}

// difference is a row that is not as the log has it.
type difference struct {
	Key      string    `json:"key"`
	Endpoint uuid.UUID `json:"endpoint"`
	Stored   bool      `json:"stored"`
	Expected bool      `json:"expected"`
	Columns  []string  `json:"columns"`
}

func (f *fold) compare(ctx context.Context, p *projection, s stretch, finding *Finding) error {
	stored := "hookline." + p.table
	if p.byMessage {
		stored += " WHERE message > $1 AND message <= $2"
	}
	var (
		rows, differences int64
		examples          []difference
	)
	err := f.tx.QueryRow(ctx, fmt.Sprintf(`
		WITH expected AS (SELECT %[1]s, %[2]s FROM (%[3]s) folded), wrong AS (
			SELECT to_jsonb(s) AS stored, to_jsonb(e) AS expected, (SELECT to_jsonb(k) FROM (SELECT %[1]s) k) AS key
			FROM (SELECT %[1]s, %[2]s FROM %[4]s) s FULL JOIN expected e USING (%[1]s) WHERE s IS DISTINCT FROM e)
		SELECT (SELECT count(*) FROM expected), (SELECT count(*) FROM wrong), (SELECT jsonb_agg(example) FROM (
			SELECT key::text, coalesce(expected, stored) ->> '%[5]s' AS endpoint, stored IS NOT NULL AS stored, expected IS NOT NULL AS expected,
			       ARRAY(SELECT c.key FROM jsonb_each(stored) c WHERE c.value <> expected -> c.key ORDER BY 1) AS columns
			FROM wrong LIMIT %[6]d) example)`,
		p.key, p.values, p.folded, stored, p.owner, maxShownDifferences-len(finding.Examples)), s...).Scan(&rows, &differences, &examples)
	finding.Rows += rows
	finding.Differences += differences
	for _, example := range examples {
		finding.Examples = append(finding.Examples, example.String())
	}
	return err
}

func (d *difference) String() string {
	row := d.Key
	if d.Endpoint != uuid.Nil {
		row = engine.EndpointID(d.Endpoint).String() + " " + row
	}
	switch {
	case !d.Stored:
		return row + " is missing"
	case !d.Expected:
		return row + " is not in the log"
	default:
		return row + " differs in " + strings.Join(d.Columns, ", ")
	}
}
