package engine

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

// SourceID names a source. It is part of the source's URL, and no secret.
type SourceID = ID[sourcePrefix]

type sourcePrefix struct{}

func (sourcePrefix) Prefix() string { return "src_" }

// Source turns another service's webhooks, or a broker's records, into messages.
type Source struct {
	ID     SourceID
	Tenant Tenant
	SourceSettings
	// Secret is empty until the source is configured. Until then it accepts nothing.
	Secret Secret
	// SecondSecret is accepted too, for the time of a rotation.
	SecondSecret         Secret
	BrokerSecrets        BrokerSecrets
	CreatedAt, UpdatedAt time.Time
}

// SourceSettings is what is not secret about a source. Its JSON is the stored format.
type SourceSettings struct {
	Name   string           `json:"name,omitempty"`
	Preset api.SourcePreset `json:"preset,omitempty"`
	Scheme VerifyScheme     `json:"scheme"`
	// Header, or for a token Param, is where the proof is. It comes after Prefix.
	Header string `json:"header,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Param  string `json:"param,omitempty"`
	// Signed is what an HMAC covers, if more than the body. Its timestamp is in TimestampHeader, or else in Header.
	Signed          string        `json:"signed,omitempty"`
	TimestampHeader string        `json:"timestamp_header,omitempty"`
	Tolerance       time.Duration `json:"tolerance,omitempty"`

	Type               MessageType `json:"type"`
	TypeHeader         string      `json:"type_header,omitempty"`
	TypePointer        string      `json:"type_pointer,omitempty"`
	IDHeader           string      `json:"id_header,omitempty"`
	IDPointer          string      `json:"id_pointer,omitempty"`
	OrderingKeyHeader  string      `json:"ordering_key_header,omitempty"`
	OrderingKeyPointer string      `json:"ordering_key_pointer,omitempty"`

	Broker        Broker `json:"broker,omitzero"`
	TenantHeader  string `json:"tenant_header,omitempty"`
	TenantPointer string `json:"tenant_pointer,omitempty"`

	SuccessStatus int           `json:"success_status,omitempty"`
	Handshake     api.Handshake `json:"handshake,omitempty"`
}

// The statuses that a source may give a success.
const replyOK, replyAccepted = 200, 202

// VerifyScheme is how a sender proves that it knows a source's secret.
type VerifyScheme string

// The schemes of a source.
const (
	VerifyStandard VerifyScheme = "standard"
	VerifyHMAC     VerifyScheme = "hmac"
	VerifyToken    VerifyScheme = "token"
)

// MaskSecrets replaces the secrets with what may be shown in their place.
func (s *Source) MaskSecrets() {
	for _, secret := range append(s.BrokerSecrets.all(), &s.Secret, &s.SecondSecret) {
		if *secret != "" {
			*secret = Mask
		}
	}
}

// SetSecrets replaces each secret, unless its text is its mask.
func (s *Source) SetSecrets(first, second string) error {
	return cmp.Or(setSecret("verify.secret", &s.Secret, first), setSecret("verify.second_secret", &s.SecondSecret, second))
}

func setSecret(field string, secret *Secret, text string) error {
	switch {
	case text != Mask:
		if err := refuseMask(field, text); err != nil {
			return err
		}
		*secret = Secret(text)
	case *secret == "":
		return refuse(field, "this is the mask that stands for a secret: give the secret itself")
	}
	return nil
}

var errSystemTenant = refuse("tenant", "_system is for Hookline's own notices: choose another")

// Validate checks a source. The error is a *FieldError.
func (s *Source) Validate() error {
	if s.Tenant == SystemTenant {
		return errSystemTenant
	}
	validateKind := s.validateInbound
	if s.HasBroker() || s.BrokerSecrets != (BrokerSecrets{}) {
		validateKind = s.validateBroker
	}
	return cmp.Or(validateLabel("name", s.Name), validateKind(),
		s.validateLookup("type", s.TypeHeader, s.TypePointer), s.validateLookup("id", s.IDHeader, s.IDPointer),
		s.validateLookup("ordering_key", s.OrderingKeyHeader, s.OrderingKeyPointer))
}

func (s *Source) validateInbound() error {
	if s.FeedsManyTenants() {
		return refuse("broker", "only a broker's records may name their tenant: set it, or remove tenant_header and tenant_pointer")
	}
	return cmp.Or(validateOptional("preset", s.Preset), s.validateScheme(), s.validateTimestamp(),
		s.validateSecret("verify.secret", s.Secret), s.validateSecondSecret(), (&Message{Type: s.Type}).Validate(), s.validateReply())
}

func validateOptional[E api.Enum[E]](field string, value E) error {
	if value == "" {
		return nil
	}
	return ValidateChoice(field, value)
}

func (s *Source) validateReply() error {
	if s.SuccessStatus != 0 && s.SuccessStatus != replyAccepted && s.SuccessStatus != replyOK {
		return refuse("success_status", "use 200 or 202")
	}
	return validateOptional("handshake", s.Handshake)
}

func (s *Source) validateSecondSecret() error {
	const field = "verify.second_secret"
	if s.Secret == "" && s.SecondSecret != "" {
		return refuse(field, "it is accepted beside verify.secret: set that too, or clear both")
	}
	return s.validateSecret(field, s.SecondSecret)
}

func (s *Source) validateScheme() error {
	if err := ValidateChoice("verify.scheme", api.VerifyScheme(s.Scheme)); err != nil {
		return err
	}
	switch {
	case s.Scheme == VerifyStandard && s.Header != "":
		return refuse("verify.header", `"standard" has its own headers: remove it`)
	case s.Scheme == VerifyHMAC && s.Header == "":
		return refuse("verify.header", `name the header that holds the signature, such as "X-Hub-Signature-256"`)
	case s.Param != "" && (s.Scheme != VerifyToken || s.Header != ""):
		return refuse("verify.param", `it is only for "token", in place of verify.header: remove one`)
	case s.Prefix != "" && s.Header == "":
		return refuse("verify.prefix", "it is what the value of verify.header starts with: set that too, or remove it")
	}
	if err := validateHeaderChoice("verify.header", s.Header); err != nil {
		return err
	}
	if err := validateLabel("verify.prefix", s.Prefix); err != nil {
		return err
	}
	return validateLabel("verify.param", s.Param)
}

// validateSecret asks for no length: it is often the sender who chooses the secret.
func (s *Source) validateSecret(field string, secret Secret) error {
	text := string(secret)
	if strings.TrimSpace(text) != text {
		return refuse(field, "remove the spaces or line break around it")
	}
	if err := validateLine(field, text, maxSecretLength); err != nil {
		return err
	}
	if _, usable := standardVerifier(secret); s.Scheme == VerifyStandard && text != "" && !usable {
		return refuse(field, "give the sender's secret whole: %q and base64, or its public key, %q and the base64 of 32 bytes", secretPrefix, publicKeyPrefix)
	}
	return nil
}

// validateLookup checks where in a request or a record something is found.
func (s *Source) validateLookup(name, header, pointer string) error {
	switch {
	case header != "" && pointer != "":
		return refuse(name+"_pointer", "%s_header is set too: keep one", name)
	case !jsontext.Pointer(pointer).IsValid():
		return refuse(name+"_pointer", `use a JSON pointer, such as "/data/%s"`, name)
	case s.Scheme == VerifyToken && header != "" && strings.EqualFold(header, s.tokenHeader()):
		return refuse(name+"_header", "this header holds the secret, which would be stored with each message: choose another")
	}
	validateHeader := validateHeaderChoice
	if s.HasBroker() {
		validateHeader = validateRecordHeader
	}
	return cmp.Or(validateHeader(name+"_header", header), validateLabel(name+"_pointer", pointer))
}

func validateHeaderChoice(field, name string) error {
	if name != "" && !isHeaderName(name) {
		return refuse(field, `use a header name of 1 to %d letters, digits and hyphens, such as "X-Event"`, maxHeaderNameLength)
	}
	return nil
}
