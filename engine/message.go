package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"time"
)

// Tenant names the customer that messages and endpoints belong to.
type Tenant string

// SystemTenant receives Hookline's own notices.
const SystemTenant Tenant = "_system"

// MessageType is a dotted name such as "invoice.paid".
type MessageType string

// Message is what a producer published.
type Message struct {
	ID     MessageID
	Tenant Tenant
	Type   MessageType
	// Timestamp is the producer's, or else the time of publishing.
	Timestamp time.Time
	// Data is a JSON value, kept byte for byte. It is nil once erased.
	Data           []byte
	IdempotencyKey string
	OrderingKey    string
	Channels       Channels
	// Nonce, unless empty, must also be equal for a repeat of the idempotency key to be a duplicate. Only the Fingerprint keeps it.
	Nonce string
	// Traceparent is the W3C trace context that deliveries continue.
	Traceparent string

	// Position and AcceptedAt are set when the message enters the log.
	Position   Position
	AcceptedAt time.Time

	// StandIn says that Hookline made up the data, for a test request.
	StandIn bool

	// reshaped says that Data is the value of a transform.
	reshaped bool
	// envelope is set by Enveloped.
	envelope []byte
}

// Size is about how many bytes the parts that can be large take.
func (m *Message) Size() int { return len(m.Data) + m.Channels.size() }

// Lane stands for an ordering key in the log and the queue, where the key
// itself, which may have to be erased, is not kept. Zero means no key.
type Lane int64

// Lane returns the lane of the message's ordering key. Keys that collide
// share a lane, which keeps the order of both.
func (m *Message) Lane() Lane {
	if m.OrderingKey == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(m.OrderingKey))
	return Lane(binary.BigEndian.Uint64(sum[:]) | 1)
}

// Fingerprint covers what must be equal for a repeated idempotency key to count as a duplicate.
func (m *Message) Fingerprint() [sha256.Size]byte {
	hash := sha256.New()
	// Neither a type nor a key can hold NUL, so the parts cannot run together.
	hash.Write([]byte(string(m.Type) + "\x00" + m.OrderingKey + "\x00"))
	hash.Write(m.Data)
	if len(m.Channels) > 0 { // nor can JSON
		hash.Write([]byte("\x00" + m.Channels.String()))
	}
	if m.Nonce != "" { // no channel is empty
		hash.Write([]byte("\x00\x00" + m.Nonce))
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// FieldError says which field of the input is wrong, and how to mend it.
type FieldError struct {
	// Field is a path such as "retry.schedule[2]".
	Field  string
	Remedy string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Remedy }
