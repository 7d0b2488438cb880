package mesh

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/nodes"
)

const (
	inboxName = "hookline"
	// maxQuestions bounds the open questions that a node asks, and those that it answers. More go unanswered.
	maxQuestions = 64
)

// note is all that nodes say to each other. It is JSON, so that versions can differ during an upgrade.
type note struct {
	// To is a node, since another process may have its address by now.
	To     uuid.UUID `json:"to"`
	Number uint64    `json:"number"`
	// From and ReplyTo are unset in an answer.
	From    uuid.UUID `json:"from,omitzero"`
	ReplyTo string    `json:"reply_to,omitzero"`

	Wake     Wake              `json:"wake,omitzero"`
	Endpoint engine.EndpointID `json:"endpoint,omitzero"`
	engine.Sending
}

// exchange is the inbox actor, and matches answers to calls. The library's futures would, but they race with their timeout.
type exchange struct {
	system            *actor.ActorSystem
	options           *Options
	asking, answering *semaphore.Weighted

	numbers atomic.Uint64
	waiting sync.Map // from a note's number to a chan note
}

func startExchange(system *actor.ActorSystem, options *Options) (*exchange, error) {
	e := &exchange{system: system, options: options, asking: semaphore.NewWeighted(maxQuestions), answering: semaphore.NewWeighted(maxQuestions)}
	_, err := system.Root.SpawnNamed(actor.PropsFromFunc(e.receive), inboxName)
	return e, err
}

func (e *exchange) send(address string, n note) {
	encoded, _ := json.Marshal(n) // it holds nothing that can fail
	e.system.Root.Send(actor.NewPID(address, inboxName), wrapperspb.Bytes(encoded))
}

// call sends a note, and waits for the answer until ctx ends.
func (e *exchange) call(ctx context.Context, peer nodes.Node, n note) (answer note, answered bool) {
	n.To, n.Number, n.From, n.ReplyTo = peer.ID, e.numbers.Add(1), e.options.Node, e.system.Address()
	arrived := make(chan note, 1)
	e.waiting.Store(n.Number, arrived)
	defer e.waiting.Delete(n.Number)
	e.send(peer.Address, n)
	select {
	case answer = <-arrived:
		return answer, true
	case <-ctx.Done():
		return note{}, false
	}
}

func (e *exchange) ask(ctx context.Context, peer nodes.Node, id engine.EndpointID) engine.Sending {
	if !e.asking.TryAcquire(1) {
		return engine.Sending{}
	}
	defer e.asking.Release(1)
	answer, _ := e.call(ctx, peer, note{Endpoint: id})
	return answer.Sending
}

func (e *exchange) receive(c actor.Context) {
	encoded, _ := c.Message().(*wrapperspb.BytesValue)
	var n note
	if json.Unmarshal(encoded.GetValue(), &n) != nil || n.To != e.options.Node {
		return
	}
	answer := note{To: n.From, Number: n.Number}
	switch {
	case n.ReplyTo == "":
		if arrived, waits := e.waiting.LoadAndDelete(n.Number); waits {
			arrived.(chan note) <- n
		}
	case n.Endpoint.IsZero():
		e.options.Woken(n.Wake)
		e.send(n.ReplyTo, answer)
	case e.answering.TryAcquire(1):
		go func() {
			defer e.answering.Release(1)
			answer.Sending = e.options.Sending(context.Background(), n.Endpoint)
			e.send(n.ReplyTo, answer)
		}()
	}
}
