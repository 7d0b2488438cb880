package outbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// underRelease returns the owner's session, and an installation whose role has only the first release's grants.
func underRelease(t *testing.T, test func(owner, f *fixture)) {
	t.Helper()
	onEachServer(t, func(owner *fixture) {
		test(owner, owner.as(owner.installReleased()))
	})
}

func TestOfAnOldTriggersRowsOnlyThoseThatMayLeakAreParked(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_by_listed_shop") + `INSERT INTO orders VALUES (1, 'a', 'x');
			UPDATE orders SET note = 'of a'; UPDATE orders SET shop = 'b', note = 'of b'; DELETE FROM orders`)
		require.Equal(t, []string{
			`a orders.insert {"id":1,"shop":"a","note":"x"} null`, `a orders.update {"id":1,"shop":"a","note":"of a"} {"id":1,"shop":"a","note":"x"}`,
			`b orders.delete null {"id":1,"shop":"b","note":"of b"}`,
		}, f.changes())
		require.Len(t, f.reasons(), 1)

		owner.run(owner.released("orders_by_unlisted_shop") + `INSERT INTO orders VALUES (2, 'a', 'x');
			UPDATE orders SET note = 'x'; UPDATE orders SET note = 'may be of another';
			SELECT hookline_outbox.publish('a', 'orders.update', '{"record":1,"old_record":2}')`)
		require.Equal(t, []string{
			`a orders.insert {"id":2,"note":"x"} null`, `a orders.update {"id":2,"note":"x"} {"id":2,"note":"x"}`, `a orders.update 1 2`,
		}, f.changes())
		require.Regexp(t, `^(an outdated trigger wrote it, so old_record may be another tenant's.*\n){2}$`, strings.Join(f.reasons(), "\n")+"\n")

		owner.run(owner.released("orders_for_a") + `UPDATE orders SET note = 'y'`)
		require.Len(t, f.changes(), 1, "a fixed tenant cannot change")
	})
}

func TestRenewingOverWaitingRowsLosesAndLeaksNone(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_by_unlisted_shop") + `INSERT INTO orders VALUES (1, 'a', 'of a'); UPDATE orders SET shop = 'b', note = 'of b'`)
		require.Equal(t, []string{"hookline outbox sql", "hookline outbox watch public.orders --tenant-column shop --columns id,note"}, f.outdated())
		watch := Watch{Table: "orders", TenantColumn: "shop", Columns: "id,note"}
		require.ErrorContains(t, owner.watch(watch), `apply the output of "hookline outbox sql" first`)

		open := connect(t, owner.config)
		open.run(`BEGIN; SELECT hookline_outbox.publish('c', 'open', '{"record":0}')`)
		owner.install() // does not wait for that transaction
		open.run(`COMMIT`)
		require.NoError(t, owner.watch(watch))
		require.Empty(t, f.outdated())
		owner.run(`UPDATE orders SET note = 'later'`)
		require.Equal(t, []string{
			`a orders.insert {"id":1,"note":"of a"} null`, `b orders.update {"id":1,"note":"later"} {"id":1,"note":"of b"}`, `c open 0`,
		}, f.changes())

		changed, err := f.outbox.ChangeParked(t.Context(), engine.ParkedChange{Action: engine.RetryParked}, nil)
		require.NoError(t, err)
		require.Equal(t, engine.ParkedResult{Doubtful: 1}, changed)
		owner.run(`UPDATE hookline_outbox.messages SET parked_reason = NULL`)
		require.Empty(t, f.changes())
		changed, err = f.outbox.ChangeParked(t.Context(), engine.ParkedChange{Action: engine.RetryParkedAsIs, Numbers: []int64{2}}, nil)
		require.NoError(t, err)
		require.Equal(t, engine.ParkedResult{Done: 1}, changed)
		require.Equal(t, []string{`b orders.update {"id":1,"note":"of b"} {"id":1,"note":"of a"}`}, f.changes())
	})
}

func TestAnOldFunctionThatServesTwoTablesSendsNothing(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_for_a") + `ALTER TABLE orders RENAME TO before; INSERT INTO before VALUES (1)`)
		require.Equal(t, []string{`a orders.insert {"id":1,"note":null} null`}, f.changes(), "a rename by itself is safe")

		owner.run(orders + owner.released("orders_for_b") + `INSERT INTO before VALUES (2)`)
		require.Empty(t, f.changes())
		const forBefore = "hookline outbox watch public.before <the flags that it was first watched with>"
		require.Equal(t, []string{"hookline outbox sql", forBefore, "hookline outbox watch public.orders --tenant b --columns id,note"}, f.outdated())

		owner.install()
		require.NoError(t, owner.watch(Watch{Table: "orders", Tenant: "b", Columns: "id"}))
		require.Equal(t, []string{forBefore}, f.outdated())
		owner.run(`INSERT INTO before VALUES (3)`)
		require.NoError(t, owner.watch(Watch{Table: "before", Tenant: "a", Columns: "id"}))
		owner.run(`INSERT INTO before VALUES (4); INSERT INTO orders VALUES (5)`)
		require.Equal(t, []string{`a before.insert {"id":4} null`, `b orders.insert {"id":5} null`}, f.changes())
		require.Regexp(t, `^(.*one of two tables.*\n){2}$`, strings.Join(f.reasons(), "\n")+"\n")
	})
}

func TestAnOldFunctionStaysInDoubtWhenTheTableThatOverwroteItIsGone(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(orders + owner.released("orders_for_a") + `ALTER TABLE orders RENAME TO before`)
		owner.install()
		owner.run(`INSERT INTO before VALUES (1)`)
		require.Len(t, f.changes(), 1)

		owner.run(orders + owner.released("orders_for_b") + `DROP TABLE orders; INSERT INTO before VALUES (2)`)
		require.Empty(t, f.changes())
		owner.run(`INSERT INTO before VALUES (3)`)
		require.NoError(t, owner.watch(Watch{Table: "before", Tenant: "a", Columns: "id"}))
		require.Empty(t, f.changes())
		require.Len(t, f.reasons(), 2)
	})
}

func TestAnOldTriggerOnPartitionsIsOneTrigger(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(`CREATE TABLE orders (id int PRIMARY KEY, note text) PARTITION BY HASH (id);
			CREATE TABLE part PARTITION OF orders FOR VALUES WITH (MODULUS 1, REMAINDER 0);` + owner.released("orders_for_a") + `INSERT INTO orders VALUES (1)`)
		require.Len(t, f.outdated(), 2)
		owner.install()
		require.NoError(t, owner.watch(Watch{Table: "orders", Tenant: "a", Columns: "id,note"}))
		owner.run(`INSERT INTO orders VALUES (2)`)
		require.Len(t, f.changes(), 2)
		require.Empty(t, f.outdated())
	})
}

func TestTheCommandThatRenewsAScriptHasItsFlags(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		owner.run(`CREATE SCHEMA "My Shop"; CREATE TABLE "My Shop"."Order's ""Items""" ("Id" int PRIMARY KEY, "The ""Shop""" text, "a.b,c" text, doc json)`)
		owner.run(strings.ReplaceAll(owner.released("odd_names"), "\n", "\r\n  ")) // as a checkout and a migration's indentation leave it
		require.Equal(t, `hookline outbox watch 'My Shop."Order'\''s ""Items"""' --name odd --tenant-column '"The ""Shop"""' `+
			`--columns 'Id,"a.b,c",doc.x.it'\''s\,doc.y' --on insert,update `+
			`--when 'NEW."Id" > 0 AND TG_OP <> '\''$hookline$'\'' -- it'\''s so' --no-old-record`, f.outdated()[1])
	})
}

func TestAnEarlierPublisherGetsChannelsAndUnfitOnesAreParked(t *testing.T) {
	underRelease(t, func(owner, f *fixture) {
		t := f.t
		role := owner.newRole("publisher")
		owner.run(`GRANT USAGE ON SCHEMA hookline_outbox TO ` + role + `;
			GRANT EXECUTE ON FUNCTION hookline_outbox.publish(text, text, text, text, text, text) TO ` + role)
		publisher := owner.as(role)
		publisher.run(`SELECT hookline_outbox.publish('a', 'before', '0')`)
		require.Equal(t, []string{"0"}, f.drain())

		owner.install()
		publisher.run(`SELECT hookline_outbox.publish('a', 'a', '1', 'a key'), hookline_outbox.publish('a', 'a', '2', channels => ARRAY['y', 'x']),
			hookline_outbox.publish('a', 'a', '3', channels => '{}'), hookline_outbox.publish('a', 'a', '4', channels => NULL)`)
		for _, unfit := range []string{`{"x,y"}`, `{NULL}`, `{{x}}`} {
			publisher.run(`SELECT hookline_outbox.publish('a', 'a', '5', channels => '` + unfit + `')`)
		}
		require.Equal(t, []string{"0", "1", "2", "3", "4"}, f.drain())
		require.Equal(t, "a key", f.stored[1].IdempotencyKey)
		require.Equal(t, engine.Channels{"x", "y"}, f.stored[2].Channels)
		require.Regexp(t, `^(channels: .*\n){3}$`, strings.Join(f.reasons(), "\n")+"\n")
	})
}
