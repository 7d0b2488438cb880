package eventstore

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
)

const (
	// What may wait for the appender. A tenant stops at half, which leaves room for the others.
	maxQueuedMessages = 32_000
	maxQueuedBytes    = 96 << 20
	// maxUnroutedDeliveries is how far a tenant may run ahead of the router.
	// Everyone's messages wait behind that much routing, so it is small.
	maxUnroutedDeliveries = 20_000
	// admissionPatience lets a burst slow down instead of failing.
	admissionPatience = 2 * time.Second
	maxWaitingBytes   = 64 << 20
	maxWaiters        = 4096
	maxFanOutsKept    = 10_000
)

// admission decides whether a publish may queue for the appender.
type admission struct {
	mu      sync.Mutex
	queued  load
	tenants map[engine.Tenant]*tenantLoad
	// unrouted lists what this process appended beyond the router's offset, in log order.
	unrouted      []unroutedRun
	routedThrough engine.Position
	// fanOut is the cost of routing a message, in deliveries, for tenants where that is much more than one.
	fanOut map[engine.Tenant]int

	waiters      []*waiter
	waitingBytes int
}

type load struct{ messages, bytes int }

type tenantLoad struct {
	queued   load
	unrouted int
}

type unroutedRun struct {
	tenant engine.Tenant
	last   engine.Position
	count  int
}

type waiter struct {
	tenant   engine.Tenant
	load     load
	admitted chan struct{}
}

func newAdmission() *admission {
	return &admission{tenants: map[engine.Tenant]*tenantLoad{}, fanOut: map[engine.Tenant]int{}}
}

// admit charges the messages to the tenant of the first, waiting a little for
// room. The caller releases them when they have left the appender's queue.
func (a *admission) admit(ctx context.Context, messages []*engine.Message) (release func(), err error) {
	tenant, cost := messages[0].Tenant, load{len(messages), payloadBytes(messages)}
	release = func() { a.release(tenant, cost) }
	a.mu.Lock()
	if a.take(tenant, cost) {
		a.mu.Unlock()
		return release, nil
	}
	if len(a.waiters) >= maxWaiters || a.waitingBytes >= maxWaitingBytes {
		a.mu.Unlock()
		return nil, ErrOverloaded
	}
	w := &waiter{tenant, cost, make(chan struct{})}
	a.waiters, a.waitingBytes = append(a.waiters, w), a.waitingBytes+cost.bytes
	a.mu.Unlock()

	select {
	case <-w.admitted:
	case <-ctx.Done():
	case <-time.After(admissionPatience):
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if index := slices.Index(a.waiters, w); index >= 0 {
		a.waiters, a.waitingBytes = slices.Delete(a.waiters, index, index+1), a.waitingBytes-cost.bytes
		return nil, ErrOverloaded
	}
	return release, nil
}

// take looks at what is there already, not at what is asked for, so the largest request can get in too.
func (a *admission) take(tenant engine.Tenant, cost load) bool {
	if a.queued.messages >= maxQueuedMessages || a.queued.bytes >= maxQueuedBytes {
		return false
	}
	t := a.tenant(tenant)
	if t.queued.messages >= maxQueuedMessages/2 || t.queued.bytes >= maxQueuedBytes/2 ||
		(t.queued.messages+t.unrouted)*max(1, a.fanOut[tenant]) >= maxUnroutedDeliveries {
		return false
	}
	t.queued.add(cost, 1)
	a.queued.add(cost, 1)
	return true
}

func (l *load) add(other load, sign int) {
	l.messages += sign * other.messages
	l.bytes += sign * other.bytes
}

func (a *admission) tenant(name engine.Tenant) *tenantLoad {
	t := a.tenants[name]
	if t == nil {
		t = &tenantLoad{}
		a.tenants[name] = t
	}
	return t
}

func (a *admission) forgetIfIdle(name engine.Tenant) {
	if *a.tenant(name) == (tenantLoad{}) {
		delete(a.tenants, name)
	}
}

func (a *admission) release(tenant engine.Tenant, cost load) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.queued.add(cost, -1)
	a.tenant(tenant).queued.add(cost, -1)
	a.forgetIfIdle(tenant)
	a.admitWaiters()
}

func (a *admission) admitWaiters() {
	a.waiters = slices.DeleteFunc(a.waiters, func(w *waiter) bool {
		if !a.take(w.tenant, w.load) {
			return false
		}
		a.waitingBytes -= w.load.bytes
		close(w.admitted)
		return true
	})
}

func (a *admission) appended(messages []*engine.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, m := range messages {
		if m.Position <= a.routedThrough {
			continue
		}
		a.tenant(m.Tenant).unrouted++
		if last := len(a.unrouted) - 1; i > 0 && last >= 0 && a.unrouted[last].tenant == m.Tenant {
			a.unrouted[last].last = m.Position
			a.unrouted[last].count++
		} else {
			a.unrouted = append(a.unrouted, unroutedRun{m.Tenant, m.Position, 1})
		}
	}
}

func (a *admission) routed(through engine.Position, fanOut map[engine.Tenant]int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.routedThrough = max(a.routedThrough, through)
	if len(a.fanOut) > maxFanOutsKept {
		clear(a.fanOut)
	}
	done := 0
	for ; done < len(a.unrouted) && a.unrouted[done].last <= through; done++ {
		run := a.unrouted[done]
		a.tenant(run.tenant).unrouted -= run.count
		a.forgetIfIdle(run.tenant)
		if _, still := fanOut[run.tenant]; !still {
			delete(a.fanOut, run.tenant)
		}
	}
	a.unrouted = slices.Delete(a.unrouted, 0, done)
	for tenant, cost := range fanOut {
		a.fanOut[tenant] = cost
	}
	a.admitWaiters()
}
