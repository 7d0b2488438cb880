package api

import (
	"encoding/json"
	"time"
)

// Mask is shown in place of a secret value. Sent back, it means "unchanged".
const Mask = "********"

// Endpoint is an endpoint as it is shown.
type Endpoint struct {
	ID              EndpointID        `json:"id"`
	Tenant          Tenant            `json:"tenant"`
	URL             string            `json:"url" doc:"With a mask for its userinfo, for the path of a chat URL and, except to the admin, for each value in its query."`
	Name            string            `json:"name"`
	ExternalID      *string           `json:"external_id"`
	FormerID        string            `json:"former_id,omitzero" doc:"Its id in the system from which it was moved."`
	Metadata        json.RawMessage   `json:"metadata"`
	PrivateMetadata json.RawMessage   `json:"private_metadata,omitzero" doc:"Left out for a tenant's token."`
	Locked          []Lock            `json:"locked" nullable:"false" doc:"The fields that only the admin may change."`
	Status          EndpointStatus    `json:"status"`
	DisabledReason  *DisabledReason   `json:"disabled_reason"`
	DisabledBy      *Author           `json:"disabled_by" doc:"Only the admin can enable what the admin disabled."`
	EventTypes      []TypePattern     `json:"event_types" nullable:"false"`
	Channels        []Channel         `json:"channels" nullable:"false"`
	Filter          *string           `json:"filter"`
	Secret          string            `json:"secret,omitzero" doc:"Only in the reply that creates the endpoint, or that changes its signature."`
	OverlapUntil    time.Time         `json:"overlap_until,omitzero" doc:"After a rotation: until when an old secret signs too."`
	Signature       SignatureScheme   `json:"signature"`
	PublicKey       string            `json:"public_key,omitzero" doc:"Verifies ed25519 signatures."`
	LegacySignature *LegacySignature  `json:"legacy_signature,omitzero"`
	HeaderPrefix    HeaderPrefix      `json:"header_prefix"`
	Headers         map[string]string `json:"headers" doc:"The values are masks."`
	OAuth2          *OAuth2           `json:"oauth2,omitzero"`
	TLS             *TLS              `json:"tls,omitzero"`
	Format          Format            `json:"format"`
	Transform       *string           `json:"transform"`
	Timeout         Duration          `json:"timeout"`
	Retry           RetryPolicy       `json:"retry"`
	Ordering        Ordering          `json:"ordering"`
	MaxInFlight     int               `json:"max_in_flight" doc:"The value in effect, set or not."`
	RateLimit       *float64          `json:"rate_limit" doc:"The value in effect. Like max_in_flight, it is never above the tenant's ceiling."`
	Breaker         BreakerPolicy     `json:"breaker"`
	Health          Health            `json:"health"`
	CreatedAt       time.Time         `json:"created_at"`
	UpdatedAt       time.Time         `json:"updated_at"`

	Warnings []Warning `json:"warnings,omitzero" doc:"Only in a reply that sets event_types: those that match nothing in the event catalogue."`
}

// EndpointDefaults are the settings of an [Endpoint] that is created with nothing but a URL.
type EndpointDefaults struct {
	Name            string            `json:"name"`
	Metadata        json.RawMessage   `json:"metadata"`
	PrivateMetadata json.RawMessage   `json:"private_metadata,omitzero" doc:"Not shown to tokens."`
	Locked          []Lock            `json:"locked" nullable:"false"`
	Status          EndpointStatus    `json:"status"`
	EventTypes      []TypePattern     `json:"event_types" nullable:"false"`
	Channels        []Channel         `json:"channels" nullable:"false"`
	Filter          *string           `json:"filter"`
	Signature       SignatureScheme   `json:"signature"`
	LegacySignature *LegacySignature  `json:"legacy_signature,omitzero"`
	HeaderPrefix    HeaderPrefix      `json:"header_prefix"`
	Headers         map[string]string `json:"headers" doc:"The values are masks."`
	Format          Format            `json:"format"`
	Transform       *string           `json:"transform"`
	Timeout         Duration          `json:"timeout"`
	Retry           RetryPolicy       `json:"retry"`
	Ordering        Ordering          `json:"ordering"`
	MaxInFlight     int               `json:"max_in_flight"`
	RateLimit       *float64          `json:"rate_limit"`
	Breaker         BreakerPolicy     `json:"breaker"`
}

// LegacySignature is the extra signature header of a receiver that predates Hookline.
type LegacySignature struct {
	Header     string `json:"header"`
	Prefix     string `json:"prefix,omitempty"`
	TypeHeader string `json:"type_header,omitempty"`
	IDHeader   string `json:"id_header,omitempty"`
}

// RetryPolicy is [RetryFields] as they are in effect.
type RetryPolicy struct {
	Schedule            []Duration `json:"schedule"`
	StopOn4xx           bool       `json:"stop_on_4xx"`
	DisableOnExhaustion bool       `json:"disable_on_exhaustion"`
}

// BreakerPolicy is [BreakerFields] as they are in effect.
type BreakerPolicy struct {
	Failures int      `json:"failures"`
	Cooldown Duration `json:"cooldown"`
}

// MaxLost is as far as [Health] counts lost messages.
const MaxLost = 100

// Health says how an endpoint is doing.
type Health struct {
	Breaker         BreakerState `json:"breaker"`
	Pending         int64        `json:"pending" required:"false" doc:"Left out when at is given, like all but breaker, last_success_at, failing_since and held_until."`
	OldestPendingAt *time.Time   `json:"oldest_pending_at" required:"false"`
	LastSuccessAt   *time.Time   `json:"last_success_at"`
	FailingSince    *time.Time   `json:"failing_since" doc:"The first failure since the last success."`
	HeldUntil       *time.Time   `json:"held_until" doc:"The end of the breaker's cooldown or of the receiver's Retry-After."`
	FilterErrors    int64        `json:"filter_errors" required:"false" doc:"Messages on which the filter failed. For a missing field they did not match; after any other error their delivery failed."`
	FailureRate     *float64     `json:"failure_rate" required:"false" doc:"The share of attempts that failed since the last hour began. Null without any."`
	Lost            int64        `json:"lost" required:"false" doc:"Messages whose delivery failed in the last 24 hours, and that have neither arrived nor been queued again. Of the last 100 failures."`
	StuckSince      *time.Time   `json:"stuck_since" required:"false" doc:"When the oldest pending delivery was queued, if an attempt of it has failed and that is over 15 minutes ago."`

	BehindSince          *time.Time `json:"behind_since" required:"false" doc:"When endpoint.behind was raised. Null once it has caught up."`
	DrainRate            *float64   `json:"drain_rate" required:"false" doc:"Deliveries that end in a second, over the last minute at most. Null without a backlog, like the fields below."`
	CaughtUpAt           *time.Time `json:"caught_up_at" required:"false" doc:"When the backlog will be gone. Null if it is not shrinking."`
	LimitedBy            *Limit     `json:"limited_by" required:"false" doc:"What keeps the backlog from draining faster."`
	SuggestedMaxInFlight *int       `json:"suggested_max_in_flight" required:"false" doc:"What would clear the backlog in about a minute, or come closest. Null unless max_in_flight is the limit."`
}

// EndpointFields is the body that creates or patches an endpoint. On the wire, null resets a field to its default.
type EndpointFields struct {
	URL             *string                `json:"url,omitzero" nullable:"false" example:"https://example.com/webhooks" doc:"Required on creation. Userinfo becomes Basic authentication."`
	Name            *string                `json:"name,omitzero" maxLength:"255"`
	ExternalID      *string                `json:"external_id,omitzero" maxLength:"255" doc:"Your own id, unique in the tenant."`
	FormerID        *string                `json:"former_id,omitzero" maxLength:"255" doc:"Its id in the system from which it is moved, unique in the tenant. Only the admin gives it, and only on creation."`
	Metadata        json.RawMessage        `json:"metadata,omitzero" doc:"A JSON object of your own, up to 16 KiB."`
	PrivateMetadata json.RawMessage        `json:"private_metadata,omitzero" doc:"Like metadata, but a tenant's token can neither read nor change it."`
	Locked          []Lock                 `json:"locked,omitzero" doc:"The fields that only the admin may change. A token cannot change this list."`
	Status          *EndpointStatus        `json:"status,omitzero" doc:"paused collects deliveries and sends none; disabled collects none either. active also closes the breaker."`
	CatchUp         *bool                  `json:"catch_up,omitzero" doc:"Not a setting. With a status that ends a disabling by Hookline, false leaves out what the endpoint missed."`
	EventTypes      []TypePattern          `json:"event_types,omitzero" minItems:"1" maxItems:"256" doc:"Types, in which * stands for one segment or, at the end, for one or more. By default all."`
	Channels        []Channel              `json:"channels,omitzero" maxItems:"100" doc:"With any, it gets only the messages that share one."`
	Filter          *string                `json:"filter,omitzero" example:"message.data.amount > 100" doc:"A CEL condition over message.type and message.data."`
	Secret          *string                `json:"secret,omitzero" doc:"whsec_ and the base64 of 16 to 64 bytes, or 16 or more characters of text. Generated by default. In a patch it replaces the old secret at once."`
	Signature       *SignatureScheme       `json:"signature,omitzero" doc:"By default hmac. Changing it replaces the secret at once."`
	LegacySignature *LegacySignatureFields `json:"legacy_signature,omitzero" doc:"Also sends the hex HMAC-SHA256 of the body, keyed with the secret's text."`
	HeaderPrefix    *HeaderPrefix          `json:"header_prefix,omitzero" doc:"svix sends svix-id, svix-timestamp and svix-signature beside the standard headers. By default webhook."`
	Headers         map[string]*string     `json:"headers,omitzero" nullable:"true" doc:"Extra request headers. The values are secret, and have to be given again for a new host; null removes one."`
	OAuth2          *OAuth2Fields          `json:"oauth2,omitzero" doc:"Sends a bearer token, which it gets with these client credentials."`
	TLS             *TLSFields             `json:"tls,omitzero" doc:"A private authority, a client certificate, or both."`
	Format          *Format                `json:"format,omitzero" doc:"By default standard: type, timestamp and data. raw is data alone."`
	Transform       *string                `json:"transform,omitzero" example:"{\"event\": message.type, \"id\": message.data.id}" doc:"A CEL expression over message whose value is the body, or the text of a chat format."`
	Timeout         *Duration              `json:"timeout,omitzero" example:"15s" doc:"For a whole attempt: 15s by default, 30s at most."`
	Retry           *RetryFields           `json:"retry,omitzero"`
	Ordering        *Ordering              `json:"ordering,omitzero" doc:"By default key, with one request at a time."`
	MaxInFlight     *int                   `json:"max_in_flight,omitzero" minimum:"1" maximum:"256" doc:"By default 1, or 16 if ordering is given as key."`
	RateLimit       *float64               `json:"rate_limit,omitzero" exclusiveMinimum:"0" doc:"Attempts a second. By default no limit."`
	Breaker         *BreakerFields         `json:"breaker,omitzero"`

	// These are ignored, so that an endpoint can be sent back as it was read.
	ID             json.RawMessage `json:"id,omitzero" readOnly:"true"`
	Tenant         json.RawMessage `json:"tenant,omitzero" readOnly:"true"`
	DisabledReason json.RawMessage `json:"disabled_reason,omitzero" readOnly:"true"`
	DisabledBy     json.RawMessage `json:"disabled_by,omitzero" readOnly:"true"`
	PublicKey      json.RawMessage `json:"public_key,omitzero" readOnly:"true"`
	Warnings       json.RawMessage `json:"warnings,omitzero" readOnly:"true"`
	OverlapUntil   json.RawMessage `json:"overlap_until,omitzero" readOnly:"true"`
	Health         json.RawMessage `json:"health,omitzero" readOnly:"true"`
	CreatedAt      json.RawMessage `json:"created_at,omitzero" readOnly:"true"`
	UpdatedAt      json.RawMessage `json:"updated_at,omitzero" readOnly:"true"`
}

// LegacySignatureFields describes the signature header of receivers that predate Hookline.
type LegacySignatureFields struct {
	Header     string `json:"header,omitzero" example:"X-Example-Signature"`
	Prefix     string `json:"prefix,omitzero" nullable:"true" example:"sha256="`
	TypeHeader string `json:"type_header,omitzero" nullable:"true" doc:"Carries the message's type."`
	IDHeader   string `json:"id_header,omitzero" nullable:"true" doc:"Carries the message's id."`
}

// RetryFields says when a failed attempt is followed by another.
type RetryFields struct {
	Schedule            []Duration `json:"schedule,omitzero" maxItems:"100" doc:"N delays make N+1 attempts. By default 5s, 5m, 30m, 2h, 5h, 10h, 14h, 20h and 24h."`
	StopOn4xx           *bool      `json:"stop_on_4xx,omitzero" doc:"A 4xx other than 408 and 429 ends the delivery."`
	DisableOnExhaustion *bool      `json:"disable_on_exhaustion,omitzero" doc:"A delivery that runs out of attempts disables the endpoint."`
}

// BreakerFields says when the breaker opens.
type BreakerFields struct {
	Failures *int      `json:"failures,omitzero" minimum:"0" doc:"In a row: 5 by default, and 0 for no breaker."`
	Cooldown *Duration `json:"cooldown,omitzero" example:"10s" doc:"Before the first probe: 10s by default."`
}

// PingRequest asks for a test request.
type PingRequest struct {
	Type MessageType     `json:"type,omitzero" doc:"By default test.ping."`
	Data json.RawMessage `json:"data,omitzero" doc:"By default the type's example in the event catalogue, or else an object with the endpoint's id."`

	URL     *string            `json:"url,omitzero" doc:"Tests this URL in place of the endpoint's, without saving it. The rules of a patch apply."`
	Headers map[string]*string `json:"headers,omitzero" doc:"Changes the endpoint's headers for this test, as a patch would."`
	OAuth2  *OAuth2Fields      `json:"oauth2,omitzero" doc:"Likewise."`
	TLS     *TLSFields         `json:"tls,omitzero" doc:"Likewise."`

	Transform *string `json:"transform,omitzero" nullable:"false" doc:"Tests this transform in place of the endpoint's. Empty means none."`
}

// PingResult is what came of a test request.
type PingResult struct {
	Success            bool     `json:"success"`
	URL                string   `json:"url" doc:"Where it went, masked like an endpoint's."`
	HeadersLeftOut     []string `json:"headers_left_out,omitzero" doc:"The saved headers that were not sent, because the URL is on another host."`
	CredentialsLeftOut []string `json:"credentials_left_out,omitzero" doc:"Likewise, of oauth2 and tls.certificate."`
	Untransformed      string   `json:"untransformed,omitzero" doc:"Why the transform failed on data that Hookline made up, which was then sent without it."`
	Answer
}

// RotateRequest asks for a new signing secret.
type RotateRequest struct {
	Secret  *string   `json:"secret,omitzero" doc:"Generated by default."`
	Overlap *Duration `json:"overlap,omitzero" example:"24h" doc:"How long the old secret signs too: 24h by default, 0s after a leak. Required with legacy_signature, whose header changes to the new secret only when the overlap ends."`
}

// RotatedSecret is an endpoint's new signing secret.
type RotatedSecret struct {
	Secret    string `json:"secret"`
	PublicKey string `json:"public_key,omitzero" doc:"Verifies ed25519 signatures."`
}

// RevealedSecret is what verifies an endpoint's signatures. One of its fields is set.
type RevealedSecret struct {
	Secret    string `json:"secret,omitzero" doc:"Left out for ed25519, whose private key no receiver needs."`
	PublicKey string `json:"public_key,omitzero" doc:"Verifies ed25519 signatures."`
}
