package engine

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Actor is who did something. Its JSON is a stored format.
type Actor struct {
	Type ActorType `json:"type"`
	// ID and Name are those of the key or token.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Scope and Subject are those of a token.
	Scope   Scope  `json:"scope,omitempty"`
	Subject string `json:"subject,omitempty"`
}

// ActorType is a kind of credential.
type ActorType string

// The types of actor.
const (
	ActorAdmin ActorType = "admin" // the root key
	ActorKey   ActorType = "key"
	ActorToken ActorType = "token"
)

// AuditEntryID names an entry of the audit trail.
type AuditEntryID = ID[auditPrefix]

type auditPrefix struct{}

func (auditPrefix) Prefix() string { return "aud_" }

// PrivateField is the one of which a tenant's tokens do not even learn that it changed.
const PrivateField = "private_metadata"

// AuditAction names what was done. A change through the log has the name of its EventKind.
type AuditAction string

// The actions that are no event of the log. api.AuditAction lists them all.
const (
	AuditEndpointExported AuditAction = "endpoint.exported"
	AuditSecretRevealed   AuditAction = "endpoint.secret_revealed"
	AuditResponseErased   AuditAction = "message.response_erased"
	AuditJobStarted       AuditAction = "replay_job.started"
	AuditJobCancelled     AuditAction = "replay_job.cancelled"
	AuditSourceCreated    AuditAction = "source.created"
	AuditSourceUpdated    AuditAction = "source.updated"
	AuditSourceDeleted    AuditAction = "source.deleted"
	AuditRecordsRetried   AuditAction = "source.retried"
	AuditRecordsDiscarded AuditAction = "source.discarded"
	AuditTokenCreated     AuditAction = "token.created"
	AuditTokenRevoked     AuditAction = "token.revoked"
	AuditKeyCreated       AuditAction = "key.created"
	AuditKeyRevoked       AuditAction = "key.revoked"
	AuditSignedIn         AuditAction = "session.started"
	AuditTenantCreated    AuditAction = "tenant.created"
	AuditTenantUpdated    AuditAction = "tenant.updated"
	AuditEventTypeCreated AuditAction = "event_type.created"
	AuditEventTypeUpdated AuditAction = "event_type.updated"
	AuditEventTypeDeleted AuditAction = "event_type.deleted"
	AuditOutboxRetried    AuditAction = "outbox.retried"
	AuditOutboxDiscarded  AuditAction = "outbox.discarded"
)

// Deed is what was done. It outlives erasures and its tenant, so it holds no secret, payload or value of a field.
type Deed struct {
	Action AuditAction `json:"action"`
	// Tenant is empty for what concerns none.
	Tenant Tenant `json:"tenant"`
	// Object is the id or name of what it was done to.
	Object string `json:"object,omitempty"`
	// Changed names the fields that an update changed, as the API does.
	Changed []string          `json:"changed,omitempty"`
	Details map[string]string `json:"details,omitempty"`
}

// AuditEntry is a deed and who did it. Its JSON is a stored format, and what hookline.audit takes.
type AuditEntry struct {
	Deed
	Actor Actor `json:"actor"`
}

// Fields is a record as it was at one moment: the JSON of each field.
type Fields map[string]json.RawMessage

// FieldsOf takes the fields of records that are JSON objects.
func FieldsOf(records ...any) Fields {
	fields := Fields{}
	for _, record := range records {
		text, _ := json.Marshal(record) // what cannot be encoded cannot be stored either
		_ = json.Unmarshal(text, &fields)
	}
	return fields
}

// Changed returns the sorted names of the fields that differ in after. One that is in shownAs gets that name instead.
func (f Fields) Changed(after Fields, shownAs map[string]string) (names []string) {
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(f)), maps.Keys(after)) {
		if bytes.Equal(f[name], after[name]) {
			continue
		}
		if shown, renamed := shownAs[name]; renamed {
			name = shown
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
