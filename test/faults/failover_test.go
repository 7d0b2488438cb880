package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const lossLine = `"level":"ERROR".*lost commits`

var (
	lossMetric = regexp.MustCompile(`(?m)^hookline_log_replaced_total\S* (\d+)`)
	strictly   = J{"ordering": Strict, "timeout": "30s"}
)

// replicated is a node on a Postgres that has a streaming replica.
type replicated struct {
	*pgtest.Replica
	node   *blackbox.Server
	tenant blackbox.Tenant
}

func newReplicated(t *testing.T, changes ...Env) replicated {
	t.Helper()
	postgres := pgtest.NewServer(t)
	replica := postgres.NewReplica()
	node := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": postgres.URL()}.With(changes...))
	return replicated{replica, node, patientTenant(t, node)}
}

func patientTenant(t *testing.T, node *blackbox.Server) blackbox.Tenant {
	t.Helper()
	tenant := node.Tenant(t)
	tenant.Client = tenant.Patient()
	return tenant
}

// publishEach gives each message a commit of its own.
func publishEach(tenant blackbox.Tenant, count int) (ids []string) {
	for range count {
		message := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: blackbox.NewKey()}
		ids = append(ids, tenant.Post("/messages", message.JSON()).Expect(http.StatusAccepted).Str("id"))
	}
	return ids
}

func waitDrained(endpoints ...blackbox.Endpoint) {
	for _, endpoint := range endpoints {
		endpoint.WaitField("health.pending", "0")
	}
}

func lossesCounted(t *testing.T, node *blackbox.Server) (count int) {
	t.Helper()
	if match := lossMetric.FindSubmatch(node.Admin(t).Get("/metrics").Expect(http.StatusOK).Body); match != nil {
		count, _ = strconv.Atoi(string(match[1]))
	}
	return count
}

// requireRecovered requires that the nodes have reported the loss, and that what they stored since fits the log.
func requireRecovered(t *testing.T, nodes ...*blackbox.Server) {
	t.Helper()
	requireProjectionsMatch(t, nodes[0])
	for _, node := range nodes {
		node.WaitOutput(lossLine)
		require.Positive(t, lossesCounted(t, node))
	}
}

func TestAfterAFailoverThatLostMessagesEveryNodeDeliversTheNewOnes(t *testing.T) {
	t.Parallel()
	r := newReplicated(t, clustered)
	peer := r.node.Peer()
	waitBalanced(t, r.node, peer)
	var receivers []*blackbox.Receiver
	for range 12 { // some for each node
		receivers = append(receivers, blackbox.NewReceiver(t))
		r.tenant.Endpoint(receivers[len(receivers)-1], strictly)
	}
	r.Detach()
	lost := publishEach(r.tenant, 20)
	for _, receiver := range receivers {
		receiver.WaitAccepted(lost...)
	}
	r.Promote()

	later := publishEach(r.tenant, 18)
	for _, receiver := range receivers {
		receiver.WaitAccepted(later...)
		require.Equal(t, slices.Concat(lost, later), receiver.Accepted())
	}
	requireRecovered(t, r.node, peer)
}

func TestAfterAFailoverThatLostOnlyAttemptsChangesTakeEffect(t *testing.T) {
	t.Parallel()
	r := newReplicated(t)
	const failures = 20
	held, release := blackbox.Hold(blackbox.Status(http.StatusInternalServerError))
	script := append(slices.Repeat([]blackbox.Answer{held}, failures), blackbox.Status(http.StatusOK))
	persistent := J{"timeout": "30s", "retry": J{"schedule": slices.Repeat([]string{"10ms"}, failures)}, "breaker": J{"failures": 2 * failures}}
	oldHome, newHome, resting := blackbox.NewReceiver(t, script...), blackbox.NewReceiver(t), blackbox.NewReceiver(t, script...)
	moved, paused := r.tenant.Endpoint(oldHome, persistent), r.tenant.Endpoint(resting, persistent)
	publishEach(r.tenant, 1)
	oldHome.WaitRequests(1)
	resting.WaitRequests(1)
	r.Detach()
	release()
	waitDrained(moved, paused)
	r.Promote()
	waitDrained(moved, paused) // again, with one attempt each

	moved.Update(newHome.Fields())
	paused.Update(J{"status": "paused"})
	later := publishEach(r.tenant, 1)[0]
	blackbox.Wait(t, "the message", func() bool { return slices.Contains(slices.Concat(oldHome.IDs(), newHome.IDs()), later) })
	require.NotContains(t, oldHome.IDs(), later, "it went to the old URL")
	paused.WaitDeliveries("succeeded", "paused")
	require.NotContains(t, resting.IDs(), later, "it went to a paused endpoint")

	paused.Update(J{"status": "active"})
	resting.WaitAccepted(later)
	waitDrained(paused)
	requireRecovered(t, r.node)
}

func TestAfterAFailoverThatLostOneVerdictTheNextMessageNeedsNoOtherBehindIt(t *testing.T) {
	t.Parallel()
	r, receiver := newReplicated(t), blackbox.NewReceiver(t)
	endpoint := r.tenant.Endpoint(receiver)
	receiver.WaitAccepted(publishEach(r.tenant, 1)...)
	waitDrained(endpoint)
	r.Detach()
	receiver.WaitAccepted(publishEach(r.tenant, 1)...)
	waitDrained(endpoint)
	r.Promote()

	receiver.WaitAccepted(publishEach(r.tenant, 1)...)
	requireRecovered(t, r.node)
}

func TestAFailoverThatLostATenantsLeadOverTheRouterEndsIts429(t *testing.T) {
	t.Parallel()
	const endpoints, batch = 20, 1000 // as many deliveries as a tenant may be ahead
	r, receiver := newReplicated(t, Env{"HOOKLINE_LEASE": "1m"}), blackbox.NewReceiver(t)
	router := r.node
	waitBalanced(t, router)
	door := router.Peer(Env{"HOOKLINE_LEASE": ""})
	tenant := patientTenant(t, door)
	tenant.Endpoints(endpoints, func(int) J { return receiver.Fields() })
	r.Detach()
	router.Freeze()
	blackbox.Wait(t, "a 429", func() bool {
		return tenant.Post("/messages/batch", J{"messages": slices.Repeat([]J{{"type": "order.paid", "data": 1}}, batch)}).Status == http.StatusTooManyRequests
	})
	r.Promote()
	router.Thaw()
	router.Stop()

	later := tenant.PublishAll(blackbox.Numbered("order.paid", 20)...)
	receiver.WaitRequests(endpoints * len(later))
	require.ElementsMatch(t, later, receiver.Accepted())
	requireRecovered(t, door)
}

func TestAnAttemptOfALostMessageDoesNotSettleTheOneThatTakesItsPosition(t *testing.T) {
	t.Parallel()
	r := newReplicated(t)
	held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	receiver := blackbox.NewReceiver(t, held)
	endpoint := r.tenant.Endpoint(receiver, strictly)
	r.Detach()
	publishEach(r.tenant, 1)
	receiver.WaitRequests(1)
	r.Promote()

	heir := publishEach(r.tenant, 1)[0]
	endpoint.WaitField("health.pending", "1")
	release()
	waitDrained(endpoint)
	require.Contains(t, receiver.Accepted(), heir, "its delivery ended without a request")
	require.Equal(t, heir, endpoint.WaitDeliveries("succeeded")[0].MessageID)
	requireRecovered(t, r.node)
}

func TestChangesThatAFailoverLostAreUndoneOnTheNodeToo(t *testing.T) {
	t.Parallel()
	r := newReplicated(t)
	receivers, endpoints := map[string]*blackbox.Receiver{}, map[string]blackbox.Endpoint{}
	for _, fate := range []string{"replayed", "paused", "moved", "deleted", "unsubscribed"} {
		receivers[fate] = blackbox.NewReceiver(t)
		endpoints[fate] = r.tenant.Endpoint(receivers[fate], strictly)
	}
	earlier := publishEach(r.tenant, 5)
	for _, endpoint := range endpoints {
		waitDrained(endpoint)
	}
	r.Detach()
	stray := blackbox.NewReceiver(t)
	created := r.tenant.Endpoint(stray)
	endpoints["paused"].Update(J{"status": "paused"})
	endpoints["moved"].Update(stray.Fields())
	endpoints["deleted"].Delete("").Expect(http.StatusNoContent)
	endpoints["unsubscribed"].Update(J{"event_types": []string{"other"}})
	publishEach(r.tenant, 1)
	stray.WaitRequests(2)
	endpoints["replayed"].Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
	receivers["replayed"].WaitRequests(len(earlier) + 2)
	r.tenant.Patch("", J{"status": "suspended", "limits": J{"event_types": []string{"other"}}}).Expect(http.StatusOK)
	endpoints["replayed"].Post("/test", J{}).Expect(http.StatusForbidden)
	r.Promote()

	later := publishEach(r.tenant, 3)
	for fate, receiver := range receivers {
		t.Log("waiting for the endpoint that was", fate)
		receiver.WaitAccepted(later...)
		waitDrained(endpoints[fate])
	}
	require.Equal(t, 2, stray.Count())
	created.Get("").Expect(http.StatusNotFound)
	require.Empty(t, endpoints["replayed"].List("/replays"))

	newcomer := blackbox.NewReceiver(t)
	r.tenant.Endpoint(newcomer, strictly).Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
	newcomer.WaitAccepted(later...)
	require.Equal(t, slices.Concat(earlier, later), newcomer.Accepted())
	requireRecovered(t, r.node)
}

// The edit after the failover takes the place in the log of the one that was lost.
func TestATokenAndATransformThatAFailoverLostAreNotUsedAgain(t *testing.T) {
	t.Parallel()
	r, receiver := newReplicated(t), blackbox.NewReceiver(t)
	issue := func(w http.ResponseWriter, request *blackbox.Request) {
		_, _ = fmt.Fprintf(w, `{"access_token":%q}`, request.URL.Path)
	}
	held, release := blackbox.Hold(issue)
	defer release()
	issuer := blackbox.NewReceiver(t, issue, held, issue).SkipVerifying()
	settings := func(name string) J {
		return J{"transform": strconv.Quote(name), "oauth2": J{"token_url": issuer.URL + "/" + name, "client_id": "id", "client_secret": "secret"}}
	}
	cached, fetching := r.tenant.Endpoint(receiver, strictly), r.tenant.Endpoint(receiver, strictly)
	r.Detach()
	cached.Update(settings("lost"))
	publishEach(r.tenant, 1)
	receiver.WaitRequests(2)
	fetching.Update(settings("lost"))
	publishEach(r.tenant, 1)
	receiver.WaitRequests(3)
	issuer.WaitRequests(2)
	r.Promote()

	cached.Update(settings("kept"))
	fetching.Update(settings("kept"))
	release()
	heir := publishEach(r.tenant, 1)[0]
	var got []string
	blackbox.WaitEqual(t, 2, "the message to reach both", func() int {
		got = nil
		for _, request := range receiver.Requests() {
			if request.ID == heir {
				got = append(got, string(request.Body)+" "+request.Header.Get("Authorization"))
			}
		}
		return len(got)
	})
	require.Equal(t, slices.Repeat([]string{`"kept" Bearer /kept`}, 2), got)
	waitDrained(cached, fetching)
	requireRecovered(t, r.node)
}

func TestARestartOfPostgresIsNotReportedAsALoss(t *testing.T) {
	t.Parallel()
	postgres, receiver := pgtest.NewServer(t), blackbox.NewReceiver(t)
	node := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": postgres.URL()})
	tenant := patientTenant(t, node)
	endpoint := tenant.Endpoint(receiver)
	for _, end := range []func(){postgres.Stop, postgres.Crash} {
		receiver.WaitAccepted(publishEach(tenant, 3)...)
		waitDrained(endpoint)
		end()
		postgres.Start()
	}
	receiver.WaitAccepted(publishEach(tenant, 3)...)
	require.Zero(t, lossesCounted(t, node))
	node.Stop()
	require.NotRegexp(t, lossLine, node.Stderr())
}
