package api

import "time"

// SourceFields are what may be set of a source. Null or "" clears a field.
type SourceFields struct {
	Name               string             `json:"name,omitzero" nullable:"true" maxLength:"255"`
	Preset             SourcePreset       `json:"preset,omitzero" nullable:"true" doc:"A known sender. Choosing it sets all that the same request does not, except the secret."`
	Verify             SourceVerifyFields `json:"verify,omitzero" doc:"Required without a preset or a broker."`
	Broker             SourceBrokerFields `json:"broker,omitzero" doc:"Makes it a source that consumes a topic, and takes no requests."`
	Type               MessageType        `json:"type,omitzero" nullable:"true" doc:"The type of its messages, or the start of that. Required without a preset, unless a broker's records have their whole type." example:"github"`
	TypeHeader         string             `json:"type_header,omitzero" nullable:"true" doc:"A header whose value follows the type, after a dot." example:"X-GitHub-Event"`
	TypePointer        string             `json:"type_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`
	IDHeader           string             `json:"id_header,omitzero" nullable:"true" doc:"A header by whose value repeats are dropped. For standard, webhook-id by default." example:"X-GitHub-Delivery"`
	IDPointer          string             `json:"id_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`
	OrderingKeyHeader  string             `json:"ordering_key_header,omitzero" nullable:"true" doc:"A header with the ordering key. A broker's record also has the headers :key, :topic, :partition and :offset." example:":key"`
	OrderingKeyPointer string             `json:"ordering_key_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`
	TenantHeader       string             `json:"tenant_header,omitzero" nullable:"true" doc:"With a broker: a header that names each record's tenant, in place of the source's."`
	TenantPointer      string             `json:"tenant_pointer,omitzero" nullable:"true" doc:"Or a JSON pointer to that value in the body."`
	SuccessStatus      int                `json:"success_status,omitzero" nullable:"true" doc:"200 for a sender that accepts nothing else. By default 202."`
	Handshake          Handshake          `json:"handshake,omitzero" nullable:"true" doc:"Whose checks of the URL are answered, and not stored."`

	// These are ignored, so that a source can be sent back as it was read.
	ID             SourceID           `json:"id,omitzero" readOnly:"true"`
	Tenant         Tenant             `json:"tenant,omitzero" readOnly:"true"`
	Path           string             `json:"path,omitzero" readOnly:"true"`
	URL            string             `json:"url,omitzero" readOnly:"true"`
	Configured     bool               `json:"configured,omitzero" readOnly:"true"`
	LastAcceptedAt *time.Time         `json:"last_accepted_at,omitzero" readOnly:"true"`
	LastRefused    *SourceRefusal     `json:"last_refused,omitzero" readOnly:"true"`
	Consumption    *SourceConsumption `json:"consumption,omitzero" readOnly:"true"`
	CreatedAt      time.Time          `json:"created_at,omitzero" readOnly:"true"`
	UpdatedAt      time.Time          `json:"updated_at,omitzero" readOnly:"true"`
}

// SourceVerifyFields say how a sender proves that it knows the secret.
type SourceVerifyFields struct {
	Scheme          VerifyScheme `json:"scheme,omitzero" doc:"Required without a preset."`
	Secret          string       `json:"secret,omitzero" nullable:"true" doc:"Masked when read. Without it the source answers 503."`
	SecondSecret    string       `json:"second_secret,omitzero" nullable:"true" doc:"Accepted as well, during a rotation. Masked when read."`
	Header          string       `json:"header,omitzero" nullable:"true" doc:"Holds the signature for hmac. For token, replaces the bearer token." example:"X-Hub-Signature-256"`
	Prefix          string       `json:"prefix,omitzero" nullable:"true" doc:"What that header's value starts with." example:"sha256="`
	Param           string       `json:"param,omitzero" nullable:"true" doc:"For token: a query parameter that holds it."`
	Signed          string       `json:"signed,omitzero" nullable:"true" doc:"For hmac: what is signed, if more than the body. The header is then a list with commas." example:"{timestamp}.{body}"`
	TimestampHeader string       `json:"timestamp_header,omitzero" nullable:"true" doc:"Holds that timestamp, unless it follows t= in the list."`
	Tolerance       Duration     `json:"tolerance,omitzero" nullable:"true" doc:"How far a signed timestamp may be from now: 1s to 1h, by default 5m."`
}

// Source turns another service's webhooks, or a broker's records, into messages.
type Source struct {
	ID                 SourceID           `json:"id"`
	Tenant             Tenant             `json:"tenant"`
	Name               string             `json:"name"`
	Preset             SourcePreset       `json:"preset,omitzero"`
	Path               string             `json:"path" doc:"Where the sender posts. Empty with a broker, as is url."`
	URL                string             `json:"url" doc:"The path under HOOKLINE_PUBLIC_URL."`
	Configured         bool               `json:"configured" doc:"Whether it has a secret or a broker."`
	Verify             SourceVerifyFields `json:"verify"`
	Broker             SourceBrokerFields `json:"broker,omitzero"`
	Consumption        *SourceConsumption `json:"consumption,omitzero" doc:"Only with a broker."`
	Type               MessageType        `json:"type"`
	TypeHeader         string             `json:"type_header,omitzero"`
	TypePointer        string             `json:"type_pointer,omitzero"`
	IDHeader           string             `json:"id_header,omitzero"`
	IDPointer          string             `json:"id_pointer,omitzero"`
	OrderingKeyHeader  string             `json:"ordering_key_header,omitzero"`
	OrderingKeyPointer string             `json:"ordering_key_pointer,omitzero"`
	TenantHeader       string             `json:"tenant_header,omitzero"`
	TenantPointer      string             `json:"tenant_pointer,omitzero"`
	SuccessStatus      int                `json:"success_status,omitzero"`
	Handshake          Handshake          `json:"handshake,omitzero"`
	LastAcceptedAt     *time.Time         `json:"last_accepted_at" doc:"Requests to other nodes show a few seconds late."`
	LastRefused        *SourceRefusal     `json:"last_refused,omitzero" doc:"Left out if it has refused none."`
	CreatedAt          time.Time          `json:"created_at"`
	UpdatedAt          time.Time          `json:"updated_at"`
}

// SourceRefusal is when and why a source turned a request down. It quotes nothing of the request.
type SourceRefusal struct {
	At     time.Time `json:"at"`
	Status int       `json:"status"`
	Code   Code      `json:"code"`
	Detail string    `json:"detail"`
}

// SourceChallenge answers a sender's check of a source's URL.
type SourceChallenge struct {
	Challenge string `json:"challenge"`
}

// SourcePreset names a sender whose settings are known.
type SourcePreset string

// The presets. That of Svix also serves those who send through it, such as Clerk and Resend.
const (
	PresetGitHub   SourcePreset = "github"
	PresetStripe   SourcePreset = "stripe"
	PresetShopify  SourcePreset = "shopify"
	PresetSlack    SourcePreset = "slack"
	PresetSvix     SourcePreset = "svix"
	PresetSupabase SourcePreset = "supabase"
	PresetRailway  SourcePreset = "railway"
)

// Values implements [Enum].
func (SourcePreset) Values() []SourcePreset {
	return []SourcePreset{PresetGitHub, PresetStripe, PresetShopify, PresetSlack, PresetSvix, PresetSupabase, PresetRailway}
}

// Handshake is a sender's own way of checking a URL.
type Handshake string

// HandshakeSlack answers url_verification and ssl_check, and answers a form with no body.
const HandshakeSlack Handshake = "slack"

// Values implements [Enum].
func (Handshake) Values() []Handshake { return []Handshake{HandshakeSlack} }
