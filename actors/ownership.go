package actors

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
)

// ownership is the time for which one lease is held. It ends once it has been
// told to and nothing that it began is outstanding; only then is the lease given up.
type ownership struct {
	lease engine.Lease
	began time.Time
	// ctx is that of all its requests.
	ctx    context.Context
	cancel context.CancelFunc
	// validUntil is the lease loop's, shared by all ownerships.
	validUntil *atomic.Pointer[time.Time]

	mu      sync.Mutex
	busy    int
	closing atomic.Bool
	// open ends with closing, and quiet is closed when nothing is busy any more either.
	open  context.Context
	close context.CancelFunc
	quiet chan struct{}
}

func newOwnership(lease engine.Lease, validUntil *atomic.Pointer[time.Time]) *ownership {
	ctx, cancel := context.WithCancel(context.Background())
	open, closeOpen := context.WithCancel(ctx)
	return &ownership{
		lease: lease, began: time.Now(), ctx: ctx, cancel: cancel, validUntil: validUntil, open: open, close: closeOpen, quiet: make(chan struct{}),
	}
}

// maySend reads the clock itself: after a freeze, it may run before the timer that aborts the ownership.
func (o *ownership) maySend() bool {
	return o.ctx.Err() == nil && time.Now().Before(*o.validUntil.Load())
}

// enter begins a stretch of work that the ownership has to wait for, unless it is closing.
func (o *ownership) enter() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closing.Load() {
		return false
	}
	o.busy++
	return true
}

func (o *ownership) leave() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.busy--; o.busy == 0 && o.closing.Load() {
		close(o.quiet)
	}
}

// drain lets what is in flight finish, and starts nothing more.
func (o *ownership) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closing.Swap(true) {
		return
	}
	o.close()
	if o.busy == 0 {
		close(o.quiet)
	}
}

// abort cancels what is in flight too. Outcomes that are known are still stored, if the epoch allows.
func (o *ownership) abort() {
	o.drain()
	o.cancel()
}
