package actors

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/failures"
)

// restartPause keeps an actor that panics at once from spinning.
const restartPause = time.Second

// hint tells an endpoint's actor of something in the store. An offer has all the endpoint's deliveries of one verdict.
type hint struct {
	kind       journal.HintKind
	tenant     engine.Tenant
	endpoint   engine.EndpointID
	verdict    int64
	deliveries []engine.Delivery
}

// What a supervisor receives besides hints.
type (
	dueEndpoints []dispatch.DueEndpoint
	// finishingElsewhere are the endpoints with which an earlier owner is not done. The list only shrinks.
	finishingElsewhere []engine.EndpointID
	// retirement is an actor's request to be stopped. It has seen so many hints, and has work again at wakeAt.
	retirement struct {
		endpoint engine.EndpointID
		seen     int
		wakeAt   time.Time
	}
	// panicCleared says that an actor which panicked has nothing outstanding any more.
	panicCleared    struct{ endpoint engine.EndpointID }
	sendingQuestion struct {
		endpoint engine.EndpointID
		answer   chan engine.Sending
	}
)

// stopOnPanic replaces Proto.Actor's restarts, which would keep the mailbox and
// the old actor's requests alive, and give up after ten.
var stopOnPanic = actor.NewOneForOneStrategy(0, 0, func(any) actor.Directive { return actor.StopDirective })

// supervisor keeps at most one actor for each endpoint of a partition.
type supervisor struct {
	node      *Node
	ownership *ownership
	children  map[engine.EndpointID]*child
	// alarms wake the endpoints that have work later and no actor now.
	alarms map[engine.EndpointID]*time.Timer
	// heldBack has the endpoints that are finishing elsewhere, each with the hint that is to wake it, if it has work.
	heldBack map[engine.EndpointID]*hint
}

type child struct {
	pid    *actor.PID
	tenant engine.Tenant
	// told counts the hints sent, to tell whether one crossed the actor's retirement.
	told int
}

// startSupervisor returns what stops it, once its ownership is quiet.
func (n *Node) startSupervisor(o *ownership, elsewhere finishingElsewhere) (stop func()) {
	s := &supervisor{
		node: n, ownership: o,
		children: map[engine.EndpointID]*child{}, alarms: map[engine.EndpointID]*time.Timer{}, heldBack: map[engine.EndpointID]*hint{},
	}
	for _, id := range elsewhere {
		s.heldBack[id] = nil
	}
	pid := n.system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return s }, actor.WithSupervisor(stopOnPanic), actor.WithDispatcher(n.workers)))
	n.supervisors[o.lease.Partition].Store(pid)
	return func() {
		n.supervisors[o.lease.Partition].CompareAndSwap(pid, nil) // the partition may have come back meanwhile
		n.system.Root.Stop(pid)
	}
}

func (s *supervisor) Receive(c actor.Context) {
	defer func() {
		// Its books cannot be trusted after a panic, so the partition starts over under a new lease.
		if reason := recover(); reason != nil {
			s.node.logPanic("a supervisor", reason, debug.Stack())
			s.ownership.abort()
		}
	}()
	switch message := c.Message().(type) {
	case []hint:
		for i := range message {
			s.tell(c, &message[i])
		}
	case dueEndpoints:
		for _, due := range message {
			if s.children[due.ID] == nil && s.alarms[due.ID] == nil {
				s.wakeAt(c, due)
			}
		}
	case finishingElsewhere:
		s.takeOver(c, message)
	case retirement:
		if child := s.children[message.endpoint]; child != nil && child.told == message.seen {
			c.Stop(child.pid)
			s.forget(c, message.endpoint, message.wakeAt)
		}
	case panicCleared:
		s.forget(c, message.endpoint, s.node.store.Nodes.Now().Add(restartPause))
	case sendingQuestion:
		if child := s.children[message.endpoint]; child != nil {
			c.Send(child.pid, message)
		} else {
			message.answer <- engine.Sending{}
		}
	case *actor.Stopping:
		for _, alarm := range s.alarms {
			alarm.Stop()
		}
		for id, child := range s.children {
			s.node.running.remove(id, child)
		}
	}
}

func (s *supervisor) tell(c actor.Context, h *hint) {
	if s.ownership.closed() {
		return
	}
	if h.kind == journal.HintTerms {
		for id, child := range s.children {
			if child.tenant == h.tenant {
				s.tell(c, &hint{kind: journal.HintChanged, tenant: h.tenant, endpoint: id})
			}
		}
		return
	}
	if _, held := s.heldBack[h.endpoint]; held {
		s.heldBack[h.endpoint] = &hint{kind: journal.HintWake, tenant: h.tenant, endpoint: h.endpoint}
		return
	}
	target := s.children[h.endpoint]
	if target == nil {
		if alarm := s.alarms[h.endpoint]; alarm != nil {
			alarm.Stop()
			delete(s.alarms, h.endpoint)
		}
		tenant, id := h.tenant, h.endpoint
		produce := func() actor.Actor { return newEndpointActor(s.node, s.ownership, tenant, id) }
		target = &child{tenant: tenant, pid: c.Spawn(actor.PropsFromProducer(produce, actor.WithDispatcher(s.node.workers)))}
		s.children[id] = target
		s.node.running.add(id, target)
	}
	target.told++
	c.Send(target.pid, h)
}

// takeOver serves the endpoints that were held back and are not among those still finishing.
func (s *supervisor) takeOver(c actor.Context, still finishingElsewhere) {
	freed := s.heldBack
	s.heldBack = make(map[engine.EndpointID]*hint, len(still))
	for _, id := range still {
		s.heldBack[id] = freed[id]
		delete(freed, id)
	}
	for _, wake := range freed {
		if wake != nil {
			s.tell(c, wake)
		}
	}
}

// forget lets go of an endpoint's actor, and has another spawned at wakeAt, unless that is zero.
func (s *supervisor) forget(c actor.Context, id engine.EndpointID, wakeAt time.Time) {
	child := s.children[id]
	if child == nil {
		return
	}
	delete(s.children, id)
	s.node.running.remove(id, child)
	if !wakeAt.IsZero() {
		s.wakeAt(c, dispatch.DueEndpoint{ID: id, Tenant: child.tenant, At: wakeAt})
	}
}

func (s *supervisor) wakeAt(c actor.Context, due dispatch.DueEndpoint) {
	self := c.Self()
	s.alarms[due.ID] = time.AfterFunc(due.At.Sub(s.node.store.Nodes.Now()), func() {
		s.node.system.Root.Send(self, []hint{{kind: journal.HintWake, tenant: due.Tenant, endpoint: due.ID}})
	})
}

func (n *Node) logPanic(where string, reason any, stack []byte) {
	n.log.Error("panic in "+where+"; its work is reloaded from the database", "reason", fmt.Sprint(reason), "stack", string(stack))
}

// restore tells new supervisors which of their endpoints have a backlog. They
// get hints already, so nothing falls between this read and those.
func (n *Node) restore(ownerships []*ownership) {
	for {
		ownerships = slices.DeleteFunc(ownerships, func(o *ownership) bool { return o.closed() })
		if len(ownerships) == 0 {
			return
		}
		var shares [engine.Partitions]dueEndpoints
		partitions := make([]engine.Partition, len(ownerships))
		for i, o := range ownerships {
			partitions[i] = o.lease.Partition
		}
		due, err := n.store.Dispatch.DueEndpoints(ownerships[0].ctx)
		n.store.Failures.Report(failures.Backlog, err)
		if err != nil {
			time.Sleep(retryPause)
			continue
		}
		for _, e := range due {
			shares[engine.PartitionOf(e.ID)] = append(shares[engine.PartitionOf(e.ID)], e)
		}
		for _, partition := range partitions {
			if pid := n.supervisors[partition].Load(); pid != nil {
				n.system.Root.Send(pid, shares[partition])
			}
		}
		return
	}
}
