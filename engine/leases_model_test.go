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
	server int64
	nodes  map[*leaseNode]leaseRow
	owners map[Partition]*leaseNode
	epochs map[Partition]int64
}

type leaseRow struct {
	beat    int64
	expires time.Time
}

func newLeaseTable() *leaseTable {
	return &leaseTable{now: time.Unix(1e9, 0), nodes: map[*leaseNode]leaseRow{}, owners: map[Partition]*leaseNode{}, epochs: map[Partition]int64{}}
}

// heartbeat returns nil for a request that has been overtaken.
func (t *leaseTable) heartbeat(n *leaseNode, request LeaseRequest) map[Partition]Lease {
	if t.nodes[n].beat >= request.Beat {
		return nil
	}
	t.nodes[n] = leaseRow{request.Beat, t.now.Add(request.TTL)}
	maps.DeleteFunc(t.nodes, func(_ *leaseNode, row leaseRow) bool { return row.expires.Before(t.now) })
	maps.DeleteFunc(t.owners, func(p Partition, owner *leaseNode) bool {
		_, alive := t.nodes[owner]
		return !alive || (owner == n && !slices.Contains(request.Held, p))
	})
	for _, p := range request.Wanted {
		if t.owners[p] == nil {
			t.owners[p] = n
			t.epochs[p]++
		}
	}
	granted := map[Partition]Lease{}
	for p, owner := range t.owners {
		if owner == n {
			granted[p] = Lease{p, t.epochs[p], t.server}
		}
	}
	return granted
}

// leaseNode is a driver of Leases.
type leaseNode struct {
	*Leases
	table      *leaseTable
	wanted     []Partition
	work       map[Partition]*leaseWork
	validUntil time.Time
}

type leaseWork struct {
	lease             Lease
	draining, aborted bool
}

func (t *leaseTable) node(wanted ...Partition) *leaseNode {
	return &leaseNode{Leases: NewLeases(leaseTTL), table: t, wanted: wanted, work: map[Partition]*leaseWork{}}
}

func (n *leaseNode) ask() LeaseRequest { return n.Request(n.wanted, n.table.now) }

func (n *leaseNode) hear(request LeaseRequest, granted map[Partition]Lease) LeaseOrders {
	orders := n.Answered(request, granted, n.wanted)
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
	return orders
}

// renew is a heartbeat that takes no time.
func (n *leaseNode) renew() LeaseOrders {
	request := n.ask()
	return n.hear(request, n.table.heartbeat(n, request))
}

func (n *leaseNode) end(p Partition) {
	delete(n.work, p)
	n.Ended(p)
}

func (n *leaseNode) maySend(p Partition) bool {
	return n.work[p] != nil && !n.work[p].aborted && n.table.now.Before(n.validUntil)
}
