package eventstore_test

import (
	"context"
	"crypto/md5"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// batchRecorder adds the statements of batches to the one in their context.
type batchRecorder struct{}

func (batchRecorder) TraceBatchQuery(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchQueryData) {
	if batch, wanted := ctx.Value(batchRecorder{}).(*pgx.Batch); wanted {
		batch.Queue(data.SQL, data.Args...)
	}
}

func (batchRecorder) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return ctx
}

func (batchRecorder) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}
func (batchRecorder) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData) {}
func (batchRecorder) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// Of 20,000 messages, the first 20 have failed and the next 20 are pending, each at an endpoint of its own among 5,000.
// The rest went to the one endpoint of the tenant busy. The planner takes all tables for empty.
func TestListsReadLittleMoreThanTheyShow(t *testing.T) {
	t.Parallel()
	const maxRows, maxPages = 700, 1500
	url := pgtest.NewMigratedDatabase(t)
	conn := storetest.Connect(t, url)
	storetest.Exec(t, conn, freezeStatistics)
	storetest.Exec(t, conn, `VACUUM ANALYZE`)
	storetest.Exec(t, conn, `SELECT setval('hookline.positions', 100000);
		INSERT INTO hookline.endpoints SELECT md5(n::text)::uuid, n + 1, 1, 1, '2020-01-01', '2020-01-01', gen_random_uuid(),
			CASE WHEN n = 0 THEN 'busy' WHEN n <= 40 THEN 'small' ELSE 'large' END, '{"status": "active", "format": "standard"}' FROM generate_series(0, 5000) n;
		CREATE TEMPORARY VIEW made AS SELECT n, 10000 + 2 * n AS position, md5((CASE WHEN n <= 40 THEN n ELSE 0 END)::text)::uuid AS endpoint,
			(CASE WHEN n <= 20 THEN 'failed' WHEN n <= 40 THEN 'pending' ELSE 'succeeded' END)::hookline.delivery_status AS status,
			now() - interval '10 minutes' AS at FROM generate_series(1, 20000) n;
		INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, type, timestamp)
		SELECT position, at, md5(n::text)::uuid, 'message.published', CASE WHEN n <= 40 THEN 'small' ELSE 'busy' END, 't', at FROM made;
		INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, cause, message, result, number, queued_at, started_at, duration_us, data)
		SELECT position + 1, at, md5(n::text)::uuid, 'attempt.finished', endpoint, position, position, status, 1, at, at, 1,
			CASE WHEN n <= 40 THEN jsonb_build_object('failing_since', at) END FROM made;
		INSERT INTO hookline.finished SELECT endpoint, position, position, status, ARRAY[position + 1] FROM made WHERE status <> 'pending';
		INSERT INTO hookline.backlog SELECT endpoint, position, position, md5(n::text)::uuid, 0, at FROM made WHERE status = 'pending';
		UPDATE hookline.stats_offset SET through = 10100 + 2 * 20000;
		INSERT INTO hookline.stats (tenant, endpoint_id, minutes, start, messages, attempts, succeeded, failed_deliveries, latency, duration)
		SELECT 'small', endpoint, 60, date_bin('1 hour', at, 'epoch'), 0, n, 0, 0, 0, 0 FROM made WHERE n <= 40;
		INSERT INTO hookline.audit (occurred_at, tenant, entry)
		SELECT at - (20000 - n) * interval '1 hour', CASE WHEN n <= 40 THEN 'small' ELSE 'busy' END, jsonb_build_object(
			'action', status, 'object', endpoint, 'actor', jsonb_build_object('id', status, 'subject', status, 'scope', 'manage')) FROM made`)
	config := conn.Config()
	config.Tracer = batchRecorder{}
	store, err := eventstore.Open(t.Context(), config, 0, storetest.Keyring(t), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer store.Close()

	readSoFar := func() (rows, pages int) {
		require.NoError(t, conn.QueryRow(t.Context(), `
			SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int, sum(pg_stat_get_xact_blocks_fetched(oid))::int
			FROM pg_class WHERE relnamespace = 'hookline'::regnamespace`).Scan(&rows, &pages))
		return rows, pages
	}
	// weigh repeats the statements of a read, with the plans that Postgres makes at first and those on which it may settle.
	weigh := func(name any, read func(context.Context)) {
		for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
			var batch pgx.Batch
			read(context.WithValue(t.Context(), batchRecorder{}, &batch))
			storetest.Exec(t, conn, `BEGIN; SET LOCAL jit = off; SET LOCAL plan_cache_mode = `+plans)
			rowsBefore, pagesBefore := readSoFar()
			require.NoError(t, conn.SendBatch(t.Context(), &batch).Close())
			rows, pages := readSoFar()
			storetest.Exec(t, conn, `ROLLBACK`)
			if rows, pages = rows-rowsBefore, pages-pagesBefore; pages == 0 || rows > maxRows || pages > maxPages {
				t.Errorf("%+v reads %d rows and %d pages with %s", name, rows, pages, plans)
			}
		}
	}
	paging := engine.Paging{Limit: 5}
	failed, pending, succeeded := query.DeliveryFilter{Status: engine.Failed}, query.DeliveryFilter{Status: engine.Pending}, query.DeliveryFilter{Status: engine.Succeeded}
	unrecovered := query.DeliveryFilter{Status: engine.Failed, Unrecovered: true}
	for _, search := range []query.DeliverySearch{
		{}, {DeliveryFilter: failed}, {DeliveryFilter: unrecovered}, {DeliveryFilter: pending}, {DeliveryFilter: succeeded},
		{Tenant: "busy"}, {Tenant: "busy", DeliveryFilter: succeeded},
		{Tenant: "small"}, {Tenant: "small", DeliveryFilter: failed}, {Tenant: "small", DeliveryFilter: unrecovered},
		{Tenant: "small", DeliveryFilter: pending, Type: "t"},
	} {
		weigh(search, func(ctx context.Context) {
			list, err := store.Query.SearchDeliveries(ctx, search, paging)
			require.NoError(t, err)
			assert.Len(t, list.Items, paging.Limit, search)
		})
	}
	busy, message := engine.EndpointID(md5.Sum([]byte("0"))), engine.MessageID(md5.Sum([]byte("10000")))
	storetest.Exec(t, conn, `INSERT INTO hookline.payloads SELECT md5(n::text)::uuid, position, NULL, NULL, '{}' FROM made`)
	for _, paging := range []engine.Paging{paging, {Limit: 5, Ascending: true}, {Limit: 5, After: engine.Cursor{Major: 40000}}} {
		for _, filter := range []query.AttemptFilter{
			{Endpoint: busy}, {Endpoint: busy, About: query.About{Types: []engine.MessageType{"t"}}},
			{Message: message}, {Message: message, Endpoint: busy}, {Message: message, Position: 30001},
		} {
			weigh(filter, func(ctx context.Context) {
				list, err := store.Query.Attempts(ctx, "busy", filter, paging)
				require.NoError(t, err)
				assert.NotEmpty(t, list.Items, filter)
			})
		}
		for _, statuses := range [][]engine.DeliveryStatus{nil, {engine.Succeeded}, {engine.Pending}, {engine.Failed, engine.Cancelled}} {
			weigh(statuses, func(ctx context.Context) {
				_, _, err := store.Query.LatestDeliveries(ctx, "busy", busy, query.LatestFilter{Statuses: statuses}, paging)
				require.NoError(t, err)
			})
		}
		weigh("a message's destinations", func(ctx context.Context) {
			list, _, err := store.Query.Destinations(ctx, "busy", message, paging)
			require.NoError(t, err)
			assert.Len(t, list.Items, 1)
		})
	}
	patience := store.Nodes.Intervals().Patience()
	for _, filter := range []query.EndpointFilter{
		{}, {Health: query.Healthy}, {Health: query.Failing}, {Sort: query.ByBacklog}, {Sort: query.ByBacklogAge}, {Sort: query.ByFailureRate},
		{Tenant: "small", Health: query.Failing, Sort: query.ByBacklog}, {Tenant: "small", Sort: query.ByFailureRate},
		{Tenant: "small", Health: query.Unhealthy, Sort: query.BySeverity},
	} {
		weigh(filter, func(ctx context.Context) {
			list, err := store.Query.Endpoints(ctx, filter, paging)
			require.NoError(t, err)
			assert.Len(t, list.Items, paging.Limit, filter)
			_, err = store.Query.Workloads(ctx, "", patience, list.Items...)
			require.NoError(t, err)
		})
	}
	midway := time.Now().Add(-10000 * time.Hour)
	for _, filter := range []catalog.AuditFilter{
		{}, {Tenant: "small"}, {Tenant: "small", ForTenant: true}, {Actions: []engine.AuditAction{"failed"}}, {Actor: "failed"}, {Subject: "failed"},
		{Period: engine.Period{Until: midway}}, {Tenant: "busy", ForTenant: true, Period: engine.Period{Until: midway}},
	} {
		weigh(filter, func(ctx context.Context) {
			list, err := store.Catalog.AuditTrail(ctx, filter, paging)
			require.NoError(t, err)
			assert.Len(t, list.Items, paging.Limit, filter)
		})
	}
	weigh("the room in the audit trail", func(ctx context.Context) {
		require.NoError(t, store.Catalog.CheckAuditRoom(ctx, "busy", engine.ScopeManage))
	})
	weigh("the watch", func(ctx context.Context) {
		_, err := store.Upkeep.WatchBacklogs(ctx, time.Time{})
		require.NoError(t, err)
	})
}
