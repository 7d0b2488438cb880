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
	endpointPayloadBytes             = 16 << 20
	nodePayloadBytes, payloadReserve = 160 << 20, 32 << 20
)

// largePayloads bounds the memory of large payloads in flight. Attempts of one message share
// one copy, which counts once for the tenant, so a receiver that hangs takes little from the others.
type largePayloads struct {
	room *fair.Share

	mu   sync.Mutex
	byID map[engine.MessageID]*sharedPayload
}

// sharedPayload is one large message, from the first attempt that wants it to the end of the last.
type sharedPayload struct {
	id     engine.MessageID
	tenant engine.Tenant
	size   int64
	// users is guarded by the mutex of largePayloads.
	users int
	// settled is closed once the payload has its room, or err says why not.
	settled chan struct{}
	err     error

	mu      sync.Mutex
	message *engine.Message
	// erasures is the store's count from before the message was read.
	erasures int64
}

func newLargePayloads() *largePayloads {
	return &largePayloads{room: fair.New(fair.Rule{Capacity: nodePayloadBytes, Reserve: payloadReserve}), byID: map[engine.MessageID]*sharedPayload{}}
}

func isLarge(m *engine.Message) bool { return len(m.Data) > smallPayload }

func newSharedPayload(tenant engine.Tenant, id engine.MessageID, size int) *sharedPayload {
	return &sharedPayload{id: id, tenant: tenant, size: min(int64(size), endpointPayloadBytes), settled: make(chan struct{})}
}

// sizeOf returns that of a message which other attempts want, so that it need not be read to be weighed; else zero.
func (l *largePayloads) sizeOf(id engine.MessageID) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.byID[id]; p != nil {
		return int(p.size)
	}
	return 0
}

// shared returns the copy of the message that all of the payload's attempts send. It
// is read again only to see that it is still there, if any message has been erased.
func (p *sharedPayload) shared(erasures int64, load func() (*engine.Message, error)) (*engine.Message, error) {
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
// the message's one payload, which is wanted unless another attempt came first.
func (l *largePayloads) reserve(ctx context.Context, endpoint *semaphore.Weighted, wanted *sharedPayload) (_ *sharedPayload, release func(), err error) {
	if err := endpoint.Acquire(ctx, wanted.size); err != nil {
		return nil, nil, err
	}
	p := l.join(wanted)
	if p == wanted {
		p.err = l.room.Acquire(ctx, p.tenant, p.size)
		close(p.settled)
	}
	release = func() {
		l.leave(p)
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

func (l *largePayloads) join(wanted *sharedPayload) *sharedPayload {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.byID[wanted.id]
	if p == nil {
		p, l.byID[wanted.id] = wanted, wanted
	}
	p.users++
	return p
}

// leave may read p.err as the last user, because the first leaves only after it has settled the payload.
func (l *largePayloads) leave(p *sharedPayload) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.users--; p.users > 0 {
		return
	}
	delete(l.byID, p.id)
	if p.err == nil {
		l.room.Release(p.tenant, p.size)
	}
}
