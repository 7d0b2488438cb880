package eventstore_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// An old snapshot keeps every version of a row, and ANALYZE then sees a large backlog with next to nothing in it.
func TestTheVersionsThatAnOldSnapshotKeepsCostNoPages(t *testing.T) {
	t.Parallel()
	const (
		endpoint = `'00000000-0000-0000-0000-000000000001'::uuid`
		// round appends a message on which a filter errs, a failure and a recovery.
		round = `CREATE FUNCTION pg_temp.round() RETURNS void LANGUAGE plpgsql AS $$
		DECLARE
			id uuid := gen_random_uuid();
			message bigint := (hookline.append(NO_ATTEMPTS, NULL,
				'{1}', ARRAY[id], '{acme}', '{t}', ARRAY[now()], '{7}', '{""}', '{""}', '{""}', '{""}', '{1}', false, false,
				pg_postmaster_start_time(), '{acme}', ARRAY[hookline.head()], '{1}', ARRAY[ENDPOINT], '{true}', '{true}')).base + 1;
		BEGIN
			FOR number IN 1 .. 2 LOOP
				PERFORM hookline.append('{1}', '{0}', ARRAY[ENDPOINT], ARRAY[message], ARRAY[message], ARRAY[id], ARRAY[number::smallint],
					ARRAY[now()], ARRAY[now()], '{1}', '{200}', '{""}', '{""}', ARRAY[('{pending,succeeded}'::text[])[number]], ARRAY[now()],
					ARRAY[jsonb_build_object('failures', message)::text], '{1}', NULL, NO_MESSAGES);
			END LOOP;
		END $$`
	)
	url := pgtest.NewMigratedDatabase(t)
	conn := storetest.Connect(t, url)
	run := func(sql string) { storetest.Exec(t, conn, sql) }
	number := func(query string) (n int) {
		require.NoError(t, conn.QueryRow(t.Context(), query).Scan(&n))
		return n
	}
	run(freezeStatistics)
	run(strings.NewReplacer("ENDPOINT", endpoint, "NO_ATTEMPTS", strings.Repeat("NULL, ", 16)+"NULL",
		"NO_MESSAGES", strings.Repeat("NULL, ", 11)+"false, false"+strings.Repeat(", NULL", 7)).Replace(round))
	run(`SET enable_seqscan = off; SELECT setval('hookline.positions', 1);
		INSERT INTO hookline.endpoints VALUES (` + endpoint + `, 1, 1, 1, now(), now(), gen_random_uuid(), 'acme', '{"status": "active"}');
		INSERT INTO hookline.endpoint_snapshots VALUES (` + endpoint + `, 1, 1, 1, 1, now(), now(), gen_random_uuid(), 'acme', '{}', '{}')`)
	run(`INSERT INTO hookline.backlog SELECT ` + endpoint + `, n, n, gen_random_uuid(), 7, now() FROM generate_series(100000, 100001) n`)
	storetest.Exec(t, storetest.Connect(t, url), `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM hookline.log_head`)

	calls := map[string]string{
		"appends":  `SELECT pg_temp.round()`,
		"endpoint": `SELECT hookline.circuit_of(e) FROM hookline.endpoints e WHERE id = ` + endpoint,
		"lane": `SELECT hookline.load_window(` + endpoint + `, 'key', now(), 99999, 99999, 4, '{7}', now(), 0, 0, 4, '{7}', 4, 0,
			'{"7": {"Cause": 99999, "Message": 99999}}')`,
		"follow":  `SELECT hookline.follow(100000, 100000, 100000, '{acme}')`,
		"dry run": `SELECT hookline.replay_candidates('acme', ` + endpoint + `, 0, 100000, NULL, 20, 100000, NULL)`,
	}
	pagesAfter := func(rounds int) map[string]int {
		run(`DO $$ BEGIN FOR n IN 1 .. ` + strconv.Itoa(rounds) + ` LOOP
			PERFORM pg_temp.round();
			UPDATE hookline.retention SET position = position + 1;
			UPDATE hookline.endpoint_snapshots SET through = through + 1;
			COMMIT;
		END LOOP; END $$`)
		run(`VACUUM ANALYZE hookline.backlog`)
		const pagesSoFar = `SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int FROM pg_class WHERE relnamespace = 'hookline'::regnamespace`
		pages := map[string]int{}
		run(`BEGIN`)
		defer run(`COMMIT`)
		for name, call := range calls {
			run(call) // planning reads pages too
			before := number(pagesSoFar)
			run(call)
			pages[name] = number(pagesSoFar) - before
		}
		return pages
	}
	early, late := pagesAfter(450), pagesAfter(550) // by the first, the indexes have a second level
	t.Log(early, late)
	for name := range calls {
		require.Positive(t, early[name], name)
		require.LessOrEqual(t, late[name], early[name]+3, name)
	}
	require.Equal(t, 1004, number(`SELECT sum(count) FROM hookline.filter_errors`))
	require.Equal(t, 2*1004, number(`SELECT count(*) FROM hookline.events WHERE data ? 'failures'`))
}
