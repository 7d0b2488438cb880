package actors

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/hookline/hookline/engine"
)

const (
	// smallPayload is the most that an attempt carries without asking: the slots bound those.
	smallPayload = 16 << 10
	// The larger payloads in flight: of an endpoint, of a tenant, and of all.
	endpointCargo = 16 << 20
	tenantCargo   = 64 << 20
	nodeCargo     = 128 << 20
)

// cargo bounds the memory of large payloads in flight. Attempts of one message
// share one copy, which counts once for the tenant and the node, so a receiver
// that hangs takes little from the others. Whoever waits is served in turn.
type cargo struct {
	room *semaphore.Weighted

	mu      sync.Mutex
	parcels map[engine.MessageID]*parcel
	tenants map[engine.Tenant]*tenantRoom
}

// parcel is one large message, from the first attempt that wants it to the end of the last.
type parcel struct {
	id     engine.MessageID
	tenant engine.Tenant
	size   int64

	// users is guarded by the cargo's mutex.
	users int
	// settled is closed once the parcel has its room, or err says why not.
	settled chan struct{}
	err     error

	packing sync.Once
	message *engine.Message
}

type tenantRoom struct {
	*semaphore.Weighted
	parcels int
}

func newCargo() *cargo {
	return &cargo{
		room:    semaphore.NewWeighted(nodeCargo),
		parcels: map[engine.MessageID]*parcel{}, tenants: map[engine.Tenant]*tenantRoom{},
	}
}

func isLarge(m *engine.Message) bool { return len(m.Data) > smallPayload }

// parcelFor describes a message without keeping its payload alive.
func parcelFor(m *engine.Message) *parcel {
	return &parcel{id: m.ID, tenant: m.Tenant, size: min(int64(len(m.Data)), endpointCargo), settled: make(chan struct{})}
}

// shared returns the copy of the message that all of the parcel's attempts send.
func (p *parcel) shared(m *engine.Message) *engine.Message {
	p.packing.Do(func() { p.message = m.Enveloped() })
	return p.message
}

// reserve waits for room at the endpoint, its tenant and the node. It returns
// the message's one parcel, which is wanted unless another attempt came first.
func (c *cargo) reserve(ctx context.Context, endpoint *semaphore.Weighted, wanted *parcel) (_ *parcel, release func(), err error) {
	if err := endpoint.Acquire(ctx, wanted.size); err != nil {
		return nil, nil, err
	}
	p, tenant := c.join(wanted)
	if p == wanted {
		if p.err = tenant.Acquire(ctx, p.size); p.err == nil {
			if p.err = c.room.Acquire(ctx, p.size); p.err != nil {
				tenant.Release(p.size)
			}
		}
		close(p.settled)
	}
	release = func() {
		c.leave(p)
		endpoint.Release(p.size)
	}
	select {
	case <-p.settled:
		err = p.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return p, release, nil
}

func (c *cargo) join(wanted *parcel) (*parcel, *tenantRoom) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.parcels[wanted.id]
	if p == nil {
		p, c.parcels[wanted.id] = wanted, wanted
		if c.tenants[p.tenant] == nil {
			c.tenants[p.tenant] = &tenantRoom{Weighted: semaphore.NewWeighted(tenantCargo)}
		}
		c.tenants[p.tenant].parcels++
	}
	p.users++
	return p, c.tenants[p.tenant]
}

// leave may read p.err as the last user, because the first leaves only after it has settled the parcel.
func (c *cargo) leave(p *parcel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.users--; p.users > 0 {
		return
	}
	delete(c.parcels, p.id)
	tenant := c.tenants[p.tenant]
	if p.err == nil {
		c.room.Release(p.size)
		tenant.Release(p.size)
	}
	if tenant.parcels--; tenant.parcels == 0 {
		delete(c.tenants, p.tenant)
	}
}
