package actors

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/actors/internal/mesh"
	"github.com/hookline/hookline/eventstore"
)

// These divide the lease.
const (
	// leaseMargin is how long before its lease can run out an owner cancels its requests.
	leaseMargin = 8
	renewEvery  = 4
	// claimEvery applies while a lease is wanted and not held, and after an error.
	claimEvery = 20
)

const heartbeatTimeout = 2 * time.Second

// keeper renews this node's leases, and begins and ends the tenures under them.
type keeper struct {
	node  *Node
	lease time.Duration

	mu      sync.Mutex
	tenures map[eventstore.Partition]*tenure

	validUntil atomic.Pointer[time.Time]
	lapse      *time.Timer
	leaving    atomic.Bool
	wake       chan struct{}
	cancel     context.CancelFunc
	stopped    chan struct{}

	// These belong to run.
	beat     int64
	peers    []eventstore.Node
	failing  bool
	reported int
	// older counts the nodes that an upgrade was last said to wait for.
	older int
	// announced is what the other nodes were last woken for.
	announced struct {
		delivers bool
		leases   map[eventstore.Partition]eventstore.Lease
	}
}

func startKeeper(node *Node) *keeper {
	ctx, cancel := context.WithCancel(context.Background())
	k := &keeper{
		node: node, lease: node.store.Intervals().Lease, tenures: map[eventstore.Partition]*tenure{}, reported: -1,
		wake: node.wakeKeeper, cancel: cancel, stopped: make(chan struct{}),
	}
	k.validUntil.Store(&time.Time{})
	k.lapse = time.AfterFunc(k.lease, func() {
		if k.each((*tenure).abort) > 0 {
			node.log.Warn("could not renew the lease in time; delivery stops until the database answers")
		}
	})
	go k.run(ctx)
	return k
}

func (k *keeper) each(do func(*tenure)) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, t := range k.tenures {
		do(t)
	}
	return len(k.tenures)
}

func (k *keeper) held() []eventstore.Partition {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.tenures))
}

// stop goes on renewing while the tenures drain.
func (k *keeper) stop(ctx context.Context) (drained bool) {
	k.leaving.Store(true)
	nudge(k.wake)
	select {
	case <-k.stopped:
		drained = true
	case <-ctx.Done():
		k.each((*tenure).abort)
		select {
		case <-k.stopped:
		case <-time.After(heartbeatTimeout): // the database is away, and outcomes cannot be stored
		}
	}
	k.cancel()
	<-k.stopped
	k.lapse.Stop()
	return drained
}

func (k *keeper) run(ctx context.Context) {
	defer close(k.stopped)
	for ctx.Err() == nil {
		if k.leaving.Load() && k.each((*tenure).drain) == 0 {
			k.leave(ctx)
			return
		}
		select {
		case <-time.After(k.heartbeat(ctx)):
		case <-k.wake:
		case <-ctx.Done():
		}
	}
}

func (k *keeper) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	if err := k.node.store.Leave(ctx); err != nil && k.node.store.Lifetime().Err() == nil {
		k.node.log.Warn("could not free the lease; it runs out by itself", "error", err)
	}
}

// wanted returns the leases that this node should hold: in a cluster, those
// that are placed on it. Outside one it takes all that it can get, so the
// first process keeps them until it lets go.
func (k *keeper) wanted() []eventstore.Partition {
	switch {
	case k.leaving.Load():
		return nil
	case !k.node.options.DeliveryOff && k.node.mesh != nil:
		return k.node.mesh.Placed()
	case !k.node.options.DeliveryOff:
		var all []eventstore.Partition
		for partition := range eventstore.RouterPartition + 1 {
			all = append(all, partition)
		}
		return all
	case slices.ContainsFunc(k.peers, func(peer eventstore.Node) bool { return peer.Delivers }):
		return nil
	default:
		return []eventstore.Partition{eventstore.RouterPartition}
	}
}

// heartbeat returns how long to wait for the next.
func (k *keeper) heartbeat(ctx context.Context) time.Duration {
	// Running out of time drops every connection, so a longer lease also waits longer for a slow database.
	ctx, cancel := context.WithTimeout(ctx, max(heartbeatTimeout, k.lease/2))
	defer cancel()
	held := k.held()
	missing := without(k.wanted(), held)
	k.beat++
	beat := eventstore.Heartbeat{
		Beat: k.beat, TTL: k.lease, Delivers: !k.node.options.DeliveryOff && !k.leaving.Load(), Held: held, Wanted: missing,
	}
	if k.node.mesh != nil {
		beat.Address = k.node.mesh.Address()
	}
	sent := time.Now()
	leases, peers, err := k.node.store.Heartbeat(ctx, beat)
	if err != nil {
		if !k.failing && k.node.store.Lifetime().Err() == nil {
			k.node.log.Error("cannot renew the lease; trying again", "error", err)
		}
		k.failing = true
		return k.lease / claimEvery
	}
	k.failing, k.peers = false, peers
	upgrading := k.node.store.Upgrading()
	k.share(beat.Delivers && !upgrading, leases)
	if upgrading {
		k.reportOlder()
		return k.lease / claimEvery
	}

	// What was lost is aborted before the others' time is extended, since they share the deadline.
	wanted := k.wanted()
	k.each(func(t *tenure) {
		if leases[t.lease.Partition] != t.lease {
			t.abort()
		} else if !slices.Contains(wanted, t.lease.Partition) {
			t.drain()
		}
	})
	validUntil := sent.Add(k.lease - k.lease/leaseMargin) // counted from before the database read its clock
	k.validUntil.Store(&validUntil)
	k.lapse.Reset(time.Until(validUntil))

	k.begin(missing, leases)
	if k.beat > 1 || k.node.mesh == nil { // a member's first heartbeat only finds the others
		k.report(leases)
	}
	switch lacking := without(wanted, k.held()); {
	case len(lacking) == 0:
		return k.lease / renewEvery
	case len(without(lacking, missing)) > 0: // not asked for yet
		return 0
	default:
		return k.lease / claimEvery
	}
}

func without(partitions, unwanted []eventstore.Partition) []eventstore.Partition {
	return slices.DeleteFunc(slices.Clone(partitions), func(p eventstore.Partition) bool { return slices.Contains(unwanted, p) })
}

// share passes a heartbeat's result on to the cluster, and wakes the other nodes if this one's part has changed.
func (k *keeper) share(delivers bool, leases map[eventstore.Partition]eventstore.Lease) {
	if k.node.mesh == nil {
		k.node.store.PollEagerly(len(k.peers) > 0)
		return
	}
	k.node.mesh.Update(k.peers, delivers)
	if delivers != k.announced.delivers || !maps.Equal(leases, k.announced.leases) {
		k.announced.delivers, k.announced.leases = delivers, leases
		k.node.mesh.Tell(mesh.Moved)
	}
}

func (k *keeper) reportOlder() {
	older := len(slices.DeleteFunc(slices.Clone(k.peers), func(peer eventstore.Node) bool { return !peer.Older() }))
	if older != k.older && older > 0 {
		k.node.log.Warn("waiting for older nodes to stop: until then this one accepts messages, sends nothing and refuses other changes", "nodes", older)
	}
	k.older = older
}

func (k *keeper) report(leases map[eventstore.Partition]eventstore.Lease) {
	count := len(leases)
	if _, routes := leases[eventstore.RouterPartition]; routes {
		count--
	}
	if count == k.reported || k.leaving.Load() || k.node.options.DeliveryOff {
		return
	}
	if k.reported = count; count == 0 {
		k.node.log.Info("standing by: another process holds the lease on delivery")
	} else {
		k.node.log.Info("delivering", "partitions", count, "of", eventstore.Partitions)
	}
}

// begin starts a tenure for each lease that was just claimed.
func (k *keeper) begin(claimed []eventstore.Partition, leases map[eventstore.Partition]eventstore.Lease) {
	var supervised []*tenure
	for _, partition := range claimed {
		lease, got := leases[partition]
		if !got {
			continue
		}
		t := newTenure(lease, &k.validUntil)
		k.mu.Lock()
		k.tenures[partition] = t
		k.mu.Unlock()
		k.node.metrics.leases.Add(t.ctx, 1)
		var end func()
		if partition == eventstore.RouterPartition {
			end = k.node.startRouter(t)
		} else {
			end = k.node.startSupervisor(t)
			supervised = append(supervised, t)
		}
		go func() {
			<-t.quiet
			t.cancel()
			end()
			k.node.metrics.leases.Add(context.Background(), -1)
			k.mu.Lock()
			delete(k.tenures, partition)
			k.mu.Unlock()
			nudge(k.wake)
		}()
	}
	if len(supervised) > 0 {
		go k.node.restore(supervised)
	}
}

// restore tells new supervisors which of their endpoints have a backlog. They
// get hints already, so nothing falls between this read and those.
func (n *Node) restore(tenures []*tenure) {
	for {
		tenures = slices.DeleteFunc(tenures, func(t *tenure) bool { return t.closing.Load() })
		if len(tenures) == 0 {
			return
		}
		var shares [eventstore.Partitions]dueEndpoints
		partitions := make([]eventstore.Partition, len(tenures))
		for i, t := range tenures {
			partitions[i] = t.lease.Partition
		}
		due, err := n.store.DueEndpoints(tenures[0].ctx, partitions)
		if err != nil {
			n.log.Debug("cannot read the backlog; trying again", "error", err)
			time.Sleep(retryPause)
			continue
		}
		for _, e := range due {
			shares[eventstore.PartitionOf(e.ID)] = append(shares[eventstore.PartitionOf(e.ID)], e)
		}
		for _, partition := range partitions {
			if pid := n.supervisors[partition].Load(); pid != nil {
				n.system.Root.Send(pid, shares[partition])
			}
		}
		return
	}
}
