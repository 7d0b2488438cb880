package intake

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAnUnlistedColumnAppearsNowhere(t *testing.T) {
	const marker = "UNLISTED-MARKER"
	app := newApplication(t)
	app.run(`CREATE TABLE users (email text PRIMARY KEY, shop text, name text, card text, metadata jsonb)`)
	app.apply("watch", "users", "--tenant-column", "shop", "--columns", "name, metadata.plan.tier,metadata.tags.0")
	// This condition's error quotes the card.
	app.apply("watch", "users", "--name", "raising", "--on", "insert", "--tenant", "acme", "--columns", "name", "--when", "NEW.card::int > 0")
	app.run(`INSERT INTO users VALUES ('` + marker + `', 'acme', 'Ann', '` + marker + `',
			'{"plan": {"tier": 1, "coupon": "` + marker + `"}, "tags": ["a", "` + marker + `"]}');
		UPDATE users SET name = 'Bea', metadata = NULL; DELETE FROM users`)
	outbox := app.everything("hookline_outbox")

	server := blackbox.Start(t, app.env(), Env{"HOOKLINE_LOG_LEVEL": "debug"})
	app.waitDrained()
	tenant := server.TenantNamed(t, "acme")
	const ann, bea = `{"name":"Ann","metadata":{"plan":{"tier":1},"tags":{"0":"a"}}}`, `{"name":"Bea","metadata":{"plan":{"tier":null},"tags":{"0":null}}}`
	require.Equal(t, []string{
		`{"table":"users","operation":"insert","record":` + ann + `,"old_record":null}`,
		`{"table":"users","operation":"update","record":` + bea + `,"old_record":` + ann + `}`,
		`{"table":"users","operation":"delete","record":null,"old_record":` + bea + `}`,
	}, field(tenant, "data"))
	require.Equal(t, []string{"users.insert", "users.update", "users.delete"}, field(tenant, "type"))
	keys := field(tenant, "ordering_key")
	require.Len(t, keys[0], 64, "an unlisted primary key is hashed")
	require.Equal(t, []string{keys[0], keys[0], keys[0]}, keys)

	doctor := server.Command("doctor").Run(t).Output()
	require.Contains(t, doctor, "condition raised SQLSTATE 22P02")
	stored := connect(t, server.Env["HOOKLINE_DATABASE_URL"]).everything("hookline")
	require.Contains(t, stored, "users.insert")
	requireAbsent(t, marker, outbox, stored, doctor, server.Output())
}

func TestEachRoleCanDoOnlyWhatItWasGranted(t *testing.T) {
	t.Parallel()
	admin := connect(t, pgtest.NewDatabase(t))
	ownerName, owner := admin.newRole()
	writerName, writer := admin.newRole()
	publisherName, publisher := admin.newRole()
	drainerName, drainer := admin.newRole()
	admin.run(`GRANT CREATE ON DATABASE ` + admin.Config().Database + ` TO "` + ownerName + `"; GRANT CREATE ON SCHEMA public TO PUBLIC`)
	owner.run(`CREATE TABLE orders (id int PRIMARY KEY); GRANT INSERT ON orders TO "` + writerName + `"`)
	for range 2 {
		owner.apply("sql", "--grant", publisherName, "--drainer", drainerName)
		owner.apply("watch", "orders", "--tenant", "acme", "--columns", "id")
	}
	require.Zero(t, admin.count(`pg_proc WHERE pronamespace = 'hookline_outbox'::regnamespace
		AND ('search_path=pg_catalog, pg_temp' = ANY (proconfig) IS NOT TRUE OR has_function_privilege('public', oid, 'EXECUTE'))`))

	const publish = `SELECT hookline_outbox.publish('acme', 'direct', '1')`
	// The writer's own function of a built-in's name must not run with the owner's rights.
	writer.run(`CREATE FUNCTION public.lower(text) RETURNS text LANGUAGE sql AS $$ SELECT 'shadowed' $$; SET search_path = public, pg_catalog`)
	writer.run(`INSERT INTO orders VALUES (1)`)
	publisher.run(publish)
	for _, err := range []error{writer.try(publish), drainer.try(publish), publisher.try(`TABLE hookline_outbox.messages`), drainer.try(`TABLE orders`)} {
		require.ErrorContains(t, err, "permission denied")
	}
	require.Contains(t, blackbox.Command{Args: []string{"outbox", "retry", "--all"}, Env: publisher.env()}.Run(t).Stderr(), "--drainer ROLE")

	publisher.run(`SELECT hookline_outbox.publish('acme', 'un fit', '1')`)
	server := blackbox.Start(t, drainer.env())
	admin.waitDrained()
	require.Equal(t, []string{"orders.insert", "direct"}, field(server.TenantNamed(t, "acme"), "type"))
	require.Equal(t, "Discarded 1 parked row.\n", server.Command("outbox", "discard", "--all").Run(t).Output())
}

func TestAConditionPicksATransition(t *testing.T) {
	app := newApplication(t)
	app.run(`CREATE TABLE profiles (id int PRIMARY KEY, step int, metadata jsonb)`)
	app.apply("watch", "profiles", "--tenant", "acme", "--columns", "step", "--on", "insert,update", "--no-old-record",
		"--when", "NEW.metadata->'verified' = 'true' AND OLD.metadata->'verified' IS DISTINCT FROM 'true' -- 100%")
	app.run(`INSERT INTO profiles VALUES (1, 0, '{"verified": true}')`)
	for step, metadata := range []string{`{"verified":true}`, `{"verified":"true"}`, `{"verified":true}`, `[]`, `{"verified":true}`, `{"verified":false}`} {
		app.run(`UPDATE profiles SET step = ` + strconv.Itoa(step+1) + `, metadata = '` + metadata + `'`)
	}
	app.run(`DELETE FROM profiles`)
	tenant := blackbox.Start(t, app.env()).TenantNamed(t, "acme")
	app.waitDrained()
	require.Equal(t, []string{"0", "3", "5"}, field(tenant, "data.record.step"))
	require.Equal(t, []string{"", "", ""}, field(tenant, "data.old_record"))
}

func TestChangesToOneRowArriveInOrder(t *testing.T) {
	const writers, updates, rows = 4, 75, 3
	app := newApplication(t)
	app.run(`CREATE TABLE counters (id int PRIMARY KEY, n int); INSERT INTO counters SELECT generate_series(0, 2), 0`)
	app.apply("watch", "counters", "--tenant", "acme", "--columns", "id,n")
	server := blackbox.Start(t, app.env())
	server.Peer()
	tenant, receiver := server.TenantNamed(t, "acme"), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver, J{"ordering": "key"})
	var writing sync.WaitGroup
	for range writers {
		writer := connect(t, app.url)
		writing.Go(func() {
			for i := range updates {
				assert.NoError(t, writer.try(`UPDATE counters SET n = n + 1 WHERE id = `+strconv.Itoa(i%rows)))
			}
		})
	}
	writing.Wait()
	last := map[int64]int64{}
	for _, request := range receiver.WaitRequests(writers * updates) {
		id := request.Get("data.record.id").Int()
		last[id]++
		require.Equal(t, last[id], request.Get("data.record.n").Int())
	}
	require.Equal(t, field(tenant, "data.record.id"), field(tenant, "ordering_key"))
}

func TestADeletedTenantsRowsAreParkedAndDoNotBringItBack(t *testing.T) {
	app := newApplication(t)
	app.run(`CREATE TABLE orders (id int PRIMARY KEY, shop text); INSERT INTO orders SELECT generate_series(1, 600), 'former'`)
	app.apply("watch", "orders", "--tenant-column", "shop", "--columns", "id")
	server := blackbox.Start(t, app.env())
	former := server.TenantNamed(t, "former")
	former.Publish("a", "1")
	former.Delete("").Expect(http.StatusNoContent)

	app.run(`DELETE FROM orders; INSERT INTO orders VALUES (1, 'other')`)
	app.waitDrained()
	require.Equal(t, []string{"orders.insert"}, field(server.TenantNamed(t, "other"), "type"))
	require.Empty(t, field(former, "type"))
	require.Regexp(t, `problem +outbox +600 rows are parked\s+- row 1, tenant "former".*deleted`, server.Command("doctor").Run(t).Stdout())

	former.Endpoint(blackbox.NewReceiver(t))
	require.Equal(t, "Queued 1 parked row.\n", server.Command("outbox", "retry", "1").Run(t).Output())
	app.waitDrained()
	require.Equal(t, []string{"orders.delete"}, field(former, "type"))
	require.Equal(t, "Discarded 599 parked rows.\n", server.Command("outbox", "discard", "--tenant", "former").Run(t).Output())
}

func TestAWatchedTableFeedsAFlatEnvelope(t *testing.T) {
	app := newApplication(t)
	app.run(`CREATE TABLE orders (id bigint PRIMARY KEY, total numeric(8, 2))`)
	app.apply("watch", "orders", "--tenant", "acme", "--columns", "id,total")
	server, receiver := blackbox.Start(t, app.env()), blackbox.NewReceiver(t)
	server.TenantNamed(t, "acme").Endpoint(receiver, J{"transform": `{
		"event": message.type,
		"id": message.data.record.?id.or(message.data.old_record.?id),
		?"total": message.data.record.?total
	}`})
	app.run(`INSERT INTO orders VALUES (9007199254740993, 1.10); DELETE FROM orders`)
	requests := receiver.WaitRequests(2)
	require.Equal(t, []string{`{"event":"orders.insert","id":9007199254740993,"total":1.10}`, `{"event":"orders.delete","id":9007199254740993}`},
		[]string{string(requests[0].Body), string(requests[1].Body)})
}
