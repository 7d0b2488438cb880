package eventstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// A step of removal must cost by its budget, whatever the size of the tables and
// of the backlog that retention has left behind, and whenever it was planned.
func TestAStepOfRemovalCostsByItsBudget(t *testing.T) {
	t.Parallel()
	const (
		endpoint = `'00000000-0000-0000-0000-000000000001'::uuid`
		// maxRows is far below the 30,000 of any one table.
		maxRows = 2000
	)
	// Message n has position 2n and an attempt at 2n+1. The first half is pending, and has been passed.
	fill := func(count string) string {
		return `
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, endpoint_id, data)
		SELECT 2 * n + 1, '2020-01-01', gen_random_uuid(), 'endpoint.updated', 'acme', ` + endpoint + `,
		       jsonb_build_object('settings', '{"status": "paused"}'::jsonb, 'details', gen_random_uuid())
		FROM generate_series(` + count + ` / 2 + 1, ` + count + `, 2) n;
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant)
		SELECT 2 * n, '2020-01-01', md5(n::text)::uuid, 'message.published', 'acme' FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, message, result)
		SELECT 2 * n + 1, '2020-01-01', md5(n::text)::uuid, 'attempt.finished', ` + endpoint + `, 2 * n, 'succeeded'
		FROM generate_series(1, ` + count + `) n ON CONFLICT DO NOTHING;
		INSERT INTO hookline.payloads SELECT md5(n::text)::uuid, 2 * n, NULL, NULL, '1' FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.responses SELECT 2 * n, 2 * n + 1, '' FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.idempotency_keys (tenant, key, message_id, position, timestamp, accepted_at, fingerprint)
		SELECT 'acme', n, md5(n::text)::uuid, 2 * n, now(), '2020-01-01', '' FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.verdicts (number, through, decided_at, cancels, endpoint_ids, causes, messages)
		SELECT n, n, '2020-01-01', n % 4 = 0, ARRAY[` + endpoint + `], ARRAY[2 * n], ARRAY[2 * n] FROM generate_series(1, 2 * ` + count + ` + 2) n;
		INSERT INTO hookline.backlog SELECT ` + endpoint + `, 2 * n, 2 * n, md5(n::text)::uuid, n, now() FROM generate_series(1, ` + count + ` / 2) n;
		INSERT INTO hookline.carried_facts SELECT 2 * n, ` + endpoint + `, 2 * n, 'created', NULL, 0 FROM generate_series(1, ` + count + ` / 2) n;
		INSERT INTO hookline.finished SELECT ` + endpoint + `, 2 * n, 2 * n, 'succeeded', ARRAY[2 * n + 1]
		FROM generate_series(` + count + ` / 2 + 1, ` + count + `) n;
		INSERT INTO hookline.tasks (position, kind, done) SELECT -n, 'message.erased', true FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.sealed SELECT md5(n::text)::uuid, ` + endpoint + `, '' FROM generate_series(1, ` + count + `) n;
		INSERT INTO hookline.endpoint_snapshots
		VALUES (` + endpoint + `, ` + count + `, 1, 1, 1, now(), now(), gen_random_uuid(), 'acme', '{"status": "paused"}', '{}');
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant) VALUES (900000, now(), gen_random_uuid(), 'tenant.deleted', 'acme');
		UPDATE hookline.retention SET position = ` + count + ` + 1`
	}
	calls := []string{
		`sweep_events(now(), '1 day', 20)`, `sweep_verdicts(now(), '1 day', 20)`, `sweep_keys(now(), '1 day', 20)`,
		`purge_tenant(900000, 20, (SELECT position FROM hookline.retention), '')`, `purge_tenant(900000, 20, 900000, '')`,
	}

	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	connection, err := s.SQL.Acquire(t.Context())
	require.NoError(t, err)
	defer connection.Release()
	run := func(sql string) {
		_, err := connection.Exec(t.Context(), sql)
		require.NoError(t, err, sql)
	}
	run(freezeStatistics)
	run(`VACUUM ANALYZE`)
	for range 7 { // Postgres settles on a generic plan after five
		run(`BEGIN;` + fill("4"))
		for _, call := range calls {
			run(`SELECT hookline.` + call)
		}
		run(`ROLLBACK`)
	}
	run(fill("60000"))

	readSoFar := func() (rows, pages int) {
		require.NoError(t, connection.QueryRow(t.Context(), `
			SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int, sum(pg_stat_get_xact_blocks_fetched(oid)) FILTER (WHERE relkind = 'i')::int
			FROM pg_class WHERE relnamespace = 'hookline'::regnamespace`).Scan(&rows, &pages))
		return rows, pages
	}
	run(`BEGIN`)
	defer run(`ROLLBACK`)
	for _, call := range calls {
		rowsBefore, pagesBefore := readSoFar()
		run(`SELECT hookline.` + call)
		rows, pages := readSoFar()
		t.Logf("%s reads %d rows and %d pages of indexes", call, rows-rowsBefore, pages-pagesBefore)
		require.Positive(t, rows-rowsBefore)
		require.Less(t, rows-rowsBefore, maxRows)
		require.Less(t, pages-pagesBefore, maxRows/4)
	}
}
