package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// startBehindProxy marks the test as parallel, and starts a server whose network to Postgres can be broken.
func startBehindProxy(t *testing.T) (*blackbox.Server, *pgtest.Proxy) {
	t.Helper()
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
	return blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": proxy.URL()}), proxy
}

func waitSprung(t *testing.T, sprung <-chan struct{}) {
	t.Helper()
	blackbox.Wait(t, "a reply to be swallowed", func() bool {
		select {
		case <-sprung:
			return true
		default:
			return false
		}
	})
}

func TestAMessageWhoseCommitReplyIsLostIsStoredOnce(t *testing.T) {
	server, proxy := startBehindProxy(t)
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver)
	sprung := proxy.SwallowReply("hookline.append")
	id := publishOne(tenant)
	waitSprung(t, sprung)
	endpoint.WaitDeliveries("succeeded")
	require.Equal(t, []string{id}, storedIDs(tenant))
	require.Equal(t, []string{id}, receiver.IDs())
}

func TestAnAttemptWhoseCommitReplyIsLostIsRecordedOnce(t *testing.T) {
	server, proxy := startBehindProxy(t)
	failure, fail := blackbox.Hold(broken)
	success, succeed := blackbox.Hold(ok)
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, failure, success)
	endpoint := tenant.Endpoint(receiver, patient, retries("10ms"))
	publishOne(tenant)
	for i, answer := range []func(){fail, succeed} {
		receiver.WaitRequests(i + 1)
		sprung := proxy.SwallowReply("hookline.append")
		answer()
		waitSprung(t, sprung)
	}
	receiver.WaitAccepted(publishOne(tenant))
	require.Equal(t, []int{500, 200}, statusCodes(endpoint.WaitDeliveries("succeeded", "succeeded")[0]))
	require.Equal(t, 3, receiver.Count())
}

func TestDeliveriesWhoseCommitReplyIsLostAreCreatedOnce(t *testing.T) {
	server, proxy := startBehindProxy(t)
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver)
	publishOne(tenant)
	endpoint.WaitDeliveries("succeeded")

	sprung := proxy.SwallowReply("hookline.route_deferred")
	endpoint.Update(J{"filter": "message.data.n >= 0"}) // a filter's first messages are deferred
	ids := publishMany(tenant, 3)
	waitSprung(t, sprung)
	endpoint.WaitDeliveries(times(4, "succeeded")...)
	require.Equal(t, ids, receiver.IDs()[1:])
}

func TestAFailedLoadIsTriedAgainUnprompted(t *testing.T) {
	t.Parallel()
	for _, statement := range []string{"hookline.load_window", "hookline.load_messages"} {
		t.Run(statement, func(t *testing.T) {
			server, proxy := startBehindProxy(t)
			tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
			endpoint := tenant.Endpoint(receiver, paused, retries())
			ids := publishMany(tenant, 3)
			endpoint.WaitDeliveries(times(3, "paused")...)
			server.Stop() // The next process has nothing in memory.
			server.Restart()

			sprung := proxy.SwallowReply(statement)
			endpoint.Update(active)
			waitSprung(t, sprung)
			endpoint.WaitDeliveries(times(3, "succeeded")...)
			require.Equal(t, ids, receiver.IDs())
		})
	}
}

func TestCutConnectionsLoseAndDoubleNothing(t *testing.T) {
	const count, cuts = 600, 5
	server, proxy := startBehindProxy(t)
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, flaky(4))
	endpoint := tenant.Endpoint(receiver, noBreaker, retries(times(30, "10ms")...), J{"max_in_flight": 8})
	accepted := produce(t, tenant, count)
	for cut := range cuts {
		receiver.WaitRequests((cut + 1) * count / (cuts + 1))
		proxy.Cut()
	}
	receiver.WaitAccepted(accepted()...)
	blackbox.Wait(t, "the backlog to empty", func() bool { return endpoint.Get("").Str("health.pending") == "0" })

	require.Len(t, storedIDs(tenant), count)
	for _, delivery := range endpoint.WaitDeliveries(times(count, "succeeded")...) {
		for i, attempt := range delivery.Attempts {
			require.Equal(t, i+1, attempt.Number)
			require.Equal(t, i == len(delivery.Attempts)-1, attempt.StatusCode == http.StatusOK, "%+v", delivery)
		}
	}
}
