package intake

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func publishNumbers(first, last int) string {
	return fmt.Sprintf(`SELECT hookline_outbox.publish('acme', 'n', n::text) FROM generate_series(%d, %d) AS n`, first, last)
}

func requireNumbers(t *testing.T, server *blackbox.Server, count int) {
	t.Helper()
	got := field(server.TenantNamed(t, "acme"), "data")
	require.Equal(t, count, len(got)) //nolint:testifylint // Len would print them all.
	for i, data := range got {
		require.Equal(t, strconv.Itoa(i+1), data)
	}
}

func TestAMessageCommitsOrRollsBackWithItsTransaction(t *testing.T) {
	app := newApplication(t)
	// The application's database may be Hookline's own.
	server := blackbox.Start(t, app.env(), Env{"HOOKLINE_DATABASE_URL": app.url})
	tenant, receiver := server.TenantNamed(t, "acme"), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver, J{"format": "raw"})

	open := connect(t, app.url)
	open.run(`BEGIN; SELECT hookline_outbox.publish('acme', 'held', '0')`)
	app.run(`BEGIN; SELECT hookline_outbox.publish('acme', 'rolled-back', '0'); ROLLBACK`)
	app.apply("sql") // does not wait for the open transaction either
	const exact, trace = `{"z":1,  "a":1.10,"z":"é"}`, "0af7651916cd43dd8448eb211c80319c"
	app.run(`SELECT hookline_outbox.publish('acme', 'literal', '` + exact + `', traceparent => '00-` + trace + `-b7ad6b7169203331-01');
		SELECT hookline_outbox.publish('acme', 'json', '` + exact + `'::json, 'key', 'lane', 'junk');
		SELECT hookline_outbox.publish('acme', 'json', '` + exact + `'::json, 'key', 'lane');
		SELECT hookline_outbox.publish('acme', 'jsonb', '{"b":1,"a":2}'::jsonb)`)
	requests := receiver.WaitRequests(3)
	require.Equal(t, []string{exact, exact, `{"a": 2, "b": 1}`},
		[]string{string(requests[0].Body), string(requests[1].Body), string(requests[2].Body)})
	require.Contains(t, requests[0].Header.Get("traceparent"), trace)
	require.True(t, slices.IsSorted(receiver.IDs()))

	open.run("COMMIT")
	receiver.WaitRequests(4)
	require.Equal(t, []string{"literal", "json", "jsonb", "held"}, field(tenant, "type"))
	app.waitDrained()
	require.Zero(t, app.count("hookline_outbox.messages"))
}

// stallDeletionOf lets a drainer store the batch with that row, and not delete it, until release is called.
func stallDeletionOf(app session, number int) (reached, release func()) {
	holder := connect(app.t, app.url)
	holder.run(fmt.Sprintf(`BEGIN; SELECT FROM hookline_outbox.messages WHERE number = %d FOR UPDATE`, number))
	blocked := fmt.Sprintf("pg_stat_activity WHERE %d = ANY (pg_blocking_pids(pid))", holder.PgConn().PID())
	return func() {
			blackbox.Wait(app.t, "the drainer to reach the row", func() bool { return app.count(blocked) > 0 })
		}, func() {
			holder.run("ROLLBACK")
		}
}

func TestTenThousandRowsAcrossTwoKillsGiveTenThousandMessages(t *testing.T) {
	app := newApplication(t)
	app.run(publishNumbers(1, 10_000))
	firstReached, releaseFirst := stallDeletionOf(app, 2_700)
	secondReached, releaseSecond := stallDeletionOf(app, 7_100)

	server := blackbox.Start(t, app.env())
	log := connect(t, server.Env["HOOKLINE_DATABASE_URL"])
	for _, stop := range [][2]func(){{firstReached, releaseFirst}, {secondReached, releaseSecond}} {
		stop[0]()
		server.Kill()
		stop[1]()
		require.Greater(t, log.count("hookline.payloads")+app.waiting(), 10_000, "the kill leaves rows in both databases")
		server.Restart()
	}
	app.waitDrained()
	requireNumbers(t, server, 10_000)
	require.LessOrEqual(t, log.count("hookline.outbox_rows"), 500, "rows that are gone are forgotten")
}

func TestARowIsNotStoredAgainAfterItsMessageHasBeenRemoved(t *testing.T) {
	app := newApplication(t)
	app.run(publishNumbers(1, 5))
	reached, release := stallDeletionOf(app, 3)
	server := blackbox.Start(t, app.env(), brisk)
	reached()
	server.Kill()
	release()

	server.Restart(Env{"HOOKLINE_OUTBOX_URL": "", "HOOKLINE_RETENTION": "1s"})
	log := connect(t, server.Env["HOOKLINE_DATABASE_URL"])
	blackbox.WaitEqual(t, 0, "retention to remove the messages", func() int { return log.count("hookline.payloads") })
	server.Stop()
	require.Equal(t, 5, app.waiting())

	app.run(publishNumbers(6, 6))
	server.Restart(app.env(), Env{"HOOKLINE_RETENTION": "720h"})
	app.waitDrained()
	require.Equal(t, []string{"6"}, field(server.TenantNamed(t, "acme"), "data"))
}

func TestAFrozenDrainerIsReplaced(t *testing.T) {
	app := newApplication(t)
	app.run(publishNumbers(1, 1200))
	reached, release := stallDeletionOf(app, 700)
	frozen := blackbox.Start(t, app.env(), brisk) // it keeps the lock for 7.5 s
	reached()
	frozen.Freeze()
	release()
	app.run(publishNumbers(1201, 1300)) // the application does not wait for it
	peer := frozen.Peer()
	app.waitDrained()
	frozen.Thaw()
	frozen.WaitOutput(`(?s)cannot drain the outbox.*draining the outbox`)
	requireNumbers(t, peer, 1300)
}

func TestSeveralProcessesDrainThroughAPoolerOnceAndInOrder(t *testing.T) {
	app := newApplication(t)
	server := blackbox.Start(t, Env{"HOOKLINE_OUTBOX_URL": pgtest.NewPooler(t, app.url, 4)})
	peer := server.Peer()
	for first := 1; first < 3000; first += 30 {
		app.run(publishNumbers(first, first+29))
		if first%300 == 1 {
			app.waitDrained()
		}
	}
	app.waitDrained()
	requireNumbers(t, server, 3000)
	require.NotContains(t, server.Output()+peer.Output(), "cannot drain")
}

func TestAnUnfitRowIsParkedAloneAndCanBeRetriedOrDiscarded(t *testing.T) {
	app := newApplication(t)
	server := blackbox.Start(t, app.env(), Env{"HOOKLINE_MAX_PAYLOAD": "4KiB"})
	tenant := server.TenantNamed(t, "acme")
	tenant.PublishAll(blackbox.Message{Type: "first", Data: "0", IdempotencyKey: "used"})
	unfit := [][2]string{
		{`'acme', 'bad type', '1'`, "type:"},
		{`'acme', 'big', to_json(repeat('x', 4095))`, "4097 bytes"},
		{`'acme', 'first', '1', 'used'`, "another type, ordering_key, channels or data"},
		{`'_system', 'a', '1'`, "_system"},
		{`'no such/tenant', 'a', '1'`, "tenant:"},
		{`NULL, NULL, NULL`, "tenant:"},
		{`'acme', 'a', NULL`, "NULL"},
		{`'acme', 'a', ''`, "JSON value"},
		{`'acme', 'a', '{"a":1} 2'`, "JSON value"},
		{`'acme', 'a', repeat('[', 1001) || repeat(']', 1001)`, "levels deep"},
		{`'acme', 'a', '1', repeat('k', 100000)`, "idempotency_key:"},
		{`'acme', 'a', '1', NULL, E'a\nb'`, "ordering_key:"},
	}
	var all strings.Builder
	for _, row := range unfit {
		fmt.Fprintf(&all, `SELECT hookline_outbox.publish(%s); SELECT hookline_outbox.publish('acme', 'good', '1');`, row[0])
	}
	// This repeats the key's first use, so it is no conflict, though it differs from the row before.
	app.run(all.String() + `SELECT hookline_outbox.publish('acme', 'first', '0', 'used')`)
	app.waitDrained()
	require.Equal(t, append([]string{"first"}, slices.Repeat([]string{"good"}, len(unfit))...), field(tenant, "type"))
	for i, row := range unfit {
		var reason string
		require.NoError(t, app.QueryRow(t.Context(), `SELECT parked_reason FROM hookline_outbox.messages WHERE number = $1`, 2*i+1).Scan(&reason))
		require.Contains(t, reason, row[1])
	}
	metrics := string(server.Admin(t).Get("/metrics").Expect(http.StatusOK).Body)
	for gauge, value := range map[string]string{"parked": "12", "waiting": "0", "lag_seconds": "0", "up": "1"} {
		require.Regexp(t, `(?m)^hookline_outbox_`+gauge+`(\{.*\})? `+value+`$`, metrics)
	}
	doctor := server.Command("doctor").Run(t)
	require.Equal(t, 1, doctor.ExitCode())
	require.Regexp(t, `12 rows are parked\s+- row 1, tenant "acme", type "bad type": type: (?s:.*)and 2 more\s+remedy: .*outbox retry`, doctor.Stdout())

	require.Regexp(t, `^NUMBER.*\n1 .* acme +bad type +type: .*\n$`, server.Command("outbox", "parked", "-n", "1").Run(t).Stdout())
	require.Equal(t, len(unfit), strings.Count(server.Command("outbox", "parked", "--json", "-n", "0").Run(t).Stdout(), `{"number":`))
	require.Contains(t, server.Command("outbox", "discard").Run(t).Stderr(), "or --all")
	require.Contains(t, server.Command("outbox", "discard", "1", "2").Run(t).Stderr(), "no parked row has the number 2")
	server.Stop()
	server.Restart(Env{"HOOKLINE_MAX_PAYLOAD": "4097"})
	require.Equal(t, "Queued 2 parked rows.\n", server.Command("outbox", "retry", "1", "3").Run(t).Output())
	app.waitDrained()
	require.Equal(t, []string{"big"}, field(tenant, "type")[len(unfit)+1:])
	require.Equal(t, "Discarded 11 parked rows.\n", server.Command("outbox", "discard", "--all").Run(t).Output())
	require.Zero(t, server.Command("doctor").Run(t).ExitCode())
}

func TestARowThatNamesAnExternalIDIsParked(t *testing.T) {
	app := newApplication(t)
	tenant := blackbox.Start(t, app.env()).TenantNamed(t, "acme")
	tenant.Do(http.MethodPut, "", blackbox.J{"external_id": "customer-7"}).Expect(http.StatusCreated)
	app.run(`SELECT hookline_outbox.publish('customer-7', 'astray', '1'); SELECT hookline_outbox.publish('acme', 'good', '1')`)
	app.waitDrained()
	require.Equal(t, []string{"good"}, field(tenant, "type"))
	var reason string
	require.NoError(t, app.QueryRow(t.Context(), `SELECT parked_reason FROM hookline_outbox.messages`).Scan(&reason))
	require.Contains(t, reason, "external_id")
}

func TestAnOutboxThatIsMissingOrAwayIsLoggedOnceAndRecovers(t *testing.T) {
	t.Parallel()
	database := pgtest.NewServer(t)
	server := blackbox.Start(t, brisk, Env{"HOOKLINE_OUTBOX_URL": database.URL()})
	server.WaitOutput("has no outbox: apply the output of `hookline outbox sql`")
	require.Contains(t, server.Command("doctor").Run(t).Stdout(), "has no outbox")
	app := connect(t, database.URL())
	app.apply("sql")
	app.run(publishNumbers(1, 1))
	app.waitDrained()

	database.Stop()
	server.WaitOutput("the outbox is not available")
	server.Stop()
	server.Restart()
	server.WaitOutput("the outbox is not available")
	server.Tenant(t).Publish("still.works", "1")
	require.Regexp(t, `(?m)^hookline_outbox_up(\{.*\})? 0$`, string(server.Admin(t).Get("/metrics").Body))
	database.Start()
	app = connect(t, database.URL())
	app.run(publishNumbers(2, 2))
	app.waitDrained()
	requireNumbers(t, server, 2)
	require.Equal(t, 1, strings.Count(server.Output(), "cannot drain the outbox"))
}

func TestRowsWaitForHooklinesOwnDatabase(t *testing.T) {
	app := newApplication(t)
	database := pgtest.NewServer(t)
	server := blackbox.Start(t, app.env(), brisk, Env{"HOOKLINE_DATABASE_URL": database.URL()})
	database.Stop()
	app.run(publishNumbers(1, 20))
	server.WaitOutput("the rows wait for Hookline's own database")
	database.Start()
	app.waitDrained()
	requireNumbers(t, server, 20)
}

func TestARestoredCopyLeavesTheOutboxAlone(t *testing.T) {
	app := newApplication(t)
	app.run(publishNumbers(1, 3) + `; UPDATE hookline_outbox.messages SET created_at = now() - interval '1 hour'`)
	server := blackbox.Start(t, app.env(), Env{"HOOKLINE_DELIVERY": "off"})
	server.WaitOutput("leaves the outbox alone")
	doctor := server.Command("doctor").Run(t)
	require.Equal(t, 1, doctor.ExitCode())
	require.Regexp(t, `problem +outbox +3 rows wait, lag 1h`, doctor.Stdout())
	require.Contains(t, doctor.Stdout(), "no node is delivering")
	server.Stop()
	require.Equal(t, 3, app.waiting())
}
