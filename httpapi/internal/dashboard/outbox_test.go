package dashboard_test

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// newOutbox returns the setting for an outbox, and a way to run SQL in its database.
func newOutbox(t *testing.T) (_ blackbox.Env, run func(sql string)) {
	t.Helper()
	database := pgtest.NewDatabase(t)
	app, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { _ = app.Close(context.Background()) })
	run = func(sql string) {
		_, err := app.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	run(blackbox.Command{Args: []string{"outbox", "sql"}}.Run(t).Stdout())
	return blackbox.Env{"HOOKLINE_OUTBOX_URL": database}, run
}

func TestAParkedRowIsAnnouncedAndStaffRetryOrDiscardIt(t *testing.T) {
	t.Parallel()
	outbox, run := newOutbox(t)
	run(`SELECT hookline_outbox.publish(tenant, '<b>bad</b> type', '1') FROM unnest('{acme, "a&b ", "a&b ", NULL}'::text[]) AS tenant`)
	server := blackbox.Start(t, outbox)
	awaitMessage := func(tenant, text string) {
		blackbox.WaitEqual(t, true, text, func() bool {
			return strings.Contains(string(server.Admin(t).Get("/v1/tenants/"+tenant+"/messages?type="+text).Body), `"type":"`+text+`"`)
		})
	}
	awaitMessage("_system", "outbox.parked")

	staff := signedIn(t, server, adminKey(server))
	require.Contains(t, staff.get("/ui").text(), "Outbox")
	require.Contains(t, staff.get("/ui/outbox").expect(http.StatusOK).text(), "<b>bad</b> type")
	token := server.Admin(t).Post("/v1/tenants/acme/tokens", J{"scope": "manage"}).Expect(http.StatusCreated).Str("token")
	customer := signedIn(t, server, token)
	require.NotContains(t, customer.get("/ui/tenants/acme").text(), "Outbox")
	customer.get("/ui/outbox").expect(http.StatusForbidden)

	all := url.Values{"all": {"1"}}
	require.Contains(t, staff.post("/ui/outbox/discard?tenant=a%26b+", all).text(), "2 rows were discarded.")
	run(`UPDATE hookline_outbox.messages SET type = 'mended'`)
	require.Contains(t, staff.post("/ui/outbox/retry?number=1", nil).text(), "1 row was queued.")
	awaitMessage("acme", "mended")
	require.Contains(t, staff.post("/ui/outbox/retry?number=1", nil).text(), "parked row has the number 1")
	require.Contains(t, staff.post("/ui/outbox/discard", all).text(), "No row is parked")
	require.Contains(t, staff.get("/ui/audit").text(), "Discarded parked rows")
}
