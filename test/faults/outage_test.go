package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAnOutageGets503AndEndsWithoutARestart(t *testing.T) {
	t.Parallel()
	for name, breakDown := range map[string]func(*pgtest.Server, *pgtest.Proxy) (mend func()){
		"Postgres stopped":    func(s *pgtest.Server, _ *pgtest.Proxy) func() { s.Stop(); return s.Start },
		"connections stalled": func(_ *pgtest.Server, p *pgtest.Proxy) func() { p.Stall(); return p.Resume },
		"connections lost":    func(_ *pgtest.Server, p *pgtest.Proxy) func() { p.Stall(); return func() { p.Strand(); p.Resume() } },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outage := 8 * time.Second // twice the default lease
			if *long {
				outage = time.Minute
			}
			postgres := pgtest.NewServer(t)
			network := postgres.NewProxy()
			first := blackbox.Start(t, clustered, Env{"HOOKLINE_DATABASE_URL": network.URL()})
			second := first.Peer()
			waitBalanced(t, first, second)
			l := newLoad(t, 1, first, second).start()

			// Its retry falls due during the outage, and nothing is published to it afterwards.
			tenant, sleeper := first.Tenant(t), blackbox.NewReceiver(t, blackbox.Status(http.StatusInternalServerError), blackbox.Status(http.StatusOK))
			endpoint := tenant.Endpoint(sleeper, J{"retry": J{"schedule": []string{"6s"}}})
			retried := tenant.Publish("order.paid", `{}`)
			sleeper.WaitRequests(1)

			l.begin(name, false)
			mend := breakDown(postgres, network)
			unsubscribed := second.Tenant(t)
			for end := time.Now().Add(outage); time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
				refusal := unsubscribed.Post("/messages", `{"type":"order.paid","data":{}}`).Expect(http.StatusServiceUnavailable)
				require.NotEmpty(t, refusal.Header.Get("Retry-After"))
				first.Admin(t).Get("/readyz").Expect(http.StatusServiceUnavailable)
				first.Admin(t).Get("/healthz").Expect(http.StatusOK)
			}
			mend()

			sleeper.WaitAccepted(retried)
			l.catchUp()
			waitBalanced(t, first, second)
			l.requireSound()
			endpoint.WaitDeliveries("succeeded")
			requireNodesTalk(t, first, second)
		})
	}
}

// requireNodesTalk shows that both nodes know what is in flight, which one of them can only have heard from the other.
func requireNodesTalk(t *testing.T, first, second *blackbox.Server) {
	t.Helper()
	tenant := first.Tenant(t)
	id := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Hang), J{"timeout": "30s"}).ID
	tenant.Publish("order.paid", `{}`)
	for _, node := range []*blackbox.Server{first, second} {
		node.TenantNamed(t, tenant.Name).EndpointWithID(id).WaitDeliveries("in_flight")
	}
}

func TestAnAppendThatStallsBeforeItsCommitDoesNotBlockTheLog(t *testing.T) {
	t.Parallel()
	database := pgtest.NewOwnedDatabase(t)
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database})
	l := newLoad(t, 1, server)

	// A node's statement arrives, and the Sync message that would commit it never does.
	stalled := connect(t, database+"&application_name=hookline%20"+uuid.NewString()).PgConn().Frontend()
	stalled.Send(&pgproto3.Parse{Query: `SELECT FROM hookline.log_head FOR UPDATE`})
	stalled.Send(&pgproto3.Bind{})
	stalled.Send(&pgproto3.Execute{})
	stalled.Send(&pgproto3.Flush{})
	require.NoError(t, stalled.Flush())
	for locked := false; !locked; {
		reply, err := stalled.Receive()
		require.NoError(t, err)
		_, locked = reply.(*pgproto3.CommandComplete)
	}

	l.catchUp()
	server.WaitOutput("ended a database session that held the log locked")
	l.requireSound()
}
