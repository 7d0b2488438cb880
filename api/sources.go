package api

import "time"

// SourceFields are what may be set of a source. Null or "" clears a field.
type SourceFields struct {
	Name        string             `json:"name,omitzero" nullable:"true" maxLength:"255"`
	Verify      SourceVerifyFields `json:"verify,omitzero" doc:"Required."`
	Type        MessageType        `json:"type,omitzero" doc:"Required. The type of its messages, or the start of that." example:"github"`
	TypeHeader  string             `json:"type_header,omitzero" nullable:"true" doc:"A header whose value follows the type, after a dot." example:"X-GitHub-Event"`
	TypePointer string             `json:"type_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`
	IDHeader    string             `json:"id_header,omitzero" nullable:"true" doc:"A header by whose value repeats are dropped. For standard, webhook-id by default." example:"X-GitHub-Delivery"`
	IDPointer   string             `json:"id_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`

	// These are ignored, so that a source can be sent back as it was read.
	ID         SourceID  `json:"id,omitzero" readOnly:"true"`
	Tenant     Tenant    `json:"tenant,omitzero" readOnly:"true"`
	Path       string    `json:"path,omitzero" readOnly:"true"`
	URL        string    `json:"url,omitzero" readOnly:"true"`
	Configured bool      `json:"configured,omitzero" readOnly:"true"`
	CreatedAt  time.Time `json:"created_at,omitzero" readOnly:"true"`
	UpdatedAt  time.Time `json:"updated_at,omitzero" readOnly:"true"`
}

// SourceVerifyFields say how a sender proves that it knows the secret.
type SourceVerifyFields struct {
	Scheme VerifyScheme `json:"scheme,omitzero" doc:"Required."`
	Secret string       `json:"secret,omitzero" nullable:"true" doc:"Masked when read. Without it the source answers 503."`
	Header string       `json:"header,omitzero" nullable:"true" doc:"Holds the signature for hmac. For token, replaces the bearer token." example:"X-Hub-Signature-256"`
	Prefix string       `json:"prefix,omitzero" nullable:"true" doc:"What that header's value starts with." example:"sha256="`
	Param  string       `json:"param,omitzero" nullable:"true" doc:"For token: a query parameter that holds it."`
}

// Source turns another service's webhooks into messages.
type Source struct {
	ID          SourceID           `json:"id"`
	Tenant      Tenant             `json:"tenant"`
	Name        string             `json:"name"`
	Path        string             `json:"path" doc:"Where the sender posts."`
	URL         string             `json:"url" doc:"The path under HOOKLINE_PUBLIC_URL."`
	Configured  bool               `json:"configured" doc:"Whether it has a secret."`
	Verify      SourceVerifyFields `json:"verify"`
	Type        MessageType        `json:"type"`
	TypeHeader  string             `json:"type_header,omitzero"`
	TypePointer string             `json:"type_pointer,omitzero"`
	IDHeader    string             `json:"id_header,omitzero"`
	IDPointer   string             `json:"id_pointer,omitzero"`
	CreatedAt   time.Time          `json:"created_at"`
	UpdatedAt   time.Time          `json:"updated_at"`
}
