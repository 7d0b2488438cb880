package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/hookline/hookline/engine"
)

// CancelPlan says which of an endpoint's pending deliveries are cancelled by hand. Its JSON is a stored format.
type CancelPlan struct {
	// Since and Until are as requested. First and Last bound the messages' positions.
	Since time.Time       `json:"since,omitzero"`
	Until time.Time       `json:"until,omitzero"`
	First engine.Position `json:"first"`
	Last  engine.Position `json:"last"`
	// The lists narrow it, unless they are empty. Messages has those of the Deliveries. Both are in order.
	EventTypes []engine.TypePattern `json:"event_types,omitempty"`
	Messages   []engine.Position    `json:"messages,omitempty"`
	Deliveries []engine.Place       `json:"deliveries,omitempty"`
}

// ErasurePlan tells the messages of an ordering key, which must not enter the log itself. Its JSON is a stored format.
type ErasurePlan struct {
	Lane    engine.Lane `json:"lane"`
	KeyHash string      `json:"key_hash"`
}

// NewErasurePlan returns the plan for a key.
func NewErasurePlan(orderingKey string) *ErasurePlan {
	hash := sha256.Sum256([]byte(orderingKey))
	return &ErasurePlan{Lane: (&engine.Message{OrderingKey: orderingKey}).Lane(), KeyHash: hex.EncodeToString(hash[:])}
}
