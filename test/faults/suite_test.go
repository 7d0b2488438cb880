package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const nodeCount, tenantCount = 3, 4

// rig is a cluster under load, in which every part can be broken.
type rig struct {
	t        *testing.T
	postgres *pgtest.Server
	nodes    []*blackbox.Server
	// networks lie between each node and Postgres.
	networks []*pgtest.Proxy
	load     *load
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, postgres: pgtest.NewServer(t)}
	env := blackbox.ServerEnv(t, clustered, Env{"HOOKLINE_DATABASE_URL": "", "HOOKLINE_LEASE": lease.String()})
	for range nodeCount {
		network := r.postgres.NewProxy()
		r.networks = append(r.networks, network)
		r.nodes = append(r.nodes, blackbox.Start(t, env, Env{"HOOKLINE_DATABASE_URL": network.URL()}))
	}
	waitBalanced(t, r.nodes...)
	r.load = newLoad(t, tenantCount, r.nodes...).start()
	return r
}

// suffer injects a fault in the middle of a burst, and returns how long the cluster took to catch up after it was undone.
func (r *rig) suffer(f fault) time.Duration {
	r.load.begin(f.name, f.graceful)
	r.load.publishToAll(burstSize)
	time.Sleep(f.delay)
	f.inject(r, f)
	undone := time.Now()
	r.load.catchUp()
	recovery := time.Since(undone)
	// Repeats are charged to the open episode, so it lasts until the partitions have come to rest.
	waitBalanced(r.t, r.nodes...)
	r.load.catchUp()
	return recovery
}

func TestGuaranteesHoldThroughFaults(t *testing.T) {
	t.Parallel()
	t.Logf("-faults.seed=%d -faults.count=%d -faults.lease=%v", *seed, *faultCount, *lease)
	r, faults := newRig(t), plan(*seed, *faultCount)
	recoveries := make([]time.Duration, len(faults))
	for i, f := range faults {
		t.Logf("fault %d: %s (node %d)", i+1, f.name, f.victim)
		recoveries[i] = r.suffer(f)
	}
	report := r.load.requireSound()
	t.Logf("%d messages, %d deliveries, %d requests sent again by producers\n%s",
		len(r.load.messages), report.Deliveries, r.load.resent.Load(), summary(faults, recoveries, report))
	requireProjectionsMatch(t, r.nodes[0])
}

func summary(faults []fault, recoveries []time.Duration, report Report) string {
	var table strings.Builder
	table.WriteString("| Fault | Times | Repeats | Most at one endpoint in one fault | Slowest catch-up |\n|---|---|---|---|---|\n")
	for _, k := range kinds {
		var (
			times, repeats, most int
			slowest              time.Duration
		)
		for i, f := range faults {
			if f.name == k.name {
				times, repeats = times+1, repeats+report.Repeats[i].Total
				most, slowest = max(most, report.Repeats[i].MostAtOneEndpoint), max(slowest, recoveries[i])
			}
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %d | %.1f s |\n", k.name, times, repeats, most, slowest.Seconds())
	}
	return table.String()
}
