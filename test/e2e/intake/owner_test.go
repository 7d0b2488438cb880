package intake

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAnOutboxBelongsToOneInstallationUntilItIsAdopted(t *testing.T) {
	app := newApplication(t)
	const foreign = "the outbox belongs to another Hookline installation.*`hookline adopt`"
	first := blackbox.Start(t, app.env())
	first.WaitOutput("draining the outbox")
	second := blackbox.Start(t, app.env(), brisk)
	second.WaitOutput(foreign)
	for n := 1; n < 60; n += 10 {
		app.run(publishNumbers(n, n+9))
		app.waitDrained()
	}
	requireNumbers(t, first, 60)
	require.Regexp(t, `problem +outbox +the outbox belongs to another`, second.Command("doctor").Run(t).Stdout())

	dir := filepath.Join(t.TempDir(), "data")
	careless := blackbox.Command{Args: []string{"adopt", "--data-dir", dir}, Env: app.env()}.Run(t)
	require.Contains(t, careless.Stderr(), "HOOKLINE_DATABASE_URL is not set")
	require.NoDirExists(t, dir)

	require.Contains(t, second.Command("adopt").Run(t).Output(), "The outbox now belongs to it.")
	app.run(publishNumbers(1, 5))
	app.waitDrained()
	requireNumbers(t, second, 5)
	first.WaitOutput(foreign)
}

// applyReleased runs a script as the first release printed it.
func (s session) applyReleased(name string) {
	s.t.Helper()
	script, err := os.ReadFile("../../../adapters/outbox/testdata/released/" + name + ".sql")
	require.NoError(s.t, err)
	s.run(string(script))
}

func TestServeAndDoctorNameEachOldScriptWithTheCommandThatRenewsIt(t *testing.T) {
	t.Parallel()
	app := connect(t, pgtest.NewDatabase(t))
	app.run(`DO $$ BEGIN CREATE ROLE released_drainer; EXCEPTION WHEN duplicate_object THEN END $$;
		CREATE TABLE orders (id int PRIMARY KEY, shop text, note text)`)
	app.applyReleased("outbox")
	app.applyReleased("orders_by_unlisted_shop")
	app.run(`INSERT INTO orders VALUES (1, 'a', 'of a'); UPDATE orders SET shop = 'b', note = 'of b'`)

	server := blackbox.Start(t, app.env())
	app.waitDrained()
	const renewWatch = "hookline outbox watch public.orders --tenant-column shop --columns id,note"
	server.WaitOutput(`(?s)out of date.*"hookline outbox sql".*out of date.*"` + renewWatch + `"`)
	require.Regexp(t, `(?s)warning +outbox +schema hookline_outbox.*: hookline outbox sql\n.*problem +outbox +trigger _hookline_watch on public.orders.*: `+
		renewWatch+`\n.*1 row is parked`, server.Command("doctor").Run(t).Stdout())

	app.apply("sql")
	app.apply(strings.Fields(renewWatch)[2:]...)
	retry := server.Command("outbox", "retry", "--all").Run(t)
	require.Equal(t, 1, retry.ExitCode())
	require.Contains(t, retry.Stderr(), "1 row stays parked")
	app.run(`UPDATE hookline_outbox.messages SET data = jsonb_set(data::jsonb, '{old_record}', 'null') WHERE parked_reason LIKE 'an outdated%'`)
	require.Equal(t, "Queued 1 parked row.\n", server.Command("outbox", "retry", "--all", "--as-is").Run(t).Output())
	app.waitDrained()
	require.Equal(t, []string{""}, field(server.TenantNamed(t, "b"), "data.old_record"))
	require.Equal(t, []string{"orders.insert"}, field(server.TenantNamed(t, "a"), "type"))
	require.NotRegexp(t, `(warning|problem) +outbox`, server.Command("doctor").Run(t).Stdout())
}
