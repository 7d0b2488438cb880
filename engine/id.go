package engine

import (
	"encoding/binary"
	"fmt"
	"strings"

	"go.jetify.com/typeid/base32"
)

// ID is a UUID that is written with the prefix of what it names, as in
// "msg_01h455vb4pex5vsknk084sn02q". The text sorts as the bytes do.
type ID[K Prefixer] [16]byte

// Prefixer gives a kind of ID its prefix.
type Prefixer interface{ Prefix() string }

type (
	// MessageID names a message, and is its webhook-id.
	MessageID = ID[messagePrefix]
	// EndpointID names an endpoint.
	EndpointID = ID[endpointPrefix]
	// DeliveryID names a delivery.
	DeliveryID = ID[deliveryPrefix]
	// ReplayID names a replay.
	ReplayID = ID[replayPrefix]
	// ApplicationID names a tenant whose maker has left that to Hookline.
	ApplicationID = ID[applicationPrefix]
)

type (
	messagePrefix     struct{}
	endpointPrefix    struct{}
	deliveryPrefix    struct{}
	replayPrefix      struct{}
	applicationPrefix struct{}
)

func (messagePrefix) Prefix() string     { return "msg_" }
func (endpointPrefix) Prefix() string    { return "ep_" }
func (deliveryPrefix) Prefix() string    { return "dlv_" }
func (replayPrefix) Prefix() string      { return "rpl_" }
func (applicationPrefix) Prefix() string { return "app_" }

func (id ID[K]) String() string {
	var kind K
	return kind.Prefix() + base32.Encode(id)
}

// IsZero reports whether the ID is unset.
func (id ID[K]) IsZero() bool { return id == ID[K]{} }

// MarshalText implements encoding.TextMarshaler.
func (id ID[K]) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID[K]) UnmarshalText(text []byte) error {
	var kind K
	suffix, prefixed := strings.CutPrefix(string(text), kind.Prefix())
	decoded, err := base32.Decode(suffix)
	// 26 characters hold 130 bits; the two spare ones must be zero, or four texts would name one ID.
	if !prefixed || err != nil || suffix[0] > '7' {
		return fmt.Errorf("not an id: expected %q and 26 letters or digits", kind.Prefix())
	}
	copy(id[:], decoded)
	return nil
}

// Position is an event's place in the log. Positions rise in commit order and may have gaps.
type Position int64

// Place is a delivery's place in its endpoint's queue.
type Place struct {
	// Cause is the event that called for the delivery: the message itself, or a replay.
	Cause   Position
	Message Position
}

// Compare orders places as the queue does.
func (p Place) Compare(other Place) int {
	if p.Cause != other.Cause {
		return int(p.Cause - other.Cause)
	}
	return int(p.Message - other.Message)
}

// Replayed reports whether a replay caused the delivery.
func (p Place) Replayed() bool { return p.Cause != p.Message }

// DeliveryID derives the delivery's id from its cause, so a rebuild gives the same one.
func (p Place) DeliveryID(endpoint EndpointID) DeliveryID {
	id := DeliveryID(endpoint) // keeps the endpoint's random half
	binary.BigEndian.PutUint64(id[:8], uint64(p.Cause))
	if p.Replayed() { // a replay has one endpoint and many messages
		binary.BigEndian.PutUint64(id[8:], uint64(p.Message))
	}
	return id
}

// PlaceOf is the reverse of DeliveryID. It reports false for an id that none of the endpoint's deliveries can have.
func PlaceOf(id DeliveryID, endpoint EndpointID) (Place, bool) {
	p := Place{Position(binary.BigEndian.Uint64(id[:8])), Position(binary.BigEndian.Uint64(id[8:]))}
	if [8]byte(id[8:]) == [8]byte(endpoint[8:]) {
		p.Message = p.Cause
	}
	return p, 0 < p.Message && p.Message <= p.Cause
}
