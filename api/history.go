package api

import (
	"encoding/json"
	"time"
)

// Event is an entry of an endpoint's history.
type Event struct {
	ID         EventID   `json:"id"`
	Type       EventKind `json:"type" doc:"Later versions may add types."`
	OccurredAt time.Time `json:"occurred_at" doc:"When it entered the log."`
	Actor      *Actor    `json:"actor,omitzero" doc:"Who asked for it. Absent for what Hookline did by itself, and for what was done before it recorded that."`
	Data       EventData `json:"data"`
}

// EventData has the fields of its event's type, and no others.
type EventData struct {
	Settings map[string]json.RawMessage `json:"settings,omitzero" doc:"endpoint.*: the endpoint's fields afterwards, masked as when it is read."`
	Changed  []string                   `json:"changed,omitzero" doc:"endpoint.*, except created: the fields that changed, secret ones included."`
	Previous map[string]json.RawMessage `json:"previous,omitzero" doc:"endpoint.*, except created: the changed fields as they were before, masked likewise."`

	DeliveryID    DeliveryID     `json:"delivery_id,omitzero" doc:"attempt.finished"`
	MessageID     MessageID      `json:"message_id,omitzero" doc:"attempt.finished"`
	MessageType   MessageType    `json:"message_type,omitzero" doc:"attempt.finished, while the message is retained."`
	Replayed      bool           `json:"replayed,omitzero" doc:"attempt.finished, if a replay made the delivery."`
	Attempt       *Attempt       `json:"attempt,omitzero" doc:"attempt.finished"`
	Result        DeliveryStatus `json:"result,omitzero" doc:"attempt.finished: what the answer meant for the delivery."`
	NextAttemptAt time.Time      `json:"next_attempt_at,omitzero" doc:"attempt.finished, if the result is pending."`

	Failures  int       `json:"failures,omitzero" doc:"breaker.opened: failures in a row."`
	OpenUntil time.Time `json:"open_until,omitzero" doc:"breaker.opened: the end of the cooldown."`

	ReplayID ReplayID  `json:"replay_id,omitzero" doc:"replay.*"`
	Select   Selection `json:"select,omitzero" doc:"replay.requested"`
	Since    time.Time `json:"since,omitzero" doc:"replay.requested, backlog.cancelled"`
	Until    time.Time `json:"until,omitzero" doc:"replay.requested, backlog.cancelled"`

	TaskID     TaskID        `json:"task_id,omitzero" doc:"backlog.cancelled, backlog.hastened"`
	Matched    *int64        `json:"matched,omitzero" doc:"backlog.cancelled, backlog.hastened: as in the task."`
	EventTypes []TypePattern `json:"event_types,omitzero" doc:"backlog.cancelled"`
}

// PastEndpoint is an endpoint as it was at some time.
type PastEndpoint struct {
	Endpoint
	Health PastHealth `json:"health"`
}

// PastHealth is the part of Health that an endpoint's own events tell.
type PastHealth struct {
	Breaker       BreakerState `json:"breaker"`
	LastSuccessAt *time.Time   `json:"last_success_at"`
	FailingSince  *time.Time   `json:"failing_since"`
	HeldUntil     *time.Time   `json:"held_until"`
}
