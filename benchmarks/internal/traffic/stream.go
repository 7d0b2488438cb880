package traffic

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"
)

// A Group is a run of consecutively numbered endpoints, spread evenly over tenants of their own.
// A stream's message has PerTenant deliveries.
type Group struct {
	First, Tenants, PerTenant int
	// Hanging endpoints read each request and do not answer.
	Hanging bool
	// Takes is the time before each answer.
	Takes time.Duration
	// Padding is added to the DataBytes of each message.
	Padding int
	Settings
}

// Endpoints is the size of the group.
func (g Group) Endpoints() int { return g.Tenants * g.PerTenant }

// Tenant names a tenant after its first endpoint.
func (g Group) Tenant(index int) string { return "tenant-" + strconv.Itoa(g.First+index*g.PerTenant) }

// endpointKey gives each endpoint its own signing key.
func endpointKey(endpoint int) []byte {
	key := sha256.Sum256([]byte(strconv.Itoa(endpoint)))
	return key[:]
}

// A Stream is some requests that go to a group's tenants in turn, and the record of their deliveries.
type Stream struct {
	Group
	Requests, PerRequest int

	receiver  *Receiver
	id        int
	verifiers []verifier
	// arrivals holds the clock's reading for each delivery, and zero until it arrives.
	arrivals []atomic.Int64
	accepted atomic.Int64
	arrived  atomic.Int64
	// hung counts the endpoints that have left a request unanswered.
	hung atomic.Int64
}

// Messages is how many the stream publishes.
func (s *Stream) Messages() int { return s.Requests * s.PerRequest }

// Deliveries is how many should arrive.
func (s *Stream) Deliveries() int { return s.Messages() * s.PerTenant }

// Progress counts the messages accepted and the deliveries received so far.
func (s *Stream) Progress() (accepted, arrived int) {
	return int(s.accepted.Load()), int(s.arrived.Load())
}

// Arrivals gives the time of each delivery on the clock of [Now], in the order of the messages.
func (s *Stream) Arrivals() []time.Duration {
	times := make([]time.Duration, len(s.arrivals))
	for i := range times {
		times[i] = time.Duration(s.arrivals[i].Load())
	}
	return times
}

// slot finds a delivery in arrivals, if the message was meant for that endpoint.
func (s *Stream) slot(number, endpoint int) (int, bool) {
	within := endpoint - s.First - number/s.PerRequest%s.Tenants*s.PerTenant
	return number*s.PerTenant + within, number < s.Messages() && within >= 0 && within < s.PerTenant
}

// outstanding is the deliveries still to come or, in a hanging group, the endpoints not yet called.
func (s *Stream) outstanding() int {
	if s.Hanging {
		return s.Endpoints() - int(s.hung.Load())
	}
	return s.Deliveries() - int(s.arrived.Load())
}

// Complete reports whether Wait would return at once.
func (s *Stream) Complete() bool { return s.outstanding() == 0 }

// Wait returns when every delivery has arrived or, in a hanging group, every endpoint hangs.
// It gives up at the first wrong request, or when nothing has come for as long as timeLimit.
func (s *Stream) Wait(ctx context.Context, timeLimit time.Duration) error {
	// Arrivals carry their own times, so polling adds nothing to a result.
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	outstanding, changed := s.outstanding(), time.Now()
	for outstanding > 0 {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-poll.C:
		}
		if now := s.outstanding(); now != outstanding {
			outstanding, changed = now, time.Now()
		}
		faults := s.receiver.Faults()
		if faults.wrong() > 0 {
			return faults.Err()
		}
		if time.Since(changed) > timeLimit && faults.Missing > 0 {
			return fmt.Errorf("nothing arrived for %s: %w", timeLimit, faults.Err())
		}
	}
	return nil
}

var clockStart = time.Now()

// Now reads the clock that producers and receiver share.
func Now() time.Duration { return time.Since(clockStart) }
