package engine

import (
	"maps"
	"slices"
	"time"
)

// These divide the time for which a lease runs.
const (
	// leaseMargin is how long before its lease can run out an owner stops sending.
	leaseMargin = 8
	renewEvery  = 4
	// claimEvery applies while a lease is wanted and not held, and after an error.
	claimEvery = 20
)

// handoverPause is the longest time between heartbeats while an endpoint waits to follow its partition.
const handoverPause = 100 * time.Millisecond

// LeaseRequest is what a heartbeat asks of the store.
type LeaseRequest struct {
	// Beat rises with each heartbeat, so that one which arrives late is refused.
	Beat int64
	TTL  time.Duration
	// Held are the leases that the node keeps; any other of its own is given up.
	Held []Partition
	// Wanted are those that it claims if they are free.
	Wanted []Partition
	// Finishing are the endpoints that have requests or outcomes outstanding under leases that
	// the node has let go of. They stay with it for as long as its heartbeats name them.
	Finishing []EndpointID

	sentAt time.Time
}

// LeaseAnswer is what the store says to a heartbeat.
type LeaseAnswer struct {
	// Granted are the leases that are the node's.
	Granted map[Partition]Lease
	// Finishing are the endpoints in those for which an earlier owner is not done. Nothing may be read or sent for them.
	Finishing []EndpointID
}

// LeaseOrders are carried out in the order of their fields: all work shares ValidUntil, so what was lost has to stop before that moves.
type LeaseOrders struct {
	// Abort cancels the work under leases that are lost. Drain lets that finish which is no longer wanted here.
	Abort, Drain []Partition
	// ValidUntil is when all work is aborted, unless a later answer moves it.
	ValidUntil time.Time
	Begin      []Lease
	// Pause is the time until the next heartbeat.
	Pause time.Duration
}

// Leases decides which leases one node asks for, and when the work under each begins and has to end.
//
// Its driver sends each Request to the store, and carries out what Answered returns, or waits for RetryPause.
// A lease is kept until the driver reports that it has Closed the work under it.
type Leases struct {
	ttl  time.Duration
	beat int64
	held map[Partition]Lease
}

// NewLeases returns those of a node that holds none.
func NewLeases(ttl time.Duration) *Leases { return &Leases{ttl: ttl, held: map[Partition]Lease{}} }

// Request returns the next heartbeat. finishing must have been read after the last call of Closed.
func (l *Leases) Request(wanted []Partition, finishing []EndpointID, now time.Time) LeaseRequest {
	l.beat++
	return LeaseRequest{Beat: l.beat, TTL: l.ttl, Held: slices.Sorted(maps.Keys(l.held)), Wanted: l.lacking(wanted), Finishing: finishing, sentAt: now}
}

// Answered takes the store's answer. What is wanted may have changed since the request.
func (l *Leases) Answered(request LeaseRequest, answer LeaseAnswer, wanted []Partition) LeaseOrders {
	// Counted from before the store read its clock.
	orders := LeaseOrders{ValidUntil: request.sentAt.Add(l.ttl - l.ttl/leaseMargin)}
	for _, partition := range request.Held {
		switch lease, working := l.held[partition]; {
		case !working:
		case answer.Granted[partition] != lease:
			orders.Abort = append(orders.Abort, partition)
		case !slices.Contains(wanted, partition):
			orders.Drain = append(orders.Drain, partition)
		}
	}
	for _, partition := range request.Wanted {
		if lease, got := answer.Granted[partition]; got {
			l.held[partition], orders.Begin = lease, append(orders.Begin, lease)
		}
	}
	switch lacking := l.lacking(wanted); {
	case len(lacking) == 0:
		orders.Pause = l.ttl / renewEvery
	case !slices.ContainsFunc(lacking, func(p Partition) bool { return !slices.Contains(request.Wanted, p) }): // all were asked for
		orders.Pause = l.RetryPause()
	}
	if len(request.Finishing)+len(answer.Finishing) > 0 {
		orders.Pause = min(orders.Pause, handoverPause)
	}
	return orders
}

// RetryPause is the time until the next heartbeat, after one that failed or could claim nothing.
func (l *Leases) RetryPause() time.Duration { return l.ttl / claimEvery }

// Closed says that under a lease no further endpoint will get busy, so it can be let go of.
func (l *Leases) Closed(partition Partition) { delete(l.held, partition) }

func (l *Leases) lacking(wanted []Partition) []Partition {
	return slices.DeleteFunc(slices.Clone(wanted), func(p Partition) bool {
		_, held := l.held[p]
		return held
	})
}
