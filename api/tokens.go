package api

import "time"

// Identity describes the credential of a request.
type Identity struct {
	Admin          bool       `json:"admin" doc:"The credential is the root key, or a named one with the role admin."`
	Role           Role       `json:"role,omitzero" doc:"Of a named key."`
	Name           string     `json:"name,omitzero" doc:"Of a named key."`
	NoPayloads     bool       `json:"no_payloads,omitzero" doc:"The key gets masks for messages' data and receivers' responses."`
	RevealsSecrets bool       `json:"reveals_secrets,omitzero" doc:"It may read signing secrets again."`
	Subject        string     `json:"subject,omitzero" doc:"Of a token."`
	Scope          *Scope     `json:"scope" doc:"Null for a key."`
	Tenant         *Tenant    `json:"tenant" doc:"The only tenant that the token reaches, if it is bound to one."`
	ExpiresAt      *time.Time `json:"expires_at"`
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Scope     Scope     `json:"scope"`
	Name      string    `json:"name,omitzero" maxLength:"255" doc:"Tells tokens apart in the list."`
	Subject   string    `json:"subject,omitzero" maxLength:"255" doc:"The id of the customer's own user, which the audit trail shows to you and to the tenant."`
	ExpiresIn *Duration `json:"expires_in,omitzero" example:"1h" doc:"Without it, the token lasts until it is revoked, and its portal link 7 days."`
	ReturnURL string    `json:"return_url,omitzero" maxLength:"1024" doc:"Where the portal leads back to, in place of HOOKLINE_PORTAL_RETURN_URL."`
}

// Token is a credential that is narrower than the admin key.
type Token struct {
	ID        TokenID    `json:"id"`
	Tenant    *Tenant    `json:"tenant" doc:"Null for a token that publishes for every tenant but _system."`
	Scope     Scope      `json:"scope"`
	Name      string     `json:"name"`
	Subject   string     `json:"subject,omitzero"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at"`
	Token     string     `json:"token,omitzero" doc:"The bearer token. Only in the reply that creates it, and empty there for a portal key."`
	PortalURL string     `json:"portal_url,omitzero" doc:"Opens the tenant's portal, and cannot call the API. Only in the reply that creates a read or manage token."`
	// PortalExpiresAt is absent for a token without a link of its own.
	PortalExpiresAt *time.Time `json:"portal_expires_at,omitzero" doc:"When the portal link stops working: at expires_at, or else after 7 days."`
	ReturnURL       string     `json:"return_url,omitzero" doc:"Where the portal leads back to, if the token has its own address for that."`
}
