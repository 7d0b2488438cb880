package api

import (
	"encoding/json"
	"time"
)

// The limits of a batch.
const (
	MaxBatchMessages = 1000
	MaxBatchBytes    = 16 << 20
)

// NewMessage is what a producer publishes.
type NewMessage struct {
	Type           MessageType     `json:"type" maxLength:"255" doc:"Segments of A-Z, a-z, 0-9 and _-/:@+ joined by dots." example:"invoice.paid"`
	Data           json.RawMessage `json:"data" doc:"Any JSON value. It is delivered byte for byte."`
	Timestamp      time.Time       `json:"timestamp,omitzero" nullable:"true" doc:"When it happened; by default, now. Kept to the microsecond."`
	IdempotencyKey string          `json:"idempotency_key,omitzero" nullable:"true" maxLength:"255" doc:"Makes a repeat within 24 hours return the first message."`
	OrderingKey    string          `json:"ordering_key,omitzero" nullable:"true" maxLength:"255" doc:"Messages that share it arrive in order at endpoints with key ordering."`
	Channels       []Channel       `json:"channels,omitzero" nullable:"true" maxItems:"16" doc:"An endpoint that has channels gets only the messages that share one."`
}

// Batch is messages that are stored together and in order, or not at all.
type Batch struct {
	Messages []NewMessage `json:"messages" nullable:"false" minItems:"1" maxItems:"1000"`
}

// Receipt says that a message is stored.
type Receipt struct {
	ID        MessageID   `json:"id"`
	Type      MessageType `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Duplicate bool        `json:"duplicate" doc:"The idempotency key was known, and id is that of its first message."`
}

// BatchReceipt has a receipt for each message of a batch, in order.
type BatchReceipt struct {
	Data []Receipt `json:"data" nullable:"false"`
}

// Message is a stored message.
type Message struct {
	ID             MessageID       `json:"id"`
	Type           MessageType     `json:"type"`
	Timestamp      time.Time       `json:"timestamp"`
	AcceptedAt     time.Time       `json:"accepted_at"`
	IdempotencyKey *string         `json:"idempotency_key"`
	OrderingKey    *string         `json:"ordering_key"`
	Channels       []Channel       `json:"channels" nullable:"false"`
	TraceID        *string         `json:"trace_id" doc:"Null unless its trace was sampled."`
	TraceURL       string          `json:"trace_url,omitzero" doc:"By HOOKLINE_TRACE_URL, and only for the admin. Left out of lists."`
	Erased         bool            `json:"erased"`
	Deliveries     []Delivery      `json:"deliveries,omitzero" nullable:"false" doc:"Left out of lists."`
	MoreDeliveries bool            `json:"more_deliveries,omitzero" doc:"There are more than the 10,000 shown."`
	Data           json.RawMessage `json:"data,omitzero" required:"true" doc:"As published, byte for byte. Null once erased. A mask for a key without payloads."`
}

// Delivery is one message's way to one endpoint.
type Delivery struct {
	ID            DeliveryID     `json:"id"`
	MessageID     MessageID      `json:"message_id"`
	EndpointID    EndpointID     `json:"endpoint_id"`
	Tenant        Tenant         `json:"tenant,omitzero" doc:"Only in the lists that span endpoints."`
	Type          MessageType    `json:"type"`
	Status        DeliveryStatus `json:"status"`
	Recovered     bool           `json:"recovered" doc:"It failed, and a replay has since delivered the message to this endpoint."`
	Replayed      bool           `json:"replayed" doc:"A replay made this delivery."`
	AcceptedAt    time.Time      `json:"accepted_at" doc:"When its message was accepted, which is what since and until go by."`
	CreatedAt     time.Time      `json:"created_at" doc:"When it was queued: with its message, or by a replay."`
	WaitingFor    *WaitReason    `json:"waiting_for" doc:"Null unless pending."`
	NextAttemptAt *time.Time     `json:"next_attempt_at" doc:"The earliest time of the next attempt, where a schedule, the breaker or Retry-After sets one."`
	Latency       *Latency       `json:"latency_ms,omitzero" doc:"From created_at to the end of the last attempt. Absent while pending, and without an attempt."`
	Attempts      []Attempt      `json:"attempts" nullable:"false"`
}

// Attempt is one request of a delivery.
type Attempt struct {
	Number    int       `json:"number" minimum:"1"`
	StartedAt time.Time `json:"started_at"`
	URL       *string   `json:"url" doc:"Where it went, masked. Null if no request was made, or once retention has taken the settings of that time."`
	Answer
}

// Answer is what came of a request to an endpoint.
type Answer struct {
	DurationMS   int64   `json:"duration_ms"`
	StatusCode   *int    `json:"status_code" doc:"Null if there was no response."`
	Error        *string `json:"error" doc:"Why there was no response."`
	ResponseBody string  `json:"response_body" doc:"The first 1,024 bytes, with U+FFFD for what is not UTF-8. A mask for a key without payloads."`
}

// MessageLocation says which tenant has a message.
type MessageLocation struct {
	ID     MessageID `json:"id"`
	Tenant Tenant    `json:"tenant"`
}
