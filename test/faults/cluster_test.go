package faults

import (
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func clusterAddress(node *blackbox.Server) string {
	return node.WaitOutput(`"listening for other nodes","address":"([^"]+)"`)[1]
}

// waitConnected waits until a node has said so many times that it reached another, and returns that one's member id.
func waitConnected(node, other *blackbox.Server, times int) string {
	line := `"connected to a node","address":"` + regexp.QuoteMeta(clusterAddress(other)) + `","member":"([^"]+)"`
	return node.WaitOutput("(?s)" + strings.Repeat(line+".*", times))[times]
}

// silentPort accepts connections and never reads them.
func silentPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestNodesJoinAndLeaveUnderLoadWithoutARepeat(t *testing.T) {
	t.Parallel()
	nodes := []*blackbox.Server{blackbox.Start(t, clustered)}
	l := newLoad(t, tenantCount, nodes...).start()
	for len(nodes) < 4 {
		l.publishToAll(burstSize)
		nodes = append(nodes, nodes[0].Peer())
		l.publishThrough(nodes...)
		waitBalanced(t, nodes...)
	}
	for len(nodes) > 1 {
		l.publishToAll(burstSize)
		nodes[0].Stop()
		nodes = nodes[1:]
		l.publishThrough(nodes...)
		waitBalanced(t, nodes...)
	}
	l.requireSound()
}

func TestARollingRestartToANewKeyRepeatsNothing(t *testing.T) {
	t.Parallel()
	first := blackbox.Start(t, clustered)
	nodes := []*blackbox.Server{first, first.Peer()}
	l := newLoad(t, tenantCount, nodes...).start()
	old, fresh := first.Env["HOOKLINE_ENCRYPTION_KEY"], blackbox.NewKey()
	for _, keys := range []string{old + "," + fresh, fresh + "," + old, fresh} {
		for i, node := range nodes {
			l.publishToAll(burstSize / 4)
			node.Stop()
			node.Restart(Env{"HOOKLINE_ENCRYPTION_KEY": keys})
			waitConnected(node, nodes[1-i], 1)
		}
	}
	l.requireSound()
}

func TestADeadNodesEndpointsResumeWithinFifteenSeconds(t *testing.T) {
	t.Parallel()
	survivor := blackbox.Start(t, clustered)
	victim := survivor.Peer()
	waitBalanced(t, survivor, victim)
	tenant, receiver := survivor.Tenant(t), blackbox.NewReceiver(t)
	const endpoints = 40 // one at least is the victim's, but for a chance in 2^40
	tenant.Endpoints(endpoints, func(int) J { return receiver.Fields() })
	victim.Kill()
	killed := time.Now()
	tenant.Publish("order.paid", `{}`)
	last := receiver.WaitRequests(endpoints)[endpoints-1]
	t.Logf("resumed after %v", last.At.Sub(killed))
	require.Less(t, last.At.Sub(killed), 15*time.Second)
	waitBalanced(t, survivor)
}

func TestANodeThatDroppedOutReturnsAsANewMember(t *testing.T) {
	t.Parallel()
	witness := blackbox.Start(t, clustered)
	sleeper := witness.Peer()
	before := waitConnected(witness, sleeper, 1)
	sleeper.Freeze()
	witness.WaitOutput(`"a node left the cluster".*` + before)
	connections := strings.Count(witness.Stderr(), "connected to a node")
	sleeper.Thaw()
	require.NotEqual(t, before, waitConnected(witness, sleeper, connections+1))
	waitBalanced(t, witness, sleeper)
}

func TestNodesThatCannotReachEachOtherGoOnDelivering(t *testing.T) {
	t.Parallel()
	first := blackbox.Start(t, clustered, Env{"HOOKLINE_CLUSTER_ADVERTISE": silentPort(t)})
	second := first.Peer(Env{"HOOKLINE_CLUSTER_ADVERTISE": silentPort(t)})
	l := newLoad(t, tenantCount, first, second).start()
	for _, node := range []*blackbox.Server{first, second} {
		node.WaitOutput("cannot reach a node")
	}
	waitBalanced(t, first, second)
	l.requireSound()
	first.Stop()
	waitBalanced(t, second)
}

func TestAnyNodeTakesAnyRequest(t *testing.T) {
	t.Parallel()
	first := blackbox.Start(t, clustered)
	nodes := []*blackbox.Server{first, first.Peer(), first.Peer()}
	waitBalanced(t, nodes...)
	for i, node := range nodes {
		held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
		tenant, receiver := node.Tenant(t), blackbox.NewReceiver(t, held)
		id := tenant.Endpoint(receiver, J{"status": "paused", "timeout": "30s"}).ID
		next, last := nodes[(i+1)%3].TenantNamed(t, tenant.Name), nodes[(i+2)%3].TenantNamed(t, tenant.Name)
		message := next.Publish("order.paid", `{}`)
		last.EndpointWithID(id).Update(J{"status": "active"})
		for _, asked := range []blackbox.Tenant{tenant, next, last} {
			asked.EndpointWithID(id).WaitDeliveries("in_flight")
		}
		release()
		next.EndpointWithID(id).WaitDeliveries("succeeded")
		last.EndpointWithID(id).Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
		tenant.EndpointWithID(id).WaitDeliveries("succeeded", "succeeded")
		require.Equal(t, []string{message, message}, receiver.IDs())
	}
}

func TestEveryPartitionHasOneOwnerAmongMixedProcesses(t *testing.T) {
	t.Parallel()
	loner := blackbox.Start(t)
	waitBalanced(t, loner)
	first, second := loner.Peer(clustered), loner.Peer(clustered)
	silent := loner.Peer(clustered, Env{"HOOKLINE_DELIVERY": "off"})
	database := connect(t, loner.Env["HOOKLINE_DATABASE_URL"])
	l := newLoad(t, tenantCount, silent, loner, first, second).start()
	allHeldBy := func(nodes int) {
		t.Helper()
		blackbox.WaitEqual(t, [2]int{partitions + 1, nodes}, "the leases and their holders", func() [2]int { return holders(t, database) })
		l.catchUp()
	}
	allHeldBy(1)
	require.NotContains(t, loner.Stderr(), "listening for other nodes")

	loner.Stop()
	waitBalanced(t, first, second)
	allHeldBy(2)

	loner.Restart()
	first.Stop() // the other member and the loner both want what it had
	l.catchUp()
	second.Stop()
	waitBalanced(t, loner)
	allHeldBy(1)
	l.requireSound()
	require.Zero(t, share(silent))
}

func TestABadClusterAddressStopsTheStartWithTheRemedy(t *testing.T) {
	t.Parallel()
	env := blackbox.ServerEnv(t)
	for remedy, settings := range map[string]Env{
		"set HOOKLINE_CLUSTER_LISTEN to a free port": {"HOOKLINE_CLUSTER_LISTEN": silentPort(t)},
		"set HOOKLINE_CLUSTER_ADVERTISE":             {"HOOKLINE_CLUSTER_LISTEN": ":7946"},
		"set HOOKLINE_CLUSTER_LISTEN too":            {"HOOKLINE_CLUSTER_ADVERTISE": "127.0.0.1:7946"},
	} {
		serve := blackbox.Command{Args: []string{"serve"}, Env: env.With(settings)}.Run(t)
		require.Equal(t, 1, serve.ExitCode())
		require.Contains(t, serve.Output(), remedy)
	}
}
