package actors

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

const (
	// smallPayload is the most that an attempt carries without asking: the slots bound those.
	smallPayload = 16 << 10
	// The larger payloads in flight: of an endpoint, and of all, with the part of that which is kept for tenants that have few.
	endpointCargo           = 16 << 20
	nodeCargo, cargoReserve = 160 << 20, 32 << 20
)

// cargo bounds the memory of large payloads in flight. Attempts of one message share
// one copy, which counts once for the tenant, so a receiver that hangs takes little from the others.
type cargo struct {
	room *fair.Share

	mu      sync.Mutex
	parcels map[engine.MessageID]*parcel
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

	mu      sync.Mutex
	message *engine.Message
	// erasures is the store's count from before the message was read.
	erasures int64
}

func newCargo() *cargo {
	return &cargo{room: fair.New(fair.Rule{Capacity: nodeCargo, Reserve: cargoReserve}), parcels: map[engine.MessageID]*parcel{}}
}

func isLarge(m *engine.Message) bool { return len(m.Data) > smallPayload }

func newParcel(tenant engine.Tenant, id engine.MessageID, size int) *parcel {
	return &parcel{id: id, tenant: tenant, size: min(int64(size), endpointCargo), settled: make(chan struct{})}
}

// sizeOf returns that of a message which other attempts want, so that it need not be read to be weighed; else zero.
func (c *cargo) sizeOf(id engine.MessageID) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.parcels[id]; p != nil {
		return int(p.size)
	}
	return 0
}

// shared returns the copy of the message that all of the parcel's attempts send. It
// is read again only to see that it is still there, if any message has been erased.
func (p *parcel) shared(erasures int64, load func() (*engine.Message, error)) (*engine.Message, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.message == nil || erasures > p.erasures {
		m, err := load()
		if err != nil {
			return nil, err
		}
		if p.erasures = erasures; p.message == nil {
			p.message = m.Enveloped()
		}
	}
	return p.message, nil
}

// reserve waits for room at the endpoint and in its tenant's share. It returns
// the message's one parcel, which is wanted unless another attempt came first.
func (c *cargo) reserve(ctx context.Context, endpoint *semaphore.Weighted, wanted *parcel) (_ *parcel, release func(), err error) {
	if err := endpoint.Acquire(ctx, wanted.size); err != nil {
		return nil, nil, err
	}
	p := c.join(wanted)
	if p == wanted {
		p.err = c.room.Acquire(ctx, p.tenant, p.size)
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

func (c *cargo) join(wanted *parcel) *parcel {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.parcels[wanted.id]
	if p == nil {
		p, c.parcels[wanted.id] = wanted, wanted
	}
	p.users++
	return p
}

// leave may read p.err as the last user, because the first leaves only after it has settled the parcel.
func (c *cargo) leave(p *parcel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.users--; p.users > 0 {
		return
	}
	delete(c.parcels, p.id)
	if p.err == nil {
		c.room.Release(p.tenant, p.size)
	}
}
