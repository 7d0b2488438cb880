package mesh

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/nodes"
)

// Wake is a set of reasons to look at the database.
type Wake uint32

// The reasons.
const (
	// Deferred: there is work for the router.
	Deferred Wake = 1 << iota
	// Decided: there is a new verdict or change.
	Decided
	// Moved: a node came, is going, or took or gave up a lease.
	Moved

	everything = Deferred | Decided | Moved
)

// Options configure a Mesh.
type Options struct {
	Node      uuid.UUID
	Addresses Addresses
	// Keys are secrets, of which two nodes need one in common.
	Keys [][32]byte
	Log  *slog.Logger

	// Woken hears of other nodes' wake-ups. It must not block.
	Woken func(Wake)
	// Connected says whether all other processes' wake-ups arrive. It must not block.
	Connected func(bool)
	// Sending answers other nodes' questions.
	Sending func(context.Context, engine.EndpointID) engine.Sending
}

// Mesh is safe for concurrent use.
type Mesh struct {
	options  Options
	cluster  *cluster.Cluster
	provider *provider
	lookup   *lookup
	exchange *exchange
	linking  sync.WaitGroup
	hangUp   context.CancelFunc

	mu    sync.Mutex
	links map[string]*link // by member id
	peers []nodes.Node
	// member is false before the first update, and while a later node has this one's address.
	member bool
}

// Start listens for the other nodes.
func Start(options Options) (*Mesh, error) {
	identity, err := tlsConfig(options.Keys)
	if err != nil {
		return nil, fmt.Errorf("make the cluster's certificates: %w", err)
	}
	lifetime, hangUp := context.WithCancel(context.Background())
	m := &Mesh{options: options, hangUp: hangUp, provider: &provider{started: make(chan struct{})}, lookup: &lookup{}, links: map[string]*link{}}
	config := cluster.Configure("hookline", m.provider, m.lookup, remoteConfig(lifetime, options.Addresses, identity))
	config.GossipInterval = math.MaxInt64 // never; zero would panic

	// A system of its own keeps the actors that deliver out of the network's reach.
	// The library would log every failed connection; links say so once.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	system.ID = options.Node.String()
	m.cluster = cluster.New(system, config)

	failed := make(chan any, 1)
	go func() {
		defer func() {
			if reason := recover(); reason != nil {
				failed <- reason
			}
		}()
		m.cluster.StartMember() // it panics if it cannot listen, and sleeps for a second once the provider has started
	}()
	select {
	case <-m.provider.started:
	case reason := <-failed:
		return nil, fmt.Errorf("%v: set HOOKLINE_CLUSTER_LISTEN to a free port at one of this machine's addresses", reason)
	}
	if m.exchange, err = startExchange(system, &m.options); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Address is where the other nodes find this one.
func (m *Mesh) Address() string { return m.cluster.ActorSystem.Address() }

// Update takes the other live processes, and whether this one takes partitions.
func (m *Mesh) Update(peers []nodes.Node, delivers bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	self := nodes.Node{ID: m.options.Node, Member: m.options.Node, Address: m.Address(), Delivers: delivers}
	members, nodes := m.provider.publish(append(slices.Clone(peers), self))
	m.lookup.update(members)
	m.peers = peers
	_, m.member = nodes[self.Member.String()]
	delete(nodes, self.Member.String())

	for id, l := range m.links {
		if _, stays := nodes[id]; !stays {
			l.cancel()
			delete(m.links, id)
			l.log.Info("a node left the cluster")
		}
	}
	for id, node := range nodes {
		if m.links[id] == nil {
			m.links[id] = m.startLink(node)
		}
	}
	m.reportLocked()
}

func (m *Mesh) reportLocked() {
	up := 0
	for _, l := range m.links {
		if l.up.Load() {
			up++
		}
	}
	m.options.Connected(up == len(m.peers))
}

// Placed returns the partitions, the router among them, that belong on this node.
func (m *Mesh) Placed() (partitions []engine.Partition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for partition := range engine.RouterPartition + 1 {
		identity := identityOf(partition)
		if m.member && m.cluster.Get(identity.Identity, identity.Kind).GetAddress() == m.Address() {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

// Tell wakes the other nodes. It does not wait for the network.
func (m *Mesh) Tell(wake Wake) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.links {
		l.tell(wake)
	}
}

// Sending asks the nodes that work in the endpoint's partition. Without an answer, it is idle.
func (m *Mesh) Sending(ctx context.Context, id engine.EndpointID) engine.Sending {
	var workers []*link
	m.mu.Lock()
	for _, peer := range m.peers {
		if l := m.links[peer.Member.String()]; l != nil && l.up.Load() && slices.Contains(peer.WorksIn, engine.PartitionOf(id)) {
			workers = append(workers, l)
		}
	}
	m.mu.Unlock()
	for _, l := range workers {
		if sending := m.exchange.ask(ctx, l.peer, id); !sending.Idle() {
			return sending
		}
	}
	return engine.Sending{}
}

// Close gives the other nodes a last wake-up, and stops listening.
func (m *Mesh) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	m.mu.Lock()
	for _, l := range m.links {
		l.cancel()
		if l.up.Load() {
			m.linking.Go(func() { m.exchange.call(ctx, l.peer, note{Wake: everything}) })
		}
	}
	m.mu.Unlock()
	m.linking.Wait()
	m.hangUp()
	m.cluster.Gossip.Shutdown()
	m.cluster.Remote.Shutdown(false) // the graceful way waits for peers, and nothing here is worth that
	m.cluster.ActorSystem.Shutdown()
}
