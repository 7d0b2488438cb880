package rig

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// planHistory decides what became of each of some messages, which were accepted over two hours. Every second one goes to the oldest
// endpoint, at which one in a hundred has failed and the last fifth are pending. The rest go to all endpoints in turn,
// of which a tenth have a backlog, a twentieth are failing, and another twentieth have failed now and then.
const planHistory = `
	UPDATE hookline.events SET occurred_at = occurred_at - interval '3 hours';
	UPDATE hookline.endpoints SET created_at = created_at - interval '3 hours', updated_at = updated_at - interval '3 hours';
	TRUNCATE hookline.stats;
	UPDATE hookline.stats_offset SET through = 0;
	CREATE UNLOGGED TABLE public.history AS
	WITH given AS MATERIALIZED (
		SELECT %d::bigint AS total, nextval('hookline.positions') AS base, count(*) AS endpoints FROM hookline.endpoints
	), messages AS (
		SELECT *, CASE WHEN n %% 2 = 0 THEN 0 ELSE n * endpoints / total END AS nth FROM given, generate_series(0, total - 1) AS n)
	SELECT n, base + 2 * n AS position, lpad(to_hex(n + 1), 32, '0')::uuid AS id, e.id AS endpoint_id, e.tenant,
	       now() - interval '2 hours' * (1 - n::float8 / total) AS at, 'order.kind' || n %% 7 AS type, 'customer-' || n %% 1009 AS key,
	       CASE WHEN nth = 0 AND n >= total * 0.8 OR nth %% 10 = 5 THEN 'pending'
	            WHEN nth = 0 THEN CASE WHEN n %% 200 = 0 THEN 'failed' ELSE 'succeeded' END
	            WHEN nth %% 20 = 0 OR nth %% 20 = 10 AND n %% 4 = 1 THEN 'failed'
	            ELSE 'succeeded' END::hookline.delivery_status AS status,
	       nth = 0 AND n %% 200 = 2 OR nth %% 20 = 10 AS recovers
	FROM messages JOIN (SELECT id, tenant, row_number() OVER (ORDER BY created) - 1 AS nth FROM hookline.endpoints) e USING (nth) ORDER BY n;
	SELECT setval('hookline.positions', max(position) + 1) FROM public.history`

// historyLane is engine.Message.Lane.
const historyLane = `('x' || left(encode(sha256(key::bytea), 'hex'), 16))::bit(64)::bigint | 1`

var historyTables = map[string]string{
	"events": `(position, occurred_at, id, kind, tenant, type, timestamp, lane,
			endpoint_id, cause, message, queued_at, started_at, duration_us, result, number, status_code, data, hookline_us, queue_us)
		SELECT e.* FROM public.history, LATERAL (
			SELECT position, at, id, 'message.published'::hookline.event_kind, tenant, type, at, ` + historyLane + `,
			       NULL::uuid, NULL::bigint, NULL::bigint, NULL::timestamptz, NULL::timestamptz, NULL::bigint, NULL::hookline.delivery_status,
			       NULL::integer, NULL::integer, NULL::jsonb, NULL::bigint, NULL::bigint
			UNION ALL
			SELECT position + 1, at, id, 'attempt.finished', NULL, type, NULL, NULL,
			       endpoint_id, position, position, at, at + n % 50 * interval '1 ms', 1000 + n * 7919 % 200000, status,
			       1, CASE status WHEN 'failed' THEN 500 ELSE 200 END,
			       CASE WHEN status = 'failed' THEN jsonb_build_object('failures', 1, 'failing_since', at) WHEN recovers THEN '{}' END,
			       n % 50 * 100, n % 50 * 900
			WHERE status <> 'pending') e`,
	"payloads": `(message_id, position, ordering_key, data) SELECT id, position, key, ('{"n":' || n || '}')::bytea FROM public.history`,
	"finished": `(endpoint_id, cause, message, status, attempts)
		SELECT endpoint_id, position, position, status, ARRAY[position + 1] FROM public.history WHERE status <> 'pending'`,
	"backlog": `(endpoint_id, cause, message, message_id, lane, queued_at)
		SELECT endpoint_id, position, position, id, ` + historyLane + `, at FROM public.history WHERE status = 'pending'`,
}

// WriteHistory gives the endpoints of a stopped server small messages with one delivery each, as far as lists and
// statistics read them: it leaves out the verdicts. Statistics and vacuum have then caught up.
func WriteHistory(ctx context.Context, databaseURL string, messages int) error {
	run := func(ctx context.Context, statements string) error {
		return connected(ctx, databaseURL, func(db *pgx.Conn) error {
			_, err := db.Exec(ctx, statements)
			return err
		})
	}
	if err := run(ctx, fmt.Sprintf(planHistory, messages)); err != nil {
		return fmt.Errorf("plan the history: %w", err)
	}
	filling, fillCtx := errgroup.WithContext(ctx)
	for table, rows := range historyTables {
		filling.Go(func() error {
			if err := run(fillCtx, `INSERT INTO hookline.`+table+` `+rows); err != nil {
				return fmt.Errorf("fill %s: %w", table, err)
			}
			return nil
		})
	}
	if err := filling.Wait(); err != nil {
		return err
	}
	if err := run(ctx, `DROP TABLE public.history; DO $$ BEGIN WHILE hookline.roll_up_stats(200000) LOOP END LOOP; END $$`); err != nil {
		return fmt.Errorf("roll up the history: %w", err)
	}
	if err := run(ctx, `DO $$ BEGIN
		PERFORM hookline.sample_backlog(now());
		WHILE hookline.rank_tenants(now(), 250) LOOP COMMIT; END LOOP;
	END $$`); err != nil {
		return fmt.Errorf("rank the tenants: %w", err)
	}
	return run(ctx, `VACUUM ANALYZE`)
}
