package api

import "time"

// AuditEntry says who did what. It holds no secret, payload or value of a field.
type AuditEntry struct {
	ID         AuditEntryID      `json:"id"`
	OccurredAt time.Time         `json:"occurred_at"`
	Actor      Actor             `json:"actor"`
	Action     AuditAction       `json:"action" doc:"Later versions may add actions."`
	Tenant     *Tenant           `json:"tenant" doc:"Null for what concerns no one tenant."`
	Object     *string           `json:"object" doc:"The id or name of what it was done to. For a replay or a backlog, that is the endpoint. Null for a sign-in."`
	Changed    []string          `json:"changed" nullable:"false" doc:"The fields that an update changed, secret ones included."`
	Details    map[string]string `json:"details,omitzero" doc:"By action: replay_id, task_id, delivery_id, an export's since and until, a token's scope and subject, a key's name, role and payloads, the number of parked rows."`
}

// AuditEntryID names an entry of the audit trail.
type AuditEntryID string

// Actor is who did something. To a tenant's token, all of the operator's keys are the admin, and tokens have no name.
type Actor struct {
	Type    ActorType `json:"type" doc:"admin is the root key."`
	ID      string    `json:"id,omitzero" doc:"Of the key or token."`
	Name    string    `json:"name,omitzero" doc:"Of the key or token."`
	Subject string    `json:"subject,omitzero" doc:"Of the token."`
}

// String says who it is in a few words.
func (a Actor) String() string {
	switch {
	case a.Subject != "":
		return a.Subject
	case a.Name != "":
		return a.Name
	case a.ID != "":
		return a.ID
	default:
		return string(a.Type)
	}
}

// ActorType is a kind of credential.
type ActorType string

// The types of actor.
const (
	ActorAdmin ActorType = "admin"
	ActorKey   ActorType = "key"
	ActorToken ActorType = "token"
)

// Values implements [Enum].
func (ActorType) Values() []ActorType { return []ActorType{ActorAdmin, ActorKey, ActorToken} }

// AuditAction names what was done.
type AuditAction string

// Values implements [Enum].
func (AuditAction) Values() []AuditAction {
	return []AuditAction{
		"endpoint.created", "endpoint.updated", "endpoint.disabled", "endpoint.deleted", "endpoint.exported", "endpoint.secret_revealed",
		"replay.requested", "replay.cancelled", "replay_job.started", "replay_job.cancelled", "backlog.cancelled", "backlog.hastened",
		"message.erased", "message.response_erased", "erasure.requested", "source.created", "source.updated", "source.deleted", "source.retried", "source.discarded",
		"tenant.created", "tenant.updated", "tenant.deleted", "event_type.created", "event_type.updated", "event_type.deleted",
		"token.created", "token.revoked", "key.created", "key.revoked", "session.started", "outbox.retried", "outbox.discarded",
	}
}
