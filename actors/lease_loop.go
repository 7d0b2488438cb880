package actors

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/actors/internal/mesh"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

const heartbeatTimeout = 2 * time.Second

// leaseLoop drives an [engine.Leases]: it sends the heartbeats, and begins and ends the work under each lease.
type leaseLoop struct {
	node  *Node
	lease time.Duration

	mu     sync.Mutex
	leases *engine.Leases
	// held has the ownership of each lease, and all also those that are finishing without theirs.
	held map[engine.Partition]*ownership
	all  map[*ownership]bool

	validUntil atomic.Pointer[time.Time]
	lapse      *time.Timer
	leaving    atomic.Bool
	wake       chan struct{}
	cancel     context.CancelFunc
	stopped    chan struct{}

	// These belong to run.
	peers    []nodes.Node
	reported int
	// waitedFor says that, at the last heartbeat, earlier owners were finishing some endpoints.
	waitedFor bool
	// older counts the nodes that an upgrade was last said to wait for.
	older int
	// announced is what the other nodes were last woken for.
	announced struct {
		delivers bool
		leases   map[engine.Partition]engine.Lease
	}
}

func startLeaseLoop(node *Node) *leaseLoop {
	ctx, cancel := context.WithCancel(context.Background())
	l := &leaseLoop{
		node: node, lease: node.store.Nodes.Intervals().Lease, reported: -1,
		held: map[engine.Partition]*ownership{}, all: map[*ownership]bool{},
		wake: node.wakeLeaseLoop, cancel: cancel, stopped: make(chan struct{}),
	}
	l.leases = engine.NewLeases(l.lease)
	l.validUntil.Store(&time.Time{})
	l.lapse = time.AfterFunc(l.lease, func() {
		if l.abortAll() > 0 {
			node.log.Warn("could not renew the lease in time; delivery stops until the database answers")
		}
	})
	go l.run(ctx)
	return l
}

func (l *leaseLoop) each(do func(*ownership)) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	for o := range l.all {
		do(o)
	}
	return len(l.all)
}

func (l *leaseLoop) abortAll() int { return l.each(func(o *ownership) { o.abort() }) }

// stop goes on renewing while the ownerships drain.
func (l *leaseLoop) stop(ctx context.Context) (drained bool) {
	l.leaving.Store(true)
	wait.Nudge(l.wake)
	select {
	case <-l.stopped:
		drained = true
	case <-ctx.Done():
		l.abortAll()
		select {
		case <-l.stopped:
		case <-time.After(heartbeatTimeout): // the database is away, and outcomes cannot be stored
		}
	}
	l.cancel()
	<-l.stopped
	l.lapse.Stop()
	return drained
}

func (l *leaseLoop) run(ctx context.Context) {
	defer close(l.stopped)
	for ctx.Err() == nil {
		if l.leaving.Load() && l.each(func(o *ownership) { o.drain() }) == 0 {
			l.leave(ctx)
			return
		}
		select {
		case <-time.After(l.heartbeat(ctx)):
		case <-l.wake:
		case <-ctx.Done():
		}
	}
}

func (l *leaseLoop) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	if err := l.node.store.Nodes.Leave(ctx); err != nil && l.node.store.Nodes.Lifetime().Err() == nil {
		l.node.log.Warn("could not free the lease; it runs out by itself", "error", err)
	}
}

// wanted returns the leases that this node should hold: in a cluster, those
// that are placed on it. Outside one it takes all that it can get, so the
// first process keeps them until it lets go.
func (l *leaseLoop) wanted() []engine.Partition {
	switch {
	case l.leaving.Load():
		return nil
	case !l.node.options.DeliveryOff && l.node.mesh != nil:
		return l.node.mesh.Placed()
	case !l.node.options.DeliveryOff:
		var all []engine.Partition
		for partition := range engine.RouterPartition + 1 {
			all = append(all, partition)
		}
		return all
	case slices.ContainsFunc(l.peers, func(peer nodes.Node) bool { return peer.Delivers }):
		return nil
	default:
		return []engine.Partition{engine.RouterPartition}
	}
}

// heartbeat returns how long to wait for the next.
func (l *leaseLoop) heartbeat(ctx context.Context) time.Duration {
	// Running out of time drops every connection, so a longer lease also waits longer for a slow database.
	ctx, cancel := context.WithTimeout(ctx, max(heartbeatTimeout, l.lease/2))
	defer cancel()
	wanted := l.wanted()
	beat := nodes.Heartbeat{LeaseRequest: l.request(wanted), Delivers: !l.node.options.DeliveryOff && !l.leaving.Load()}
	if l.node.mesh != nil {
		beat.Address = l.node.mesh.Address()
	}
	answer, err := l.node.store.Nodes.Heartbeat(ctx, beat)
	if l.node.store.Nodes.Lifetime().Err() == nil {
		l.node.store.Failures.Report(failures.Lease, err)
	}
	if err != nil {
		return l.leases.RetryPause()
	}
	l.peers = answer.Peers
	upgrading := l.node.store.Nodes.Upgrading()
	l.share(beat.Delivers && !upgrading, answer.Granted)
	if upgrading {
		l.reportOlder()
		return l.leases.RetryPause()
	}
	// Work begins only once the node follows this server's log, or what is committed in between would reach no supervisor.
	following := l.node.store.Journal.Following(answer.Server)
	if following == nil {
		return l.leases.RetryPause()
	}

	pause := l.follow(following, beat.LeaseRequest, answer.LeaseAnswer)
	if beat.Beat > 1 || l.node.mesh == nil { // a member's first heartbeat only finds the others
		l.report(answer.Granted)
	}
	return pause
}

func (l *leaseLoop) request(wanted []engine.Partition) engine.LeaseRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	var finishing []engine.EndpointID
	for o := range l.all {
		finishing = append(finishing, o.finishing()...)
	}
	return l.leases.Request(wanted, finishing, time.Now())
}

// follow carries out what a heartbeat's answer calls for.
func (l *leaseLoop) follow(following context.Context, request engine.LeaseRequest, answer engine.LeaseAnswer) (pause time.Duration) {
	wanted := l.wanted()
	l.mu.Lock()
	orders := l.leases.Answered(request, answer, wanted)
	for _, partition := range orders.Abort {
		l.held[partition].abort()
	}
	for _, partition := range orders.Drain {
		l.held[partition].drain()
	}
	l.mu.Unlock()
	l.validUntil.Store(&orders.ValidUntil)
	l.lapse.Reset(time.Until(orders.ValidUntil))

	var elsewhere [engine.Partitions]finishingElsewhere
	for _, id := range answer.Finishing {
		elsewhere[engine.PartitionOf(id)] = append(elsewhere[engine.PartitionOf(id)], id)
	}
	for partition, ids := range elsewhere {
		if pid := l.node.supervisors[partition].Load(); pid != nil && l.waitedFor {
			l.node.system.Root.Send(pid, ids)
		}
	}
	l.waitedFor = len(answer.Finishing) > 0
	l.begin(following, orders.Begin, &elsewhere)
	return orders.Pause
}

// share passes a heartbeat's result on to the cluster, and wakes the other nodes if this one's part has changed.
func (l *leaseLoop) share(delivers bool, leases map[engine.Partition]engine.Lease) {
	if l.node.mesh == nil {
		l.node.store.Journal.PollEagerly(len(l.peers) > 0)
		return
	}
	l.node.mesh.Update(l.peers, delivers)
	if delivers != l.announced.delivers || !maps.Equal(leases, l.announced.leases) {
		l.announced.delivers, l.announced.leases = delivers, leases
		l.node.mesh.Tell(mesh.Moved)
	}
}

func (l *leaseLoop) reportOlder() {
	older := len(slices.DeleteFunc(slices.Clone(l.peers), func(peer nodes.Node) bool { return !peer.Older() }))
	if older != l.older && older > 0 {
		l.node.log.Warn("waiting for older nodes to stop: until then this one accepts messages, sends nothing and refuses other changes", "nodes", older)
	}
	l.older = older
}

func (l *leaseLoop) report(leases map[engine.Partition]engine.Lease) {
	count := len(leases)
	if _, routes := leases[engine.RouterPartition]; routes {
		count--
	}
	if count == l.reported || l.leaving.Load() || l.node.options.DeliveryOff {
		return
	}
	if l.reported = count; count == 0 {
		l.node.log.Info("standing by: another process holds the lease on delivery")
	} else {
		l.node.log.Info("delivering", "partitions", count, "of", engine.Partitions)
	}
}

// begin starts an ownership for each lease that was just claimed.
func (l *leaseLoop) begin(following context.Context, claimed []engine.Lease, elsewhere *[engine.Partitions]finishingElsewhere) {
	var supervised []*ownership
	for _, lease := range claimed {
		o := newOwnership(following, lease, &l.validUntil)
		l.mu.Lock()
		l.held[lease.Partition], l.all[o] = o, true
		l.mu.Unlock()
		l.node.metrics.leases.Add(o.ctx, 1)
		if lease.Partition == engine.RouterPartition {
			go l.seeOut(o, l.node.startRouter(o))
		} else {
			go l.seeOut(o, l.node.startSupervisor(o, elsewhere[lease.Partition]))
			supervised = append(supervised, o)
		}
	}
	if len(supervised) > 0 {
		go l.node.restore(supervised)
	}
}

// seeOut lets go of a lease as soon as its ownership closes, and stops the actors when they are done.
func (l *leaseLoop) seeOut(o *ownership, stop func()) {
	<-o.open.Done()
	l.node.metrics.leases.Add(context.WithoutCancel(o.ctx), -1)
	l.mu.Lock()
	delete(l.held, o.lease.Partition)
	l.leases.Closed(o.lease.Partition)
	l.mu.Unlock()
	wait.Nudge(l.wake)

	o.awaitQuiet()
	o.abort()
	stop()
	l.mu.Lock()
	delete(l.all, o)
	l.mu.Unlock()
	wait.Nudge(l.wake)
}
