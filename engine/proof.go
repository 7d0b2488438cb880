package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Proof is what an endpoint's requests show beyond their signature, and whom they trust. One of OAuth2 and TLS may be nil.
type Proof struct {
	OAuth2 *OAuth2
	TLS    *TLS
	// Holder says whose token serves: it differs between endpoints, and after each change to one.
	Holder string
	// Identity is the Caller's.
	Identity string

	redactor Redactor
}

// SetProof gives the endpoint, which has its URL, credentials as they were typed. A mask in them stands for
// what previous has, which is nil for a new endpoint. The error is a *FieldError that quotes no secret.
func (e *Endpoint) SetProof(oauth2 *OAuth2, tls *TLS, previous *Endpoint) error {
	if previous == nil {
		previous = &Endpoint{}
	}
	if err := e.setOAuth2(oauth2, &previous.Details); err != nil {
		return err
	}
	return e.setTLS(tls, previous)
}

// newProof returns nil for an endpoint that has none.
func newProof(e *Endpoint, redactor Redactor) *Proof {
	if e.OAuth2 == nil && e.TLS == nil {
		return nil
	}
	p := &Proof{OAuth2: e.OAuth2, TLS: e.TLS, redactor: redactor}
	if e.TLS != nil {
		p.Identity = digestOf(e.ID, e.TLS)
	}
	if e.OAuth2 != nil { // a test may try other values under the same version
		p.Holder = digestOf(e.ID, e.Version, e.URL, e.OAuth2, e.TLS)
	}
	return p
}

func digestOf(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // they are text and numbers
	return string(hash.Sum(nil))
}

// Redact masks bearer tokens in a response, with the endpoint's other secrets: only the first pass can tell that it was cut.
func (p *Proof) Redact(body []byte, tokens ...string) []byte {
	if len(body) == 0 {
		return body
	}
	return p.redactor.with(tokens).Apply(body)
}

// Format shows nothing of it, for every verb of package fmt.
func (Proof) Format(state fmt.State, _ rune) { _, _ = fmt.Fprint(state, Mask) }
