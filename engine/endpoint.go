package engine

import (
	"encoding/json"
	"time"

	"github.com/hookline/hookline/api"
)

// Endpoint is a receiver's URL with everything that decides what is sent to it, and when.
type Endpoint struct {
	ID     EndpointID
	Tenant Tenant
	// Version is the position of the last change to Settings or Details.
	Version Position
	// Resumed is the position at which the circuit was last reset by hand.
	Resumed   Position
	CreatedAt time.Time
	UpdatedAt time.Time
	Settings
	Details
	Circuit Circuit
	// Terms are those in force for its tenant.
	Terms Terms
}

// Settings are the parts of an endpoint that go into the log. Their JSON is a stored format.
type Settings struct {
	Status         Status         `json:"status"`
	DisabledReason DisabledReason `json:"disabled_reason,omitempty"`
	// DisabledBy is empty unless a person has disabled it; see Disabler.
	DisabledBy Author `json:"disabled_by,omitempty"`
	ExternalID string `json:"external_id,omitempty"`
	// FormerID is the id that it had in the system from which it was moved. It never changes.
	FormerID        string           `json:"former_id,omitempty"`
	EventTypes      []TypePattern    `json:"event_types"`
	Channels        Channels         `json:"channels,omitempty"`
	Filter          string           `json:"filter,omitempty"`
	Signature       SignatureScheme  `json:"signature"`
	LegacySignature *LegacySignature `json:"legacy_signature,omitempty"`
	Format          Format           `json:"format"`
	Timeout         Duration         `json:"timeout"`
	Retry           RetryPolicy      `json:"retry"`
	Ordering        Ordering         `json:"ordering"`
	// SvixHeaders repeats the three standard headers under the names that Svix gives them.
	SvixHeaders bool `json:"svix_headers,omitempty"`
	// OrderingByDefault says that nobody named the ordering, and so nobody asked for the concurrency that comes with ByKey.
	OrderingByDefault bool `json:"ordering_by_default,omitempty"`
	// MaxInFlight is zero when left to the default; see InFlightLimit.
	MaxInFlight int `json:"max_in_flight,omitempty"`
	// RateLimit is in attempts a second; zero means none.
	RateLimit float64       `json:"rate_limit,omitempty"`
	Breaker   BreakerPolicy `json:"breaker"`
	// Locked is sorted. It lists what only the admin may change.
	Locked []api.Lock `json:"locked,omitempty"`
	// TLSExpiry is zero without Details.TLS.
	TLSExpiry TLSExpiry `json:"tls_expiry,omitzero"`
}

// Details are the parts of an endpoint that are secret or may have to be
// erased. They lie beside the log, encrypted. Their JSON is a stored format.
type Details struct {
	// URL includes its userinfo.
	URL      string            `json:"url"`
	Name     string            `json:"name,omitempty"`
	Metadata json.RawMessage   `json:"metadata,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	OAuth2   *OAuth2           `json:"oauth2,omitempty"`
	TLS      *TLS              `json:"tls,omitempty"`
	Secret   Secret            `json:"secret"`
	// Retired secrets still sign until their overlap ends. The oldest comes first.
	Retired []RetiredSecret `json:"retired,omitempty"`
	// PrivateMetadata is never for the tenant's eyes.
	PrivateMetadata json.RawMessage `json:"private_metadata,omitempty"`
	// Transform is shown as it is, but may hold a key that the receiver wants in the body.
	Transform string `json:"transform,omitempty"`
}

// Secret is a signing secret as its owner writes it.
type Secret string

// RetiredSecret is a secret that was rotated out.
type RetiredSecret struct {
	Secret Secret    `json:"secret"`
	Until  time.Time `json:"until"`
}

// TypePattern is a message type in which "*" stands for one segment or, at the end, for one or more.
type TypePattern string

// Status says whether an endpoint collects and sends deliveries.
type Status string

// The statuses of an endpoint.
const (
	Active   Status = "active"
	Paused   Status = "paused"
	Disabled Status = "disabled"
	Deleted  Status = "deleted"
)

// Collects reports whether new messages become deliveries.
func (s Status) Collects() bool { return s == Active || s == Paused }

// DisabledReason says why an endpoint is disabled.
type DisabledReason string

// The reasons for which an endpoint is disabled.
const (
	DisabledManually  DisabledReason = "manual"
	DisabledGone      DisabledReason = "gone"
	DisabledFailing   DisabledReason = "failing"
	DisabledExhausted DisabledReason = "exhausted"
)

// Author is who made a change.
type Author string

// The authors of changes.
const (
	ByAdmin    Author = "admin"
	ByToken    Author = "token"
	ByHookline Author = "hookline"
)

// Disabler returns who keeps the endpoint disabled, or "" if it is not.
func (s *Settings) Disabler() Author {
	switch {
	case s.Status != Disabled:
		return ""
	case s.DisabledBy != "":
		return s.DisabledBy
	case s.DisabledReason == DisabledManually: // stored before that was recorded, so it may have been the admin
		return ByAdmin
	default:
		return ByHookline
	}
}

// SignatureScheme is how the webhook-signature header is made.
type SignatureScheme string

// The signature schemes.
const (
	HMAC    SignatureScheme = "hmac"
	Ed25519 SignatureScheme = "ed25519"
)

// LegacySignature describes an extra signature header for receivers that predate Hookline.
type LegacySignature struct {
	Header     string `json:"header"`
	Prefix     string `json:"prefix,omitempty"`
	TypeHeader string `json:"type_header,omitempty"`
	IDHeader   string `json:"id_header,omitempty"`
}

// HeaderPrefix returns SvixHeaders as the API has it.
func (s *Settings) HeaderPrefix() api.HeaderPrefix {
	if s.SvixHeaders {
		return api.HeaderPrefixSvix
	}
	return api.HeaderPrefixWebhook
}

// Format is the shape of a webhook's body.
type Format string

// The formats.
const (
	FormatStandard Format = "standard"
	FormatRaw      Format = "raw"
	FormatSlack    Format = "slack"
	FormatDiscord  Format = "discord"
)

// Ordering says what may pass an unfinished delivery.
type Ordering string

// The orderings.
const (
	BestEffort Ordering = "best_effort"
	Strict     Ordering = "strict"
	ByKey      Ordering = "key"
)

// RetryPolicy says when a failed attempt is followed by another.
type RetryPolicy struct {
	// Schedule holds the delays between attempts: N delays make N+1 attempts.
	Schedule            []Duration `json:"schedule"`
	StopOn4xx           bool       `json:"stop_on_4xx"`
	DisableOnExhaustion bool       `json:"disable_on_exhaustion"`
}

// Sooner reports whether a retry that was planned by the other policy may be due earlier by this one.
func (p *RetryPolicy) Sooner(other *RetryPolicy) bool {
	var delay Duration // beyond the schedule's end, its last
	for step, before := range other.Schedule {
		if step < len(p.Schedule) {
			delay = p.Schedule[step]
		}
		if delay < before {
			return true
		}
	}
	return false
}

// BreakerPolicy says when the breaker opens. Zero failures turns it off.
type BreakerPolicy struct {
	Failures int      `json:"failures"`
	Cooldown Duration `json:"cooldown"`
}

// DefaultSettings returns the default of each setting. Whoever leaves Ordering at that also sets OrderingByDefault.
func DefaultSettings() Settings {
	const second, minute, hour = Duration(time.Second), Duration(time.Minute), Duration(time.Hour)
	return Settings{
		Status:     Active,
		EventTypes: []TypePattern{"*"},
		Signature:  HMAC,
		Format:     FormatStandard,
		Timeout:    15 * second,
		Retry: RetryPolicy{Schedule: []Duration{
			5 * second, 5 * minute, 30 * minute, 2 * hour, 5 * hour, 10 * hour, 14 * hour, 20 * hour, 24 * hour,
		}},
		Ordering: ByKey,
		Breaker:  BreakerPolicy{Failures: 5, Cooldown: 10 * second},
	}
}

const defaultInFlightByKey = 16

// InFlightLimit returns how many requests the endpoint may have open at once.
func (s *Settings) InFlightLimit() int {
	switch {
	case s.MaxInFlight > 0:
		return s.MaxInFlight
	case s.Ordering == ByKey && !s.OrderingByDefault:
		return defaultInFlightByKey
	default:
		return 1
	}
}
