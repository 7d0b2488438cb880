package outbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const orders = `CREATE TABLE orders (id int PRIMARY KEY, shop text, note text);`

func TestARowThatMovesIsDeletedForOneTenantAndInsertedForTheOther(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(orders + `INSERT INTO orders VALUES (1, 'a', 'of a')`)
		watch := Watch{Table: "orders", TenantColumn: "shop", Columns: "note"}
		require.NoError(t, f.watch(watch))
		f.run(`UPDATE orders SET shop = 'b', note = 'of b'; UPDATE orders SET note = 'later'; UPDATE orders SET shop = NULL; UPDATE orders SET shop = 'a'`)
		require.Equal(t, []string{
			`a orders.delete null {"note":"of a"}`, `a orders.insert {"note":"later"} null`,
			`b orders.insert {"note":"of b"} null`, `b orders.update {"note":"later"} {"note":"of b"}`, `b orders.delete null {"note":"later"}`,
		}, f.changes())
		require.Empty(t, f.reasons())

		// Each half is judged as the operation that it is, without the other tenant's values.
		watch.Operations, watch.When = []string{"insert", "delete"}, "TG_OP = 'INSERT' AND OLD IS NULL AND NEW.note <> 'hidden'"
		require.NoError(t, f.watch(watch))
		f.run(`UPDATE orders SET note = 'stays'; UPDATE orders SET shop = 'b'; UPDATE orders SET shop = 'c', note = 'hidden'`)
		require.Equal(t, []string{`b orders.insert {"note":"stays"} null`}, f.changes())
		watch.Operations, watch.When = []string{"update", "delete"}, ""
		require.NoError(t, f.watch(watch))
		f.run(`UPDATE orders SET shop = 'd', note = 'of d'`)
		require.Equal(t, []string{`c orders.delete null {"note":"hidden"}`}, f.changes())
	})
}

func TestTenantsThatAColumnTakesForEqualAreStillApart(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE EXTENSION citext; CREATE TABLE orders (id int PRIMARY KEY, shop citext); INSERT INTO orders VALUES (1, 'a')`)
		f.run(`REVOKE CREATE ON SCHEMA public FROM PUBLIC`) // as it is from PostgreSQL 15 on
		require.NoError(t, f.watch(Watch{Table: "orders", TenantColumn: "shop", Columns: "id", When: "coalesce(NEW.shop, OLD.shop) = 'A'"}))
		f.run(`UPDATE orders SET shop = 'A'`)
		require.Equal(t, []string{`A orders.insert {"id":1} null`, `a orders.delete null {"id":1}`}, f.changes())
	})
}

func TestARenamedTableKeepsItsTenant(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(orders)
		require.NoError(t, f.watch(Watch{Table: "orders", Tenant: "a", Columns: "id"}))
		f.run(`ALTER TABLE orders RENAME TO before;` + orders)
		for range 2 {
			require.NoError(t, f.watch(Watch{Table: "orders", Tenant: "b", Columns: "id,note"}))
		}
		f.run(`INSERT INTO before VALUES (1); INSERT INTO orders VALUES (2)`)
		require.Equal(t, []string{`a orders.insert {"id":1} null`, `b orders.insert {"id":2,"note":null} null`}, f.changes())
		require.Equal(t, "2", f.text(`SELECT count(*) FROM pg_proc WHERE proname LIKE 'watch%' AND prorettype = 'trigger'::regtype`))
		require.Empty(t, f.outdated())
	})
}

func TestInheritingChildrenAreWatchedWithTheirParent(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(orders + `CREATE TABLE child (extra int) INHERITS (orders); CREATE TABLE grandchild () INHERITS (child);
			CREATE TABLE own () INHERITS (orders)`)
		watch := Watch{Table: "orders", Tenant: "a", Columns: "id", Operations: []string{"insert", "delete"}}
		require.NoError(t, f.watch(watch))
		require.NoError(t, f.watch(Watch{Table: "own", Tenant: "b", Columns: "id"}))
		require.Empty(t, f.outdated())

		f.run(`CREATE TABLE late () INHERITS (child)`)
		require.Equal(t, []string{"hookline outbox watch public.orders --tenant a --columns id --on insert,delete"}, f.outdated())
		require.NoError(t, f.watch(watch))
		require.Empty(t, f.outdated())
		f.run(`INSERT INTO grandchild VALUES (1); INSERT INTO late VALUES (2); INSERT INTO own VALUES (3); DELETE FROM orders WHERE id = 1`)
		require.Equal(t, []string{
			`a orders.insert {"id":1} null`, `a orders.insert {"id":2} null`, `a orders.delete null {"id":1}`, `b own.insert {"id":3} null`,
		}, f.changes())

		f.run(`ALTER TABLE late NO INHERIT child`)
		watch.Tenant = "c"
		require.NoError(t, f.watch(watch))
		f.run(`INSERT INTO late VALUES (4); INSERT INTO child VALUES (5)`)
		require.Equal(t, []string{`a orders.insert {"id":4} null`, `c orders.insert {"id":5} null`}, f.changes())
	})
}
