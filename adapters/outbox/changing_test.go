package outbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOpenSessionPublishesAfterAColumnChangesItsType(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE TABLE orders (id int PRIMARY KEY, shop varchar(9), total int, doc json, weight int)`)
		require.NoError(t, f.watch(Watch{Table: "orders", TenantColumn: "shop", Columns: "total,doc.a", When: "NEW.weight > 0", Changed: true}))
		f.run(`INSERT INTO orders VALUES (1, 'a', 0, '{"a":1}', 1); UPDATE orders SET total = 1`)
		require.Len(t, f.changes(), 2)
		migration := connect(t, f.config)
		for _, change := range []string{"total TYPE bigint", "id TYPE bigint", "shop TYPE text", "doc TYPE jsonb", "weight TYPE numeric"} {
			migration.run(`ALTER TABLE orders ALTER ` + change)
			f.run(`UPDATE orders SET total = total + 1`)
			require.Len(t, f.changes(), 1, change)
		}
		f.run(`BEGIN; ALTER TABLE orders ALTER total TYPE text; UPDATE orders SET total = 'much'; COMMIT`)
		require.Equal(t, []string{`a orders.update {"total":"much","doc":{"a":1}} {"total":"6","doc":{"a":1}}`}, f.changes())
		require.Empty(t, f.reasons())
	})
}

func TestAComparisonThatWouldFailOnAWriteFailsWhenApplied(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE TABLE orders (id int PRIMARY KEY, doc json, docs json[], tags text[]); CREATE TABLE plain (id int PRIMARY KEY, doc jsonb)`)
		for _, when := range []string{"OLD IS DISTINCT FROM NEW", "TG_OP = 'INSERT' OR old.* <> new.*", "NEW.docs = OLD.docs"} {
			require.ErrorContains(t, f.watch(Watch{Table: "orders", Columns: "id", When: when}), "use --changed", when)
		}
		for _, when := range []string{"NEW.tags <> OLD.tags", "cardinality(NEW.docs || OLD.docs) > 0", "OLD *<> NEW", "OLD::text IS DISTINCT FROM NEW::text"} {
			require.NoError(t, f.watch(Watch{Table: "orders", Columns: "id", When: when}), when)
		}
		require.NoError(t, f.watch(Watch{Table: "plain", Columns: "id", When: "OLD IS DISTINCT FROM NEW"}))
		f.run(`INSERT INTO orders VALUES (1, '1'); UPDATE orders SET doc = '1'; UPDATE orders SET doc = '2'; INSERT INTO plain VALUES (1); UPDATE plain SET id = 1`)
		require.Len(t, f.changes(), 3)
		require.Empty(t, f.reasons())
	})
}

func TestChangedLeavesOutUpdatesThatShowNothingNew(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		f.run(`CREATE TABLE orders (id int PRIMARY KEY, shop text, doc json, meta jsonb, seen int)`)
		require.NoError(f.t, f.watch(Watch{Table: "orders", TenantColumn: "shop", Columns: "doc,meta.a", Changed: true, NoOldRecord: true}))
		f.run(`INSERT INTO orders VALUES (1, 'a'); UPDATE orders SET seen = 1; UPDATE orders SET doc = '[1]'; UPDATE orders SET doc = '[1]', meta = '{"b":1}';
			UPDATE orders SET meta = '{"a":2}'; UPDATE orders SET shop = 'b'`)
		require.Equal(f.t, []string{
			`a orders.insert {"doc":null,"meta":{"a":null}} null`, `a orders.update {"doc":[1],"meta":{"a":null}} null`,
			`a orders.update {"doc":[1],"meta":{"a":2}} null`, `a orders.delete null null`, `b orders.insert {"doc":[1],"meta":{"a":2}} null`,
		}, f.changes())
	})
}

func TestTablesAreToldApartOrRefused(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE SCHEMA eu; CREATE SCHEMA us`)
		for _, table := range []string{"eu.orders", "us.orders", "orders", "заказы", "注文", "größe", "grüße"} {
			f.run(`CREATE TABLE ` + table + ` (id int PRIMARY KEY)`)
		}
		watch := func(w Watch) error {
			w.Columns = "id"
			return f.watch(w)
		}
		require.ErrorContains(t, watch(Watch{Table: "заказы"}), "--type")
		require.ErrorContains(t, watch(Watch{Table: "注文"}), "--type")
		require.NoError(t, watch(Watch{Table: "注文", Type: "jp.orders"}))
		require.NoError(t, watch(Watch{Table: "größe"}))
		require.ErrorContains(t, watch(Watch{Table: "grüße"}), "the same types as")

		require.NoError(t, watch(Watch{Table: "eu.orders"}))
		require.ErrorContains(t, watch(Watch{Table: "us.orders"}), "us.orders would publish the same types as eu.orders")
		require.ErrorContains(t, watch(Watch{Table: "us.orders", TenantColumn: "id"}), "the same types as")
		require.NoError(t, watch(Watch{Table: "orders", Tenant: "other"}), "its tenant tells it apart")
		require.NoError(t, watch(Watch{Table: "us.orders", Type: "orders"}), "shared on purpose")
		require.NoError(t, watch(Watch{Table: "us.orders", Type: "us.orders"}))
		f.run(`INSERT INTO 注文 VALUES (1); INSERT INTO eu.orders VALUES (2); INSERT INTO us.orders VALUES (3)`)
		require.Equal(t, []string{`acme jp.orders.insert {"id":1} null`, `acme orders.insert {"id":2} null`, `acme us.orders.insert {"id":3} null`}, f.changes())

		f.run(`ALTER TABLE eu.orders RENAME TO former; CREATE TABLE eu.orders (id int PRIMARY KEY)`)
		require.NoError(t, watch(Watch{Table: "eu.orders"}), "it takes the other's place")
	})
}

func TestRenewingKeepsTheTypesThatATriggerMakes(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_for_a") + `CREATE SCHEMA us; CREATE TABLE us.orders (id int PRIMARY KEY); CREATE TABLE 注文 (id int PRIMARY KEY)`)
		owner.install()
		require.ErrorContains(t, owner.watch(Watch{Table: "us.orders", Tenant: "a", Columns: "id"}), "the same types as public.orders")
		require.NoError(t, owner.watch(Watch{Table: "us.orders", Tenant: "a", Columns: "id", Type: "orders"}))
		require.NoError(t, owner.watch(Watch{Table: "注文", Tenant: "a", Columns: "id", Type: "__"}))
		for _, table := range []string{"public.orders", "us.orders", "注文"} {
			require.NoError(t, owner.watch(Watch{Table: table, Tenant: "a", Columns: "id"}))
			owner.run(`INSERT INTO ` + table + ` VALUES (1)`)
		}
		require.Equal(t, []string{`a orders.insert {"id":1} null`, `a orders.insert {"id":1} null`, `a __.insert {"id":1} null`}, f.changes())
	})
}

func TestARowThatMovesBetweenPartitionsIsDeletedAndInserted(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		f.run(`CREATE TABLE orders (id int PRIMARY KEY) PARTITION BY RANGE (id);
			CREATE TABLE low PARTITION OF orders FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (1)`)
		require.NoError(f.t, f.watch(Watch{Table: "orders", Columns: "id"}))
		f.run(`UPDATE orders SET id = 2; UPDATE orders SET id = 20`)
		require.Equal(f.t, []string{`acme orders.update {"id":2} {"id":1}`, `acme orders.delete null {"id":2}`, `acme orders.insert {"id":20} null`}, f.changes())
	})
}
