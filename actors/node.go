package actors

import (
	"context"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/actors/internal/mesh"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/fair"
)

const (
	// Beyond crowdedActors, one without work stays no longer than crowdedIdleAfter.
	crowdedActors, crowdedIdleAfter = 10_000, 250 * time.Millisecond
	// retryPause follows a database error.
	retryPause = 250 * time.Millisecond
	// askTimeout bounds a question to an actor.
	askTimeout = 500 * time.Millisecond
)

// Sender makes one HTTP request.
type Sender interface {
	Send(ctx context.Context, request engine.Request) engine.Answer
}

// Options configure a Node.
type Options struct {
	Store  *eventstore.Store
	Sender Sender
	// DeliveryOff routes messages and sends nothing.
	DeliveryOff bool
	// MaxInFlight bounds the requests of all endpoints together.
	MaxInFlight int
	// DisableAfter is how long a receiver may be tried in vain; zero is forever.
	DisableAfter time.Duration
	// Cluster is nil outside a cluster.
	Cluster *Cluster
	// Consume, unless nil, runs on the node that routes, until its context ends.
	Consume func(context.Context)

	Log            *slog.Logger
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider

	// IdleAfter is how long an endpoint's actor stays without work.
	IdleAfter time.Duration
}

// Node is one process's share of routing and delivery.
type Node struct {
	options       Options
	store         *eventstore.Store
	log           *slog.Logger
	system        *actor.ActorSystem
	attempter     *attempter
	slots         *slots
	largePayloads *largePayloads
	workers       *workers
	tracing       *tracing
	metrics       *metrics
	leaseLoop     *leaseLoop
	// mesh is nil outside a cluster.
	mesh *mesh.Mesh
	// wakeLeaseLoop brings the next heartbeat forward.
	wakeLeaseLoop chan struct{}

	// supervisors holds the supervisor of each partition that is held.
	supervisors [engine.Partitions]atomic.Pointer[actor.PID]

	// running has the endpoints that have an actor.
	running runningActors

	stopHints func()
}

// Start begins to claim leases, and to work under those it gets.
func Start(options Options) (*Node, error) {
	metrics, err := newMetrics(options.MeterProvider)
	if err != nil {
		return nil, err
	}
	n := &Node{
		options: options, store: options.Store, log: options.Log, wakeLeaseLoop: make(chan struct{}, 1),
		workers: newWorkers(), slots: newSlots(options.MaxInFlight), largePayloads: newLargePayloads(), tracing: newTracing(options.TracerProvider), metrics: metrics,
		system: actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
			return slog.New(libraryLog{options.Log.Handler()})
		})),
	}
	n.attempter = &attempter{sender: options.Sender, tracing: n.tracing, now: n.store.Nodes.Now, signing: fair.New(fair.Rule{Capacity: int64(runtime.GOMAXPROCS(0))})}
	if options.Cluster != nil {
		if err := n.join(options.Cluster); err != nil {
			return nil, err
		}
	}
	if n.stopHints, err = n.startHints(); err != nil {
		if n.mesh != nil {
			n.mesh.Close()
		}
		return nil, err
	}
	n.leaseLoop = startLeaseLoop(n)
	return n, nil
}

// Stop starts no more attempts, waits for those in flight to end and be
// stored, and frees the leases. If ctx ends first it cancels them, and reports false.
func (n *Node) Stop(ctx context.Context) (drained bool) {
	drained = n.leaseLoop.stop(ctx)
	if n.mesh != nil {
		n.mesh.Close()
	}
	n.stopHints()
	n.system.Shutdown()
	return drained
}

func (n *Node) idleAfter() time.Duration {
	if n.running.count.Load() > crowdedActors {
		return min(n.options.IdleAfter, crowdedIdleAfter)
	}
	return n.options.IdleAfter
}

// Ping sends one message to an endpoint now, whatever its status, and records nothing.
func (n *Node) Ping(ctx context.Context, e *engine.Endpoint, m *engine.Message) engine.Attempt {
	refused := engine.Attempt{Type: m.Type, StartedAt: n.store.Nodes.Now()}
	target, err := engine.NewTarget(e)
	switch {
	case n.options.DeliveryOff:
		refused.Answer.Error = "not sent: HOOKLINE_DELIVERY is off"
	case err != nil:
		refused.Answer.Error = err.Error()
	case !n.slots.tryFurther(e.Tenant):
		refused.Answer.Error = "not sent: too many requests are in flight; try again shortly"
	default:
		defer n.slots.release(e.Tenant, furtherSlot)
		return n.attempter.attempt(ctx, &destination{id: e.ID, tenant: e.Tenant, target: target}, engine.Delivery{MessageID: m.ID}, m)
	}
	return refused
}

// Sending asks an endpoint's actor, on any node of the cluster, what it is doing.
func (n *Node) Sending(ctx context.Context, id engine.EndpointID) engine.Sending {
	if sending := n.sendingHere(ctx, id); !sending.Idle() || n.mesh == nil {
		return sending
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return n.mesh.Sending(ctx, id)
}

func (n *Node) sendingHere(ctx context.Context, id engine.EndpointID) engine.Sending {
	pid := n.supervisors[engine.PartitionOf(id)].Load()
	if pid == nil {
		return engine.Sending{}
	}
	question := sendingQuestion{id, make(chan engine.Sending, 1)}
	n.system.Root.Send(pid, question)
	select {
	case sending := <-question.answer:
		return sending
	case <-ctx.Done():
	case <-time.After(askTimeout):
	}
	return engine.Sending{}
}

// libraryLog passes on Proto.Actor's warnings without their attributes, which hold whole messages.
type libraryLog struct{ next slog.Handler }

func (l libraryLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && l.next.Enabled(ctx, level)
}

func (l libraryLog) Handle(ctx context.Context, r slog.Record) error {
	return l.next.Handle(ctx, slog.NewRecord(r.Time, r.Level, "Proto.Actor: "+r.Message, r.PC))
}
func (l libraryLog) WithAttrs([]slog.Attr) slog.Handler { return l }
func (l libraryLog) WithGroup(string) slog.Handler      { return l }
