package actors

import (
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
)

var errLeaseLapsed = errors.New("the lease has lapsed")

// payload is what an actor knows of a delivery's message when it starts an attempt.
type payload struct {
	// message is a small one that is cached, and largeSize that of a large one. With neither, it has to be read.
	message   *engine.Message
	largeSize int
	read      fetch
	// erasures is the store's count from before any of that.
	erasures int64
}

// note lets go of a large message, which the attempt would keep alive while it waits for room.
func (p *payload) note(m *engine.Message) {
	if isLarge(m) {
		p.largeSize = len(m.Data)
	} else {
		p.message = m
	}
}

func (a *endpointActor) send(d engine.Delivery, slot slotKind) {
	p := payload{erasures: a.node.store.Journal.Erasures()}
	if m := a.node.store.Journal.CachedMessage(d.MessageID); m != nil {
		a.readAhead.hit()
		p.note(m)
	} else if p.largeSize = a.node.largePayloads.sizeOf(d.MessageID); p.largeSize == 0 {
		p.read = a.readAhead.miss(a.machine)
	}
	to := a.destination.Load()
	a.spawn(func() { a.post(a.attempt(to, d, p, slot)) })
}

func (a *endpointActor) loadMessage(d *engine.Delivery, read fetch) (*engine.Message, error) {
	if read.leads {
		defer close(read.done)
	} else if read.done != nil {
		<-read.done
	}
	return a.node.store.Journal.LoadMessage(a.ctx, a.tenant, d, read.upcoming)
}

// attempt runs outside the actor, and returns the message that reports back.
func (a *endpointActor) attempt(to *destination, d engine.Delivery, p payload, slot slotKind) any {
	defer a.slots.release(slot)
	if p.message == nil && p.largeSize == 0 {
		m, err := a.loadMessage(&d, p.read)
		if err != nil || a.destination.Load() != to {
			return attemptDropped{d.Place, err}
		}
		p.note(m)
	}
	var awaitedRoom time.Duration
	room := ownRoom{actor: a}
	defer room.keep(0)
	if p.largeSize > 0 && to.transform != "" {
		asked := time.Now()
		if room.take(a.waits, p.largeSize+engine.MaxBodyBytes(p.largeSize)) != nil {
			return attemptDropped{place: d.Place}
		}
		awaitedRoom = time.Since(asked)
		var err error
		if p.message, err = a.loadMessage(&d, fetch{}); err != nil {
			return attemptDropped{d.Place, err}
		}
	} else if p.largeSize > 0 {
		asked := time.Now()
		sharedPayload, release, err := a.node.largePayloads.reserve(a.waits, a.room, newSharedPayload(a.tenant, d.MessageID, p.largeSize))
		if err != nil {
			return attemptDropped{place: d.Place} // cancelled, perhaps for another endpoint that wanted the same message
		}
		defer release()
		awaitedRoom = time.Since(asked)
		p.message, err = sharedPayload.shared(a.node.store.Journal.Erasures(), func() (*engine.Message, error) { return a.loadMessage(&d, fetch{}) })
		if err != nil || a.ownership.closed() || a.destination.Load() != to {
			return attemptDropped{d.Place, err}
		}
	}
	if !to.allowed.Allow(p.message.Type) {
		return engine.Withhold(d, p.message, a.node.store.Nodes.Now())
	}
	if d.Undecided {
		if report := a.screen(to, d, p.message); report != nil {
			return report
		}
	}
	if to.transform != "" {
		reshaped, took, report := a.reshape(to, d, p, &room)
		if report != nil {
			return report
		}
		p.message, awaitedRoom = reshaped, awaitedRoom+took
	}
	if !a.ownership.maySend() {
		return attemptDropped{d.Place, errLeaseLapsed}
	}
	attempt := a.node.attempter.attempt(a.ctx, to, d, p.message)
	if attempt.Answer.StatusCode == 0 && !a.ownership.maySend() { // we gave up, not the receiver
		return attemptDropped{d.Place, errLeaseLapsed}
	}
	attempt.AwaitedRoom = awaitedRoom
	return &attempt
}
