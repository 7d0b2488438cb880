package api

import (
	"encoding/json"
	"time"
)

// OAuth2 is [OAuth2Fields] as they are shown.
type OAuth2 struct {
	TokenURL     string   `json:"token_url"`
	ClientID     string   `json:"client_id"`
	ClientSecret string   `json:"client_secret" doc:"A mask."`
	Scopes       []string `json:"scopes,omitempty" nullable:"false"`
	Audience     string   `json:"audience,omitempty"`
}

// OAuth2Fields are the client credentials with which an endpoint gets the bearer token for its requests.
type OAuth2Fields struct {
	TokenURL     string   `json:"token_url,omitzero" example:"https://auth.example.com/oauth/token" doc:"Required, like client_id and client_secret."`
	ClientID     string   `json:"client_id,omitzero"`
	ClientSecret string   `json:"client_secret,omitzero" doc:"It has to be given again when url or token_url gets a new host."`
	Scopes       []string `json:"scopes,omitzero" maxItems:"64"`
	Audience     string   `json:"audience,omitzero" nullable:"true"`
}

// TLS is [TLSFields] as they are shown.
type TLS struct {
	CA          string    `json:"ca,omitempty"`
	Certificate string    `json:"certificate,omitempty"`
	Key         string    `json:"key,omitempty" doc:"A mask."`
	ExpiresAt   time.Time `json:"expires_at" doc:"When the first certificate of the client's chain expires, or the last of ca, whichever is sooner."`
}

// TLSFields are an endpoint's private authority and its client certificate, in PEM. Text around the blocks is dropped.
type TLSFields struct {
	CA          string `json:"ca,omitzero" nullable:"true" doc:"The authorities that may vouch for the receiver, in place of the public ones."`
	Certificate string `json:"certificate,omitzero" nullable:"true" doc:"The client certificate, with any intermediates. It may hold the key too."`
	Key         string `json:"key,omitzero" nullable:"true" doc:"Its private key, not encrypted. It has to be given again when url or oauth2.token_url gets a new host."`

	// ExpiresAt is ignored, so that an endpoint can be sent back as it was read.
	ExpiresAt json.RawMessage `json:"expires_at,omitzero" readOnly:"true"`
}
