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

// LeaseRequest is what a heartbeat asks of the store.
type LeaseRequest struct {
	// Beat rises with each heartbeat, so that one which arrives late is refused.
	Beat int64
	TTL  time.Duration
	// Held are the leases that the node keeps; any other of its own is given up.
	Held []Partition
	// Wanted are those that it claims if they are free.
	Wanted []Partition

	sentAt time.Time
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
// A lease is kept until the driver reports that the work under it has Ended.
type Leases struct {
	ttl  time.Duration
	beat int64
	held map[Partition]Lease
}

// NewLeases returns those of a node that holds none.
func NewLeases(ttl time.Duration) *Leases { return &Leases{ttl: ttl, held: map[Partition]Lease{}} }

// Request returns the next heartbeat.
func (l *Leases) Request(wanted []Partition, now time.Time) LeaseRequest {
	l.beat++
	return LeaseRequest{Beat: l.beat, TTL: l.ttl, Held: slices.Sorted(maps.Keys(l.held)), Wanted: l.lacking(wanted), sentAt: now}
}

// Answered takes the leases that the store says are this node's. What is wanted may have changed since the request.
func (l *Leases) Answered(request LeaseRequest, granted map[Partition]Lease, wanted []Partition) LeaseOrders {
	// Counted from before the store read its clock.
	orders := LeaseOrders{ValidUntil: request.sentAt.Add(l.ttl - l.ttl/leaseMargin)}
	for _, partition := range request.Held {
		switch lease, working := l.held[partition]; {
		case !working:
		case granted[partition] != lease:
			orders.Abort = append(orders.Abort, partition)
		case !slices.Contains(wanted, partition):
			orders.Drain = append(orders.Drain, partition)
		}
	}
	for _, partition := range request.Wanted {
		if lease, got := granted[partition]; got {
			l.held[partition], orders.Begin = lease, append(orders.Begin, lease)
		}
	}
	switch lacking := l.lacking(wanted); {
	case len(lacking) == 0:
		orders.Pause = l.ttl / renewEvery
	case !slices.ContainsFunc(lacking, func(p Partition) bool { return !slices.Contains(request.Wanted, p) }): // all were asked for
		orders.Pause = l.RetryPause()
	}
	return orders
}

// RetryPause is the time until the next heartbeat, after one that failed or could claim nothing.
func (l *Leases) RetryPause() time.Duration { return l.ttl / claimEvery }

// Ended says that nothing which was begun under a lease is outstanding.
func (l *Leases) Ended(partition Partition) { delete(l.held, partition) }

func (l *Leases) lacking(wanted []Partition) []Partition {
	return slices.DeleteFunc(slices.Clone(wanted), func(p Partition) bool {
		_, held := l.held[p]
		return held
	})
}
