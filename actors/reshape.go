package actors

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
)

// ownRoom is an attempt's part of the room for large payloads, for a body that it shares with no
// other. It is taken in one piece: attempts that held some and waited for more could block each other.
type ownRoom struct {
	actor *endpointActor
	held  int64
}

func (r *ownRoom) take(ctx context.Context, bytes int) error {
	a, size := r.actor, int64(bytes)
	if err := a.room.Acquire(ctx, min(size, endpointPayloadBytes)); err != nil {
		return err
	}
	if err := a.node.largePayloads.room.Acquire(ctx, a.tenant, size); err != nil {
		a.room.Release(min(size, endpointPayloadBytes))
		return err
	}
	r.held = size
	return nil
}

// keep gives back all but so many bytes.
func (r *ownRoom) keep(bytes int) {
	if a, kept := r.actor, int64(bytes); kept < r.held {
		a.node.largePayloads.room.Release(a.tenant, r.held-kept)
		a.room.Release(min(r.held, endpointPayloadBytes) - min(kept, endpointPayloadBytes))
		r.held = kept
	}
}

// reshape applies the endpoint's transform. It returns the message to send and the time
// that it took, or else the message that reports back. Afterwards room holds the body, if that is large.
func (a *endpointActor) reshape(to *destination, d engine.Delivery, p payload, room *ownRoom) (_ *engine.Message, took time.Duration, report any) {
	journal, m, began := a.node.store.Journal, p.message, time.Now()
	reshaped, err := a.transform(to, m)
	if body := reshaped.Message; body != nil && isLarge(body) && room.held == 0 {
		// A small message has grown. The body is made again rather than kept during the wait.
		reshaped.Message = nil
		if err = room.take(a.waits, cap(body.Data)); err == nil {
			reshaped, err = a.transform(to, m)
		}
	}
	if err != nil {
		return nil, 0, attemptDropped{place: d.Place} // cancelled, or edited
	}
	if journal.Erasures() != p.erasures { // during a wait
		_, err = a.loadMessage(&d, fetch{})
	}
	switch {
	case err != nil || a.ownership.closed() || a.destination.Load() != to:
		return nil, 0, attemptDropped{d.Place, err}
	case reshaped.Message == nil:
		return nil, 0, engine.Unshapable(d, m, reshaped.Fault, a.node.store.Nodes.Now())
	case isLarge(reshaped.Message):
		room.keep(cap(reshaped.Message.Data))
	default:
		room.keep(0)
	}
	return reshaped.Message, time.Since(began), nil
}

var errEdited = errors.New("the endpoint has changed")

// transform runs one at a time. So a costly one has a single place in its tenant's line for
// the processor, where the edit that mends it has to wait too, and is not run on after that.
func (a *endpointActor) transform(to *destination, m *engine.Message) (engine.Reshaped, error) {
	a.transforming.Lock()
	defer a.transforming.Unlock()
	if a.destination.Load() != to {
		return engine.Reshaped{}, errEdited
	}
	return a.node.store.Journal.Reshape(a.waits, to.transform, m)
}
