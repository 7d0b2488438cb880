package actors

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
)

// ownership is the work under one lease. Once it closes, the lease is given up but for the
// endpoints that are busy. It ends when none is.
type ownership struct {
	lease engine.Lease
	began time.Time
	// ctx is that of all its requests, and abort cancels them. Outcomes that are known are still stored, if the epoch allows.
	ctx   context.Context
	abort context.CancelFunc
	// open ends with ctx, or with drain, which lets what is in flight finish.
	open  context.Context
	drain context.CancelFunc
	// validUntil is the lease loop's, shared by all ownerships.
	validUntil *atomic.Pointer[time.Time]

	mu   sync.Mutex
	busy map[engine.EndpointID]bool
	left sync.Cond
}

// newOwnership returns one that is aborted when the node stops following the log on which it got the lease.
func newOwnership(following context.Context, lease engine.Lease, validUntil *atomic.Pointer[time.Time]) *ownership {
	o := &ownership{lease: lease, began: time.Now(), validUntil: validUntil, busy: map[engine.EndpointID]bool{}}
	o.ctx, o.abort = context.WithCancel(following)
	o.open, o.drain = context.WithCancel(o.ctx)
	o.left.L = &o.mu
	return o
}

func (o *ownership) closed() bool { return o.open.Err() != nil }

// maySend reads the clock itself: after a freeze, it may run before the timer that aborts the ownership.
func (o *ownership) maySend() bool {
	return o.ctx.Err() == nil && time.Now().Before(*o.validUntil.Load())
}

// enter begins a stretch of work during which the endpoint cannot move to another owner, unless the ownership is closed.
func (o *ownership) enter(id engine.EndpointID) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed() {
		return false
	}
	o.busy[id] = true
	return true
}

func (o *ownership) leave(id engine.EndpointID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.busy, id)
	o.left.Signal()
}

// finishing returns the endpoints that are busy although the ownership is closed.
func (o *ownership) finishing() []engine.EndpointID {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed() {
		return nil
	}
	return slices.Collect(maps.Keys(o.busy))
}

// awaitQuiet returns when no endpoint is busy.
func (o *ownership) awaitQuiet() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.busy) > 0 {
		o.left.Wait()
	}
}
