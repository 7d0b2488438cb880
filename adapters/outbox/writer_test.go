package outbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLastvalStaysTheWritersOwn(t *testing.T) {
	onEachServer(t, func(admin *fixture) {
		t := admin.t
		ownerName, writerName := admin.newRole("owner"), admin.newRole("writer")
		admin.run(`GRANT CREATE ON DATABASE ` + admin.config.Database + ` TO ` + ownerName + `; GRANT CREATE ON SCHEMA public TO PUBLIC`)
		owner, writer := admin.as(ownerName), admin.as(writerName)
		owner.install(writerName)
		owner.run(`CREATE TABLE orders (id bigserial PRIMARY KEY); ALTER SEQUENCE orders_id_seq RESTART 700;
			GRANT ALL ON orders, orders_id_seq TO ` + writerName)
		require.NoError(t, owner.watch(Watch{Table: "orders", Columns: "id"}))
		const publish = `SELECT hookline_outbox.publish('acme', 'a', '1');`

		writer.run(publish)
		require.Equal(t, "0", writer.text("lastval()"), "it has drawn no number")
		writer.run(`INSERT INTO orders VALUES (DEFAULT), (DEFAULT)`)
		owner.run(`INSERT INTO orders DEFAULT VALUES`)
		require.Equal(t, []string{"701", "702"}, []string{writer.text("lastval()"), owner.text("lastval()")})
		writer.run(publish + `DELETE FROM orders`)
		require.Equal(t, []string{"701", "701"}, []string{writer.text("lastval()"), writer.text("currval('orders_id_seq')")})

		// Where the outbox's owner may not read the number, the writer is not given a wrong one.
		writer.run(`CREATE SEQUENCE private START 9223372036854775806; SELECT nextval('private');` + publish + publish)
		require.ErrorContains(t, writer.try("SELECT lastval()"), "permission denied")
		writer.run(`GRANT USAGE ON private TO ` + ownerName + `; SELECT nextval('private');` + publish + publish)
		require.Equal(t, "9223372036854775807", writer.text("lastval()"))
	})
}

func TestEveryWriterGivesTheSameBytes(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		const settings = `SET DateStyle = 'German'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = -5; SET bytea_output = 'escape';
			SET TimeZone = 'Asia/Tokyo'; SET quote_all_identifiers = on; SET search_path = public; SET transform_null_equals = on;
			SET standard_conforming_strings = off; SET array_nulls = off;`
		const insert = `INSERT INTO things VALUES (decode('61', 'hex'), tstzrange('2030-01-02 03:04Z', NULL), '1 day 2 hours', 0.1::float8 + 0.2, 1234.5, 'things');`
		f.run(`CREATE TABLE things (id bytea PRIMARY KEY, during tstzrange, took interval, ratio float8, price money, kind regclass)`)
		writer := connect(t, f.config)
		writer.run(settings)
		const asSet = `concat_ws(' ', current_setting('DateStyle'), current_setting('search_path'), current_setting('bytea_output'))`
		require.NoError(t, writer.watch(Watch{
			Table: "things", Columns: "id,during,took,ratio,price,kind", Operations: []string{"insert"},
			When: `length('\n') = 2 AND (OLD.id = NULL) IS NULL AND ('{NULL}'::text[])[1] IS NULL`,
		}))
		f.run(insert + `DELETE FROM things`)
		writer.run(`BEGIN;` + insert)
		require.Equal(t, `German, DMY "public" escape`, writer.text(asSet))
		writer.run(`COMMIT`)
		const want = `{"table":"things","operation":"insert","record":{"id":"\\x61","during":"[\"2030-01-02 03:04:00+00\",)",` +
			`"took":"1 day 02:00:00","ratio":0.30000000000000004,"price":"$1,234.50","kind":"public.things"},"old_record":null}`
		require.Equal(t, []string{want, want}, f.drain())
		require.Equal(t, []string{`\x61`, `\x61`}, []string{f.stored[0].OrderingKey, f.stored[1].OrderingKey})
	})
}

func TestAConditionComparesCitextWithoutCase(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`CREATE SCHEMA "My Types"; CREATE EXTENSION citext SCHEMA "My Types"; CREATE DOMAIN address AS "My Types".citext;
			CREATE TABLE users (id int PRIMARY KEY, email address)`)
		watch := Watch{
			Table: "users", Columns: "email", NoOldRecord: true,
			When: "NEW.email IN ('ANN@x', 'BEA@x') AND NEW.email IS DISTINCT FROM OLD.email",
		}
		require.NoError(t, f.watch(watch))
		f.run(`INSERT INTO users VALUES (1, 'ann@x'), (2, 'cy@x'); UPDATE users SET email = upper(email); UPDATE users SET email = 'bea@x' WHERE id = 2`)
		require.Equal(t, []string{`acme users.insert {"email":"ann@x"} null`, `acme users.update {"email":"bea@x"} null`}, f.changes())

		// Whoever may create an operator in that schema could run it with the trigger's rights.
		stranger := f.newRole("stranger")
		f.run(`GRANT CREATE ON SCHEMA "My Types" TO ` + stranger)
		require.ErrorContains(t, f.watch(watch), `role `+stranger+` may create objects in schema "My Types"`)
		watch.When = `NEW.email OPERATOR("My Types".=) 'DI@x' AND NEW.id > 0`
		require.NoError(t, f.watch(watch))
		f.run(`INSERT INTO users VALUES (3, 'di@x')`)
		require.Len(t, f.changes(), 1)
	})
}

func TestVirtualColumnsHaveTheirValues(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		kind := f.text(`CASE WHEN current_setting('server_version_num')::int >= 180000 THEN 'VIRTUAL' ELSE 'STORED' END`)
		f.run(`CREATE TABLE orders (gone int, id int PRIMARY KEY, doc jsonb, net numeric,
			shop text GENERATED ALWAYS AS (doc ->> 'shop') ` + kind + `, "Gross" numeric(8, 2) GENERATED ALWAYS AS (net * 1.111) ` + kind + `,
			large boolean GENERATED ALWAYS AS (net > 5) ` + kind + `); ALTER TABLE orders DROP gone`)
		require.NoError(t, f.watch(Watch{Table: "orders", TenantColumn: "shop", Columns: "Gross", When: "coalesce(NEW.LARGE, OLD.large)"}))
		f.run(`INSERT INTO orders VALUES (1, '{"shop": "a"}', 10), (2, '{"shop": "a"}', 1); UPDATE orders SET net = 20 WHERE id = 1;
			UPDATE orders SET doc = '{"shop": "b"}'`)
		require.Equal(t, []string{
			`a orders.insert {"Gross":11.11} null`, `a orders.update {"Gross":22.22} {"Gross":11.11}`,
			`a orders.delete null {"Gross":22.22}`, `b orders.insert {"Gross":22.22} null`,
		}, f.changes())

		f.run(`CREATE FUNCTION wanted(o orders) RETURNS boolean RETURN o.large`)
		require.NoError(t, f.watch(Watch{Table: "orders", Columns: "id", When: "public.wanted(OLD)"}))
		f.run(`DELETE FROM orders`)
		require.Equal(t, []string{`acme orders.delete null {"id":1}`}, f.changes())
	})
}
