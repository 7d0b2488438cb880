package eventstore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// freezeStatistics also spares the largest tables the write-ahead log, so that they fill sooner.
const freezeStatistics = `DO $$ DECLARE name text; BEGIN FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'hookline' LOOP
	EXECUTE format('ALTER TABLE hookline.%I SET (autovacuum_enabled = false)', name);
	IF name IN ('events', 'backlog', 'finished', 'payloads', 'verdicts', 'idempotency_keys') THEN
		EXECUTE format('ALTER TABLE hookline.%I SET UNLOGGED', name);
	END IF; END LOOP; END $$`

// Each connection plans the hot functions once. This plans them while the
// tables are known to be empty, fills the tables without telling the planner,
// and counts the pages that each call then touches.
func TestPlansMadeOnEmptyTablesStayOnTheIndexes(t *testing.T) {
	t.Parallel()
	const (
		endpoint = `'00000000-0000-0000-0000-000000000001'::uuid`
		maxPages = 120
	)
	attempt := func(message, result, basis string) string {
		return `hookline.append('{1}', '{0}', ARRAY[` + endpoint + `], ARRAY[` + message + `], ARRAY[` + message + `], ARRAY[` + endpoint + `],
			'{1}', ARRAY[now()], ARRAY[now()], '{1}', '{200}', '{""}', '{x}', '{` + result + `}', ARRAY[now()], '{""}', '{0}', NULL,
			'{2}', ARRAY[gen_random_uuid()], '{acme}', '{t}', ARRAY[now()], '{0}', '{""}', ARRAY[gen_random_uuid()::text], '{f}', '{""}', '{1}',
			true, true, pg_postmaster_start_time(), '{acme}', ARRAY[` + basis + `::bigint], '{1}', ARRAY[gen_random_uuid()], '{true}', '{false}')`
	}
	window := func(ordering, lanes string) string {
		return `hookline.load_window(` + endpoint + `, '` + ordering + `', now(), 30000, 30000, 4, ` + lanes + `, '2000-01-01', 0, 0, 4, ` + lanes + `, 2, 0, '{"59001": {}}')`
	}
	calls := map[string]string{
		"success": attempt("59999", "succeeded", "hookline.head()"), "retry": attempt("59998", "pending", "hookline.head()"),
		"failure": attempt("59997", "failed", "hookline.head()"),
		"late":    attempt("99999", "succeeded", "59999"),
		"strict":  window("strict", "NULL"), "best effort": window("best_effort", "NULL"), "by key": window("key", "'{59001}'"),
		"change": `hookline.append(` + strings.Repeat("NULL, ", 17) + `jsonb_build_array(jsonb_build_object(
			'step', 1, 'id', gen_random_uuid(), 'kind', 'endpoint.created', 'tenant', 'acme', 'endpoint_id', gen_random_uuid(), 'sealed', '',
			'data', jsonb_build_object('settings', jsonb_build_object('status', 'active', 'external_id', gen_random_uuid())))), ` +
			strings.Repeat("NULL, ", 11) + `false, false` + strings.Repeat(", NULL", 7) + `)`,
		"backlog":  `hookline.backlog_after(` + endpoint + `, 30000, 30000, 70000, NULL, true, 10)`,
		"named":    `hookline.backlog_after(` + endpoint + `, 0, 0, 70000, '{30000,59000}', true, 10)`,
		"deferred": `hookline.read_deferred('acme', -1, 10)`, "work": `hookline.new_work(59990)`, "mark": `hookline.routed_through()`,
		"subscribers": `hookline.load_subscribers('{acme,nobody}', 10)`, "messages": `hookline.load_messages('acme', '{59000,59001}', 1000)`,
		"subscriptions": `hookline.subscriptions_at(` + endpoint + `, '{30000,30001,59000}')`,
		"follow":        `hookline.follow(59995, 70000, 59995, '{acme}')`,
		"circuit":       `hookline.circuit_of(jsonb_populate_record(NULL::hookline.endpoints, jsonb_build_object('id', ` + endpoint + `)))`,
		"verdict": `(SELECT nextval('hookline.positions') AS first) p, hookline.defer('late', first) d,
			hookline.route_deferred(0, 'late' || d::text, first, first, '{}', '{}', '{}', '{}', '{}', '{}', NULL)`,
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
		for _, call := range calls {
			run(`SELECT * FROM ` + call)
		}
	}
	run(`SELECT setval('hookline.positions', 100000);
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, type, timestamp, endpoint_id, result)
		SELECT n, now(), md5(n::text)::uuid, 'message.published', 'acme', 't', now(), ` + endpoint + `, 'succeeded' FROM generate_series(1000, 60000) n;
		INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id)
		SELECT -n, now(), gen_random_uuid(), 'endpoint.created', gen_random_uuid() FROM generate_series(1, 60000) n;
		INSERT INTO hookline.endpoints SELECT gen_random_uuid(), n, n, n, now(), now(), gen_random_uuid(), 'acme',
			jsonb_build_object('status', 'active', 'external_id', n) FROM generate_series(1, 20000) n;
		INSERT INTO hookline.payloads SELECT md5(n::text)::uuid, n, NULL, NULL, '1' FROM generate_series(1000, 60000) n;
		INSERT INTO hookline.idempotency_keys (tenant, key, message_id, position, timestamp, accepted_at, fingerprint)
		SELECT 'acme', n, md5(n::text)::uuid, n, now(), now(), '' FROM generate_series(1, 60000) n;
		INSERT INTO hookline.deferrals SELECT n, n, n % 2 = 0 FROM generate_series(1, 59000) n;
		INSERT INTO hookline.verdicts (number, through) SELECT n, n FROM generate_series(100, 60000) n;
		INSERT INTO hookline.finished SELECT ` + endpoint + `, -n, -n, 'cancelled', '{}' FROM generate_series(1, 60000) n;
		INSERT INTO hookline.backlog SELECT ` + endpoint + `, n, n, md5(n::text)::uuid, n, now(),
			CASE WHEN n BETWEEN 30000 AND 58000 THEN now() + interval '1 day' ELSE '-infinity' END FROM generate_series(1, 60000) n`)

	pagesSoFar := func() (pages int) {
		require.NoError(t, connection.QueryRow(t.Context(), `SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int
			FROM pg_class WHERE relnamespace = 'hookline'::regnamespace`).Scan(&pages))
		return pages
	}
	run(`BEGIN`)
	defer run(`ROLLBACK`)
	for name, call := range calls {
		before := pagesSoFar()
		run(`SELECT * FROM ` + call)
		if pages := pagesSoFar() - before; pages == 0 || pages > maxPages {
			t.Errorf("%s touches %d pages", name, pages)
		}
	}
}
