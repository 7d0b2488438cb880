package journal

import (
	"encoding/binary"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/hookline/hookline/engine"
)

// HintKind says what an endpoint's actor is told.
type HintKind byte

// The kinds of hint.
const (
	// HintOffer brings a new delivery.
	HintOffer HintKind = iota
	// HintWake says that there may be deliveries that were not offered.
	HintWake
	// HintRewind says that deliveries were cancelled or made due, or that a replay or a cancellation was requested.
	HintRewind
	// HintChanged says that the settings are new.
	HintChanged
	// HintComing says that a delivery is about to be stored. It comes from Store.OnMatch, not from the subscription.
	HintComing
	// HintTerms says that the tenant's terms are new. It names no endpoint, and is for all that have an actor.
	HintTerms
)

// Hint tells an endpoint's actor of something in the store.
type Hint struct {
	Kind     HintKind
	Tenant   engine.Tenant
	Endpoint engine.EndpointID

	// These are of an offer, which is of a message at its own place in the log.
	Verdict  int64
	Delivery engine.Delivery
}

// hints is the payload of a watermill message. It never leaves the process.
type hints []byte

// offerBytes is about the size of an offer among hints.
const offerBytes = 80

func (h hints) add(kind HintKind, tenant engine.Tenant, endpoint engine.EndpointID) hints {
	h = binary.LittleEndian.AppendUint16(append(h, byte(kind)), uint16(len(tenant)))
	return append(append(h, tenant...), endpoint[:]...)
}

func (h hints) offer(verdict int64, tenant engine.Tenant, match engine.Match, m *engine.LoggedMessage) hints {
	h = append(h.add(HintOffer, tenant, match.Endpoint), m.ID[:]...)
	for _, number := range [...]int64{verdict, int64(m.Position), int64(m.Lane), m.AcceptedAt.UnixMicro()} {
		h = binary.LittleEndian.AppendUint64(h, uint64(number))
	}
	if match.Erred {
		return append(h, 1)
	}
	return append(h, 0)
}

// ReadHints calls each for the hints in a message of the subscription, in order.
func ReadHints(m *message.Message, each func(Hint)) {
	rest := m.Payload
	take := func(size int) (field []byte) {
		field, rest = rest[:size], rest[size:]
		return field
	}
	number := func() int64 { return int64(binary.LittleEndian.Uint64(take(8))) }
	for tenant := engine.Tenant(""); len(rest) > 0; {
		h := Hint{Kind: HintKind(take(1)[0])}
		if name := take(int(binary.LittleEndian.Uint16(take(2)))); string(name) != string(tenant) {
			tenant = engine.Tenant(name)
		}
		h.Tenant, h.Endpoint = tenant, engine.EndpointID(take(len(h.Endpoint)))
		if d := &h.Delivery; h.Kind == HintOffer {
			d.MessageID = engine.MessageID(take(len(d.MessageID)))
			h.Verdict, d.Place.Message, d.Lane = number(), engine.Position(number()), engine.Lane(number())
			d.Place.Cause, d.QueuedAt, d.Undecided = d.Place.Message, time.UnixMicro(number()), take(1)[0] == 1
		}
		each(h)
	}
}
