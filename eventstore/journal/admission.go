package journal

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

const (
	// maxQueuedBytes may wait for the appender. A message counts as its data and queuedMessageBytes.
	maxQueuedBytes     = 96 << 20
	queuedMessageBytes = 3 << 10
	// maxQueuedChanges bounds the waiting requests that are not publishes. Each actor bounds its own outcomes.
	maxQueuedChanges = 4096
	// maxLead is how many deliveries a tenant may be ahead of the router. A message counts as one at least.
	maxLead = 20_000

	// AdmissionWait lets a burst slow down instead of failing.
	AdmissionWait       = 2 * time.Second
	maxWaitingPublishes = 4096
	// catchUpTime is the lead at which the router is about to catch up with a tenant.
	catchUpTime = 50 * time.Millisecond
)

// admission decides whether a publish may queue for the appender.
type admission struct {
	queue, lead, changes *fair.Share

	mu sync.Mutex
	// deferred holds what this process has appended and the router has not reached.
	deferred map[engine.Tenant]*deferredRuns
}

type deferredRuns struct {
	// runs are in log order.
	runs []deferredRun
	// routed is closed when none is left.
	routed chan struct{}
}

type deferredRun struct {
	last engine.Position
	lead int64
	at   time.Time
}

// ticket is what an admitted publish holds. All of it is charged to the tenant of its first message.
type ticket struct {
	tenant      engine.Tenant
	bytes, lead int64
}

func newAdmission() *admission {
	return &admission{
		queue:    fair.New(fair.Rule{Capacity: maxQueuedBytes, MaxWaiting: maxWaitingPublishes}),
		lead:     fair.New(fair.Rule{PerTenant: maxLead, MaxWaiting: maxWaitingPublishes}),
		changes:  fair.New(fair.Rule{Capacity: maxQueuedChanges}),
		deferred: map[engine.Tenant]*deferredRuns{},
	}
}

// admit waits so long for room. The ticket is given back with appended.
func (a *admission) admit(ctx context.Context, patience time.Duration, messages []*engine.Message, p *proposal) (ticket, error) {
	t := ticket{messages[0].Tenant, int64(payloadBytes(messages) + queuedMessageBytes*len(messages)), int64(max(p.deliveries, len(messages)))}
	if p.matched {
		a.letRouterCatchUp(t.tenant)
	}
	hasLead := a.lead.TryAcquire(t.tenant, t.lead)
	if hasLead && a.queue.TryAcquire(t.tenant, t.bytes) {
		return t, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !hasLead && a.lead.Acquire(ctx, t.tenant, t.lead) != nil {
		return t, engine.ErrOverloaded
	}
	if a.queue.Acquire(ctx, t.tenant, t.bytes) != nil {
		a.lead.Release(t.tenant, t.lead)
		return t, engine.ErrOverloaded
	}
	return t, nil
}

// letRouterCatchUp holds a publish back for a moment if the router has nearly reached
// its tenant's last message. Each would else be deferred because of the one before, for ever.
func (a *admission) letRouterCatchUp(tenant engine.Tenant) {
	a.mu.Lock()
	waiting, left := a.deferred[tenant], time.Duration(0)
	if waiting != nil {
		left = catchUpTime - time.Since(waiting.runs[0].at)
	}
	a.mu.Unlock()
	if left > 0 {
		select {
		case <-waiting.routed:
		case <-time.After(left):
		}
	}
}

// appended takes a ticket back. The lead lasts until the router has passed deferredThrough, unless that is zero.
func (a *admission) appended(t ticket, deferredThrough engine.Position) {
	a.queue.Release(t.tenant, t.bytes)
	if deferredThrough == 0 {
		a.lead.Release(t.tenant, t.lead)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.deferred[t.tenant] == nil {
		a.deferred[t.tenant] = &deferredRuns{routed: make(chan struct{})}
	}
	waiting := a.deferred[t.tenant]
	waiting.runs = append(waiting.runs, deferredRun{deferredThrough, t.lead, time.Now()})
}

// behind returns the tenants that have a lead.
func (a *admission) behind() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	tenants := make([]string, 0, len(a.deferred))
	for tenant := range a.deferred {
		tenants = append(tenants, string(tenant))
	}
	return tenants
}

// forgetLeads counts everything as routed.
func (a *admission) forgetLeads() {
	for _, tenant := range a.behind() {
		a.routed(engine.Tenant(tenant), 0, time.Now())
	}
}

// routed takes the answer to a question that was asked at some time: where a tenant's deferred messages begin, or zero.
func (a *admission) routed(tenant engine.Tenant, deferredFrom engine.Position, asked time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting := a.deferred[tenant]
	if waiting == nil {
		return
	}
	var lead int64
	waiting.runs = slices.DeleteFunc(waiting.runs, func(run deferredRun) bool {
		// By time, not by position, which a failover may give out again.
		passed := run.last < deferredFrom || (deferredFrom == 0 && !run.at.After(asked))
		if passed {
			lead += run.lead
		}
		return passed
	})
	if len(waiting.runs) == 0 {
		delete(a.deferred, tenant)
		close(waiting.routed)
	}
	a.lead.Release(tenant, lead)
}
