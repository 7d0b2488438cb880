package engine

// KeyID names an API key. It is no secret.
type KeyID = ID[keyPrefix]

type keyPrefix struct{}

func (keyPrefix) Prefix() string { return "key_" }

// Role says what a key may do, in all tenants.
type Role string

// The roles of a key.
const (
	RoleAdmin  Role = "admin"
	RoleRead   Role = "read"
	RolePortal Role = "portal"
)
