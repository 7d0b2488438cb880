package actors

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// hastenMisdated looks for retries that a wrong clock has planned, until ctx ends: once at the start, and after
// a jump for the time of a lease, within which the other nodes have followed it too.
func (r *router) hastenMisdated(ctx context.Context) {
	nodes := r.node.store.Nodes
	steps, until, owed := nodes.ClockSteps(), time.Now(), true
	for wait.Sleep(ctx, nodes.Intervals().Poll) {
		if now := nodes.ClockSteps(); now != steps {
			steps, until, owed = now, time.Now().Add(nodes.Intervals().Lease), true
		}
		if !owed {
			continue
		}
		last := time.Now().After(until)
		done, err := r.routing.HastenMisdated(ctx)
		r.node.store.Failures.ReportFor(failures.Routing, "retries that a wrong clock has planned", err)
		owed = !done || !last
	}
}
