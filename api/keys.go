package api

import "time"

// KeyID names a key, and is no secret.
type KeyID string

func (id KeyID) String() string { return string(id) }

// UnmarshalText refuses what is no id of this kind.
func (id *KeyID) UnmarshalText(text []byte) error { return readID(id, "key_", text) }

// Role says what a key may do, in all tenants.
type Role string

// The roles of a key.
const (
	RoleAdmin  Role = "admin"
	RoleRead   Role = "read"
	RolePortal Role = "portal"
)

// Values implements [Enum].
func (Role) Values() []Role { return []Role{RoleAdmin, RoleRead, RolePortal} }

// KeyRequest asks for a key.
type KeyRequest struct {
	Name      string    `json:"name" minLength:"1" maxLength:"255" doc:"Whose it is, as the audit trail will say."`
	Role      Role      `json:"role" doc:"admin may do all that the root key may. read looks at all tenants. portal only makes portal links."`
	Payloads  *bool     `json:"payloads,omitzero" doc:"Lets a read key see messages' data and receivers' responses, and export. By default it does not."`
	ExpiresIn *Duration `json:"expires_in,omitzero" example:"2160h" doc:"Without it, the key lasts until it is revoked."`
}

// Key is a named credential of one of the operator's people or programs.
type Key struct {
	ID         KeyID      `json:"id"`
	Name       string     `json:"name"`
	Role       Role       `json:"role"`
	Payloads   bool       `json:"payloads" doc:"Whether it sees messages' data and receivers' responses."`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"To the minute."`
	Token      string     `json:"token,omitzero" doc:"The bearer token. Only in the reply that creates it."`
}
