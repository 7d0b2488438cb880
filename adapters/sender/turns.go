package sender

import (
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/fair"
)

const (
	turnsPerProcessor = 16
	maxLookups        = 256
	// lookupTurn is how long a lookup counts as work for the resolver. After that it only waits for a slow name server.
	lookupTurn = 100 * time.Millisecond
)

// turns shares among tenants what it takes to make a connection. No turn is
// held while a peer is slow, so hosts that stay silent take none.
type turns struct {
	// computing is the processors' time for dials and handshakes.
	computing *fair.Share
	// beginning lets only a few of a tenant's new connections stand in line for
	// that. Those that are half made then come first, and no receiver gives up on them.
	beginning *fair.Share
	// lookups keeps one tenant's burst from flooding the resolver.
	lookups *fair.Share
	// spareSockets lets attempts open two sockets at once, to look up or to dial. Without one, they go one by one.
	spareSockets *fair.Share
}

func newTurns(spareSockets int) turns {
	capacity := turnsPerProcessor * int64(runtime.GOMAXPROCS(0))
	return turns{
		computing:    fair.New(fair.Rule{Capacity: capacity}),
		beginning:    fair.New(fair.Rule{Capacity: math.MaxInt32, PerTenant: capacity / 4}),
		lookups:      fair.New(fair.Rule{Capacity: maxLookups}),
		spareSockets: fair.New(fair.Rule{Capacity: int64(spareSockets)}),
	}
}

func (a *attempt) acquire(share *fair.Share) (err error) {
	if share.TryAcquire(a.tenant(), 1) {
		return nil
	}
	a.offTheClock(func() time.Duration {
		err = share.Acquire(a.ctx, a.tenant(), 1)
		return 0
	})
	return err
}

// compute returns with a turn at the processors, which endComputing gives back.
func (t *turns) compute(a *attempt) error {
	if err := a.acquire(t.computing); err != nil {
		return err
	}
	// Work that never blocks would not meet in the share at all: it would queue
	// in Go's scheduler, which knows no tenants. So let the others get as far as this.
	a.offTheClock(func() time.Duration {
		runtime.Gosched()
		return 0
	})
	return nil
}

func (t *turns) endComputing(a *attempt) { t.computing.Release(a.tenant(), 1) }

// begin returns nil when the attempt may start on a new connection, unless spare has found one after the
// wait. In a burst that spares most attempts a connection of their own.
func (t *turns) begin(a *attempt, spare func() *connection) (*connection, error) {
	if err := a.acquire(t.beginning); err != nil {
		return nil, err
	}
	defer t.beginning.Release(a.tenant(), 1)
	if c := spare(); c != nil {
		return c, nil
	}
	if err := t.compute(a); err != nil {
		return nil, err
	}
	t.endComputing(a)
	return nil, nil
}

// lookUp returns a function that ends the turn, which also ends by itself.
func (t *turns) lookUp(a *attempt) (end func(), err error) {
	if err := a.acquire(t.lookups); err != nil {
		return nil, err
	}
	tenant := a.tenant()
	release := sync.OnceFunc(func() { t.lookups.Release(tenant, 1) })
	timer := time.AfterFunc(lookupTurn, release)
	return func() {
		timer.Stop()
		release()
	}, nil
}
