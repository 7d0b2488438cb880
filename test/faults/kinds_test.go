package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// lease is how long a node may be silent before the others take over. A shorter one speeds up the faults that
// wait it out, but on a starved machine it lapses by itself, and the repeats are charged to no fault.
var lease = flag.Duration("faults.lease", 4*time.Second, "HOOKLINE_LEASE in the run of faults, whose lengths scale with it")

// kind is a way to break things. inject returns once it has undone what it did.
type kind struct {
	name     string
	graceful bool
	// calm says that it brings its own load, in place of the burst.
	calm   bool
	inject func(*rig, fault)
}

// fault is all that a seed decides about one injection.
type fault struct {
	kind
	victim int
	// delay is how far into a burst it strikes; span is for the kind to use.
	delay, span time.Duration
}

var kinds = []kind{
	{name: "node killed, others take over", inject: func(r *rig, f fault) {
		victim := r.nodes[f.victim]
		victim.Kill()
		waitBalanced(r.t, except(r.nodes, victim)...)
		victim.Restart()
	}},
	{name: "node killed and restarted at once", inject: func(r *rig, f fault) {
		r.nodes[f.victim].Kill()
		r.nodes[f.victim].Restart()
	}},
	{name: "node frozen past its lease", inject: func(r *rig, f fault) {
		victim := r.nodes[f.victim]
		victim.Freeze()
		waitBalanced(r.t, except(r.nodes, victim)...)
		time.Sleep(f.span / 4)
		victim.Thaw()
	}},
	{name: "node frozen until about the end of its lease", inject: func(r *rig, f fault) {
		r.nodes[f.victim].Freeze()
		time.Sleep(*lease*5/8 + f.span/2)
		r.nodes[f.victim].Thaw()
	}},
	{name: "Postgres restarted", inject: func(r *rig, f fault) {
		r.postgres.Stop()
		time.Sleep(f.span)
		r.postgres.Start()
	}},
	{name: "Postgres crashed", inject: func(r *rig, f fault) {
		r.postgres.Crash()
		time.Sleep(f.span)
		r.postgres.Start()
	}},
	{name: "Postgres crashed and a node killed", inject: func(r *rig, f fault) {
		r.postgres.Crash()
		time.Sleep(f.span / 4)
		r.nodes[f.victim].Kill()
		r.postgres.Start()
		r.nodes[f.victim].Restart()
	}},
	{name: "all connections cut, five times", inject: func(r *rig, f fault) {
		for range 5 {
			for _, network := range r.networks {
				network.Cut()
			}
			time.Sleep(f.span / 20)
		}
	}},
	{name: "node's connections stalled past its lease", inject: func(r *rig, f fault) {
		r.networks[f.victim].Stall()
		waitBalanced(r.t, except(r.nodes, r.nodes[f.victim])...)
		r.networks[f.victim].Resume()
	}},
	{name: "node's open connections silent for good", inject: func(r *rig, f fault) {
		r.networks[f.victim].Strand()
	}},
	{name: "rolling restart", graceful: true, inject: func(r *rig, f fault) {
		rollingRestart(r.load, slices.Concat(r.nodes[f.victim:], r.nodes[:f.victim])...)
	}},
	{name: "receivers hang up", inject: func(r *rig, _ fault) {
		for _, s := range r.load.sinks {
			s.receiver.HangUp()
		}
	}},
	{name: "broker killed", graceful: true, calm: true, inject: func(r *rig, f fault) { r.withoutBroker(f, func() {}) }},
	{name: "broker and all nodes killed", calm: true, inject: func(r *rig, f fault) {
		r.withoutBroker(f, func() {
			for _, node := range r.nodes {
				node.Kill()
			}
			for _, node := range r.nodes {
				node.Restart()
			}
		})
	}},
	{name: "role short of connections", inject: limitConnections},
	{name: "hostile tenant", graceful: true, calm: true, inject: func(r *rig, _ fault) {
		r.besideAHostileTenant(func() {})
	}},
	{name: "hostile tenant and a node killed", calm: true, inject: func(r *rig, f fault) {
		r.besideAHostileTenant(func() {
			r.nodes[f.victim].Kill()
			r.nodes[f.victim].Restart()
		})
	}},
	{name: lossOfABurst, calm: true, inject: loseABurst},
	{name: lossOfAttempts, calm: true, inject: loseOnlyAttempts},
	{name: lossOfAVerdict, calm: true, inject: loseOneVerdict},
	{name: "failover that loses a handover", calm: true, inject: loseAHandover},
	{name: "failover while a node is frozen", calm: true, inject: loseBehindANodesBack},
}

// limitConnections leaves the nodes too few connections for a while, and then just as many as they say they need.
func limitConnections(r *rig, f fault) {
	limit := func(count int) { r.execute(fmt.Sprintf("ALTER ROLE %s CONNECTION LIMIT %d", role, count)) }
	limit(1 + r.load.draw(2*fewestConnections))
	for _, network := range r.networks {
		network.Cut()
	}
	time.Sleep(f.span)
	limit(nodeCount * fewestConnections)
	r.load.catchUp()
	limit(-1)
}

func rollingRestart(l *load, nodes ...*blackbox.Server) {
	for _, node := range nodes {
		node.Stop()
		l.publishToAll(burstSize / 4)
		node.Restart()
	}
}

// plan draws count faults. A longer plan begins with the shorter one of the same seed.
func plan(kinds []kind, seed uint64, count int) []fault {
	random := rand.New(rand.NewPCG(seed, 1))
	var faults []fault
	for len(faults) < count {
		for _, i := range random.Perm(len(kinds)) {
			faults = append(faults, fault{
				kind: kinds[i], victim: random.IntN(nodeCount),
				delay: time.Duration(random.Int64N(int64(200 * time.Millisecond))), span: time.Duration(random.Int64N(int64(*lease * 5 / 4))),
			})
		}
	}
	return faults[:count]
}
