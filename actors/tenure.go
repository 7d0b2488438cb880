package actors

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/eventstore"
)

// tenure is the time for which one lease is held. It ends once it has been
// told to and nothing that it began is outstanding; only then is the lease given up.
type tenure struct {
	lease eventstore.Lease
	began time.Time
	// ctx is that of all its requests.
	ctx    context.Context
	cancel context.CancelFunc
	// validUntil is the keeper's, shared by all tenures.
	validUntil *atomic.Pointer[time.Time]

	mu      sync.Mutex
	busy    int
	closing atomic.Bool
	// open ends with closing, and quiet is closed when nothing is busy any more either.
	open  context.Context
	close context.CancelFunc
	quiet chan struct{}
}

func newTenure(lease eventstore.Lease, validUntil *atomic.Pointer[time.Time]) *tenure {
	ctx, cancel := context.WithCancel(context.Background())
	open, closeOpen := context.WithCancel(ctx)
	return &tenure{
		lease: lease, began: time.Now(), ctx: ctx, cancel: cancel, validUntil: validUntil, open: open, close: closeOpen, quiet: make(chan struct{}),
	}
}

// maySend reads the clock itself: after a freeze, it may run before the timer that aborts the tenure.
func (t *tenure) maySend() bool { return t.ctx.Err() == nil && time.Now().Before(*t.validUntil.Load()) }

// enter begins a stretch of work that the tenure has to wait for, unless it is closing.
func (t *tenure) enter() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closing.Load() {
		return false
	}
	t.busy++
	return true
}

func (t *tenure) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy--; t.busy == 0 && t.closing.Load() {
		close(t.quiet)
	}
}

// drain lets what is in flight finish, and starts nothing more.
func (t *tenure) drain() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closing.Swap(true) {
		return
	}
	t.close()
	if t.busy == 0 {
		close(t.quiet)
	}
}

// abort cancels what is in flight too. Outcomes that are known are still stored, if the epoch allows.
func (t *tenure) abort() {
	t.drain()
	t.cancel()
}
