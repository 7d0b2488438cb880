package service

import (
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

// proofFields is fieldsOf for oauth2 and tls.
func proofFields(masked *engine.Details) (oauth2 *api.OAuth2Fields, tls *api.TLSFields) {
	if masked.OAuth2 != nil {
		oauth2 = new(api.OAuth2Fields(*masked.OAuth2))
		oauth2.Scopes = slices.Clone(oauth2.Scopes)
	}
	if t := masked.TLS; t != nil {
		tls = &api.TLSFields{CA: t.CA, Certificate: t.Certificate, Key: t.Key}
	}
	return oauth2, tls
}

// applyProof is applyFields for oauth2 and tls.
func applyProof(fields *api.EndpointFields, e, previous *engine.Endpoint) error {
	tls := convert.ValueOr(fields.TLS, api.TLSFields{})
	return e.SetProof((*engine.OAuth2)(fields.OAuth2), &engine.TLS{CA: tls.CA, Certificate: tls.Certificate, Key: tls.Key}, previous)
}

// checkProof is checkChanged for oauth2 and tls.
func (s *Service) checkProof(e, previous *engine.Endpoint) error {
	if address := e.OAuth2.URL(); address != "" && address != previous.OAuth2.URL() {
		if err := s.checkURL(address); err != nil {
			return engine.AboutTokenURL(err)
		}
	}
	return e.CheckExpiry(previous, s.store.Nodes.Now())
}

// leaveOutProof takes the saved credentials that may not follow its URLs out of a test, and names them.
func leaveOutProof(fields *api.EndpointFields, saved *engine.Endpoint) (leftOut []string) {
	address := strings.TrimSpace(convert.ValueOr(fields.URL, ""))
	tokenURL := func() string { return strings.TrimSpace((*engine.OAuth2)(fields.OAuth2).URL()) }
	// Whoever tries another token server wants to know of that, and is asked for the secret.
	if o := fields.OAuth2; o != nil && o.ClientSecret == api.Mask && saved.OAuth2 != nil && !saved.MayFollow(address) {
		fields.OAuth2, leftOut = nil, append(leftOut, "oauth2")
	}
	if t := fields.TLS; t != nil && t.Key == api.Mask && saved.TLS != nil && t.Certificate == saved.TLS.Certificate && !saved.KeyMayFollow(address, tokenURL()) {
		t.Certificate, leftOut = "", append(leftOut, "tls.certificate")
	}
	return leftOut
}
