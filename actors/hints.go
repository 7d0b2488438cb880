package actors

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
)

// startHints runs the watermill router that carries the verdicts of all nodes to this one's supervisors.
func (n *Node) startHints() (stop func(), err error) {
	ctx, cancel := context.WithCancel(context.Background())
	subscriber, subscribeErr := n.store.Journal.Subscribe(ctx)
	hints, routerErr := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	if err := errors.Join(subscribeErr, routerErr); err != nil {
		cancel()
		return nil, err
	}
	hints.AddMiddleware(n.reloadAfterPanic, middleware.Recoverer)
	hints.AddConsumerHandler("supervisors", journal.HintsTopic, subscriber, n.dispatch)
	n.store.Journal.OnMatch(n.prepare)

	var running sync.WaitGroup
	running.Go(func() {
		if err := hints.Run(ctx); err != nil && ctx.Err() == nil {
			n.log.Error("cannot follow the log", "error", err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}, nil
}

// reloadAfterPanic acknowledges a message that some supervisors may have got: offered twice, a delivery could go twice.
func (n *Node) reloadAfterPanic(next message.HandlerFunc) message.HandlerFunc {
	return func(m *message.Message) ([]*message.Message, error) {
		_, err := next(m)
		if panicked, ok := errors.AsType[middleware.RecoveredPanicError](err); ok {
			n.logPanic("the dispatch of hints", panicked.V, []byte(panicked.Stacktrace))
			n.leaseLoop.abortAll()
		}
		return nil, nil
	}
}

// dispatch sends each supervisor its share of the hints.
func (n *Node) dispatch(m *message.Message) error {
	var (
		shares [engine.Partitions][]hint
		// offers finds an endpoint's last offer in its share.
		offers = map[engine.EndpointID]int{}
	)
	journal.ReadHints(m, func(h journal.Hint) {
		if h.Kind == journal.HintTerms {
			for partition := range shares {
				shares[partition] = append(shares[partition], hint{kind: h.Kind, tenant: h.Tenant})
			}
			return
		}
		share := &shares[engine.PartitionOf(h.Endpoint)]
		index, offered := offers[h.Endpoint]
		if h.Kind != journal.HintOffer || !offered || (*share)[index].verdict != h.Verdict {
			index = len(*share)
			*share = append(*share, hint{kind: h.Kind, tenant: h.Tenant, endpoint: h.Endpoint, verdict: h.Verdict})
		}
		if h.Kind == journal.HintOffer {
			offers[h.Endpoint] = index
			(*share)[index].deliveries = append((*share)[index].deliveries, h.Delivery)
		}
	})
	for partition, share := range shares {
		if pid := n.supervisors[partition].Load(); pid != nil && len(share) > 0 {
			n.system.Root.Send(pid, share)
		}
	}
	return nil
}

// prepare has an idle endpoint's actor start, and read what it needs while its delivery is being committed.
func (n *Node) prepare(tenant engine.Tenant, id engine.EndpointID) {
	if pid := n.supervisors[engine.PartitionOf(id)].Load(); pid != nil && !n.running.has(id) {
		n.system.Root.Send(pid, []hint{{kind: journal.HintComing, tenant: tenant, endpoint: id}})
	}
}

// runningActors is the supervisors' books, as far as publishers may read them.
type runningActors struct {
	children sync.Map // from engine.EndpointID to *child
	count    atomic.Int64
}

func (r *runningActors) add(id engine.EndpointID, c *child) {
	r.children.Store(id, c)
	r.count.Add(1)
}

// remove leaves the entry of a successor.
func (r *runningActors) remove(id engine.EndpointID, c *child) {
	r.children.CompareAndDelete(id, c)
	r.count.Add(-1)
}

func (r *runningActors) has(id engine.EndpointID) bool {
	_, running := r.children.Load(id)
	return running
}
