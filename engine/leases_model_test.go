package engine

import (
	"maps"
	"slices"
	"time"
)

const leaseTTL = 4 * time.Second

// leaseTable is hookline.heartbeat, small enough to read.
type leaseTable struct {
	now    time.Time
	server Server
	nodes  map[*leaseNode]leaseRow
	owners map[Partition]*leaseNode
	epochs map[Partition]int64
	// finishing has the endpoints that stay with an earlier owner. Each partition has one endpoint.
	finishing map[EndpointID]finishingRow
}

type finishingRow struct {
	node  *leaseNode
	epoch int64
}

func endpointIn(p Partition) EndpointID { return EndpointID{15: byte(p)} }

type leaseRow struct {
	beat    int64
	expires time.Time
}

func newLeaseTable() *leaseTable {
	return &leaseTable{
		now: time.Unix(1e9, 0), nodes: map[*leaseNode]leaseRow{}, owners: map[Partition]*leaseNode{}, epochs: map[Partition]int64{},
		finishing: map[EndpointID]finishingRow{},
	}
}

// heartbeat returns nil for a request that has been overtaken.
func (t *leaseTable) heartbeat(n *leaseNode, request LeaseRequest) *LeaseAnswer {
	if t.nodes[n].beat >= request.Beat {
		return nil
	}
	t.nodes[n] = leaseRow{request.Beat, t.now.Add(request.TTL)}
	maps.DeleteFunc(t.nodes, func(_ *leaseNode, row leaseRow) bool { return row.expires.Before(t.now) })
	maps.DeleteFunc(t.finishing, func(id EndpointID, row finishingRow) bool {
		_, alive := t.nodes[row.node]
		return !alive || (row.node == n && !slices.Contains(request.Finishing, id))
	})
	maps.DeleteFunc(t.owners, func(p Partition, owner *leaseNode) bool {
		_, alive := t.nodes[owner]
		freed := owner == n && !slices.Contains(request.Held, p)
		if _, kept := t.finishing[endpointIn(p)]; freed && !kept && slices.Contains(request.Finishing, endpointIn(p)) {
			t.finishing[endpointIn(p)] = finishingRow{n, t.epochs[p]}
		}
		return !alive || freed
	})
	for _, p := range request.Wanted {
		if t.owners[p] == nil {
			t.owners[p] = n
			t.epochs[p]++
		}
	}
	answer := &LeaseAnswer{Granted: map[Partition]Lease{}}
	for p, owner := range t.owners {
		if owner != n {
			continue
		}
		answer.Granted[p] = Lease{p, t.epochs[p], t.server}
		if _, kept := t.finishing[endpointIn(p)]; kept {
			answer.Finishing = append(answer.Finishing, endpointIn(p))
		}
	}
	return answer
}

// takes reports whether hookline.append would take an outcome of some work.
func (t *leaseTable) takes(w *leaseWork) bool {
	row, kept := t.finishing[endpointIn(w.lease.Partition)]
	return t.epochs[w.lease.Partition] == w.lease.Epoch || (kept && row.epoch == w.lease.Epoch)
}

// leaseNode is a driver of Leases.
type leaseNode struct {
	*Leases
	table  *leaseTable
	wanted []Partition
	work   map[Partition]*leaseWork
	// finishing is the work that has let go of its lease while its endpoint was busy.
	finishing  []*leaseWork
	validUntil time.Time
}

type leaseWork struct {
	lease                       Lease
	draining, aborted, heldBack bool
}

func (t *leaseTable) node(wanted ...Partition) *leaseNode {
	return &leaseNode{Leases: NewLeases(leaseTTL), table: t, wanted: wanted, work: map[Partition]*leaseWork{}}
}

func (n *leaseNode) ask() LeaseRequest {
	var finishing []EndpointID
	for _, w := range n.finishing {
		finishing = append(finishing, endpointIn(w.lease.Partition))
	}
	return n.Request(n.wanted, finishing, n.table.now)
}

func (n *leaseNode) hear(request LeaseRequest, answer *LeaseAnswer) LeaseOrders {
	orders := n.Answered(request, *answer, n.wanted)
	for _, p := range orders.Abort {
		n.work[p].aborted = true
	}
	for _, p := range orders.Drain {
		n.work[p].draining = true
	}
	n.validUntil = orders.ValidUntil
	for _, lease := range orders.Begin {
		n.work[lease.Partition] = &leaseWork{lease: lease}
	}
	for p, w := range n.work {
		w.heldBack = slices.Contains(answer.Finishing, endpointIn(p))
	}
	return orders
}

// renew is a heartbeat that takes no time.
func (n *leaseNode) renew() LeaseOrders {
	request := n.ask()
	return n.hear(request, n.table.heartbeat(n, request))
}

// close lets go of a lease.
func (n *leaseNode) close(p Partition, busy bool) {
	if busy && !n.work[p].heldBack {
		n.finishing = append(n.finishing, n.work[p])
	}
	delete(n.work, p)
	n.Closed(p)
}

func (n *leaseNode) maySend(p Partition) bool {
	return n.work[p] != nil && !n.work[p].aborted && !n.work[p].heldBack && n.table.now.Before(n.validUntil)
}
