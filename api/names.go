package api

import (
	"fmt"
	"regexp"
	"strings"
)

// Tenant names the customer that messages and endpoints belong to.
type Tenant string

// SystemTenant receives Hookline's messages about itself.
const SystemTenant Tenant = "_system"

// MessageType is a dotted name such as "invoice.paid". A segment may hold "/" or ":", as in "orders/create".
type MessageType string

// TypePattern is a message type in which "*" stands for one segment or, at the end, for one or more.
type TypePattern string

// Channel names a part of a tenant's messages, such as those of one project. It is made of A-Z, a-z, 0-9 and ._-/:@+
type Channel string

// An id is a prefix and 26 letters or digits, as in "msg_01h455vb4pex5vsknk084sn02q".
type (
	// MessageID names a message, and is its webhook-id.
	MessageID string
	// EndpointID names an endpoint. In a path, and so to the methods of the client, its external id does as well.
	EndpointID string
	// DeliveryID names a delivery.
	DeliveryID string
	// ReplayID names a replay.
	ReplayID string
	// EventID names an entry of an endpoint's history.
	EventID string
	// TokenID names a token, and is no secret.
	TokenID string
	// SourceID names a source.
	SourceID string
)

func (id MessageID) String() string  { return string(id) }
func (id EndpointID) String() string { return string(id) }
func (id DeliveryID) String() string { return string(id) }
func (id ReplayID) String() string   { return string(id) }
func (id EventID) String() string    { return string(id) }
func (id TokenID) String() string    { return string(id) }
func (id SourceID) String() string   { return string(id) }

// UnmarshalText refuses what is no id of this kind.
func (id *MessageID) UnmarshalText(text []byte) error { return readID(id, "msg_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *EndpointID) UnmarshalText(text []byte) error { return readID(id, "ep_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *DeliveryID) UnmarshalText(text []byte) error { return readID(id, "dlv_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *ReplayID) UnmarshalText(text []byte) error { return readID(id, "rpl_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *EventID) UnmarshalText(text []byte) error { return readID(id, "evt_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *TokenID) UnmarshalText(text []byte) error { return readID(id, "tok_", text) }

// UnmarshalText refuses what is no id of this kind.
func (id *SourceID) UnmarshalText(text []byte) error { return readID(id, "src_", text) }

var idSuffix = regexp.MustCompile(`^[0-7][0-9a-hjkmnp-tv-z]{25}$`)

func readID[ID ~string](id *ID, prefix string, text []byte) error {
	if suffix, prefixed := strings.CutPrefix(string(text), prefix); !prefixed || !idSuffix.MatchString(suffix) {
		return fmt.Errorf("not an id: expected %q and 26 letters or digits", prefix)
	}
	*id = ID(text)
	return nil
}
