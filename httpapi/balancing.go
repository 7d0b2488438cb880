package httpapi

import (
	"sync/atomic"
	"time"
)

const (
	// HealthCheckAgent is the User-Agent of `hookline ready`, by whose answer no requests are routed.
	HealthCheckAgent = "hookline-ready"
	// pollMemory is twice the interval at which slow balancers poll.
	pollMemory = time.Minute
)

// Balancing is what the API knows of the balancers in front of it, and tells them. The zero value is ready for use.
type Balancing struct {
	lastReady atomic.Pointer[time.Time]
	withdrawn atomic.Bool
}

// Withdraw makes /readyz fail from now on. Requests are still served, but each ends its
// connection: a client that keeps one alive would else stay here until the port closes.
func (b *Balancing) Withdraw() { b.withdrawn.Store(true) }

// Polled reports whether /readyz has lately told a possible balancer to send requests here.
func (b *Balancing) Polled() bool {
	last := b.lastReady.Load()
	return last != nil && time.Since(*last) < pollMemory
}
