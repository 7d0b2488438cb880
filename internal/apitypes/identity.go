package apitypes

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// Identity describes the credential of a request.
type Identity struct {
	Admin     bool           `json:"admin" doc:"The credential is the admin key, and the other fields are null."`
	Scope     *engine.Scope  `json:"scope" enum:"publish,read,manage"`
	Tenant    *engine.Tenant `json:"tenant" doc:"The only tenant that the token reaches, if it is bound to one."`
	ExpiresAt *time.Time     `json:"expires_at"`
}

// MessageLocation says which tenant has a message.
type MessageLocation struct {
	ID     engine.MessageID `json:"id"`
	Tenant engine.Tenant    `json:"tenant"`
}
