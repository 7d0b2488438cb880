package faults

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const (
	nodeCount, rigTenants = 3, 2
	// role is what the nodes log in as. No limit binds a superuser.
	role = "app"
	// fewestConnections is the least that a node can be set to. All but the first are.
	fewestConnections = 6
)

// rig is a cluster under load, in which every part can be broken.
type rig struct {
	t        *testing.T
	postgres *pgtest.Server
	nodes    []*blackbox.Server
	// networks lie between each node and Postgres.
	networks []*pgtest.Proxy
	load     *load
}

// newRig runs a program, or this tree's binary if that is empty.
func newRig(t *testing.T, program string) *rig {
	t.Helper()
	r := &rig{t: t, postgres: pgtest.NewServer(t)}
	r.execute(fmt.Sprintf("CREATE ROLE %s LOGIN; ALTER DATABASE postgres OWNER TO %[1]s", role))
	env := blackbox.ServerEnv(t, clustered, blackbox.TrustReceivers(t), Env{"HOOKLINE_DATABASE_URL": "", "HOOKLINE_LEASE": lease.String()})
	for range nodeCount {
		network := r.postgres.NewProxy()
		address, err := url.Parse(network.URL())
		require.NoError(t, err)
		address.User = url.User(role)
		r.networks = append(r.networks, network)
		r.nodes = append(r.nodes, blackbox.StartProgram(t, program, env, Env{"HOOKLINE_DATABASE_URL": address.String()}))
		env["HOOKLINE_DATABASE_CONNECTIONS"] = strconv.Itoa(fewestConnections)
	}
	t.Cleanup(r.showLapses)
	waitBalanced(t, r.nodes...)
	r.load = newLoad(t, rigTenants, r.nodes...).start()
	return r
}

var lapseLine = regexp.MustCompile(`"time":"[^T]+T([^"]+)Z"[^\n]*could not renew the lease`)

// showLapses helps to read a failure: a lease that lapses where no fault explains it is the machine's doing, or a bug.
func (r *rig) showLapses() {
	if !r.t.Failed() {
		return
	}
	for i, node := range r.nodes {
		for _, line := range lapseLine.FindAllStringSubmatch(node.Stderr(), -1) {
			r.t.Logf("%s the lease of node %d lapsed", line[1], i)
		}
	}
}

// execute runs statements as the superuser.
func (r *rig) execute(statements string) {
	conn := connect(r.t, r.postgres.URL())
	defer conn.Close(r.t.Context())
	_, err := conn.Exec(r.t.Context(), statements)
	require.NoError(r.t, err)
}

// suffer injects the faults in turn, until deliveries stop. It returns how long the cluster took to catch up after each was undone.
func (r *rig) suffer(faults []fault) (recoveries []time.Duration) {
	for i, f := range faults {
		if r.load.verdict != nil {
			break
		}
		r.t.Logf("%s fault %d: %s (node %d)", time.Now().UTC().Format("15:04:05.000"), i+1, f.name, f.victim)
		r.load.begin(f.name, f.graceful)
		if !f.calm {
			r.load.publishToAll(burstSize)
			time.Sleep(f.delay)
		}
		f.inject(r, f)
		undone := time.Now()
		r.load.catchUp()
		recoveries = append(recoveries, time.Since(undone))
		// Repeats are charged to the open episode, so it lasts until the partitions have come to rest.
		waitBalanced(r.t, r.nodes...)
		r.load.catchUp()
	}
	return recoveries
}
