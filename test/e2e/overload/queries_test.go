package overload

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// lockSources makes every query of that table wait. What it returns counts those that do, but for the node's own look for brokers.
func lockSources(t *testing.T, server *blackbox.Server) (blocked func() int, unlock func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.Env["HOOKLINE_DATABASE_URL"])
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK hookline.sources`)
	require.NoError(t, err)
	return func() (count int) {
		_, err := conn.Exec(t.Context(), `SELECT pg_stat_clear_snapshot()`)
		require.NoError(t, err)
		require.NoError(t, conn.QueryRow(t.Context(),
			`SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE relation = 'hookline.sources'::regclass AND NOT granted
			 AND datname = current_database() AND query NOT LIKE '%settings ? ''broker''%'`).Scan(&count))
		return count
	}, func() { _ = conn.Close(t.Context()) }
}

func TestOneTenantsSlowReadsLeaveConnectionsForTheOthers(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	loud, quiet := server.Tenant(t), server.Tenant(t)
	endpoint := quiet.Endpoint(blackbox.NewReceiver(t))
	blocked, unlock := lockSources(t, server)
	defer unlock()

	readers := startCrowd(t, 300, loud.Client, http.MethodGet, "/sources", nil)
	blackbox.Wait(t, "reads to be refused", func() bool { return readers.got(http.StatusTooManyRequests) > 0 })
	endpoint.Read()
	require.Less(t, blocked(), 6, "of the API's connections")
}

func TestMadeUpSourcesShareOneConnection(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	endpoint := server.Tenant(t).Endpoint(blackbox.NewReceiver(t))
	blocked, unlock := lockSources(t, server)
	defer unlock()

	post := func(count, number int) *crowd {
		return startCrowd(t, count, server.Admin(t).WithToken(""), http.MethodPost, fmt.Sprintf("/in/src_%026d", number), []byte(`{}`))
	}
	for number := range 20 {
		post(1, number+2)
	}
	last := post(300, 1)
	blackbox.Wait(t, "requests to be refused", func() bool { return last.got(http.StatusTooManyRequests) > 0 })
	endpoint.Read()
	require.LessOrEqual(t, blocked(), 1)
}

func TestHangingTestRequestsAreBoundedForEachTenant(t *testing.T) {
	t.Parallel()
	const callers, allowed = 140, 16
	server := blackbox.Shared(t)
	slow := newSlowReceiver(t)
	pings := startCrowd(t, callers, slow.subscribe(server.Tenant(t), 1, "*", 1).Client, http.MethodPost, "/test", nil)
	blackbox.WaitEqual(t, callers-allowed, "refusals", func() int { return pings.got(http.StatusTooManyRequests) })

	other := server.Tenant(t).Endpoint(blackbox.NewReceiver(t))
	require.True(t, other.Post("/test", nil).Expect(http.StatusOK).Get("success").Bool())
	slow.release()
	pings.Wait()
	require.Equal(t, allowed, pings.got(http.StatusOK))
}

func TestEveryRequestIsAnsweredWhileTheDatabaseIsSilent(t *testing.T) {
	t.Parallel()
	server, database := startBehindProxy(t, nil)
	tenant := server.Tenant(t)
	endpoint, message := tenant.Endpoint(blackbox.NewReceiver(t)), tenant.Publish("order.paid", `{}`)

	database.Stall()
	defer database.Resume()
	for name, callers := range map[string]*crowd{
		"read":    startCrowd(t, 1, endpoint.Client, http.MethodGet, "", nil),
		"stats":   startCrowd(t, 1, endpoint.Client, http.MethodGet, "/stats", nil),
		"update":  startCrowd(t, 1, endpoint.Client, http.MethodPatch, "", []byte(`{"name":"new"}`)),
		"dry run": startCrowd(t, 1, endpoint.Client, http.MethodPost, "/replays", []byte(`{"select":"all","dry_run":true}`)),
		"erase":   startCrowd(t, 1, tenant.Client, http.MethodDelete, "/messages/"+message+"/payload", nil),
		"ready":   startCrowd(t, 1, server.Admin(t), http.MethodGet, "/readyz", nil),
	} {
		callers.Wait()
		require.Equal(t, 1, callers.got(http.StatusServiceUnavailable), name)
	}
}
