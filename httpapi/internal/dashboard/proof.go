package dashboard

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

const tokenURLField = engine.TokenURLField

// proofGroup shows a saved secret as its mask, which stays unless the visitor replaces it.
var proofGroup = settingGroup{"Authentication", "OAuth2, a client certificate and a private authority", []setting{
	{field{Name: tokenURLField, Label: "OAuth2 token URL", Control: code, Wide: true, Placeholder: "https://auth.example.com/oauth/token",
		Hint: "Requests carry a bearer token from here. Leave it empty for none."}, func(e *endpoint) string { return orZero(e.OAuth2).TokenURL }, nil},
	{field{Name: "oauth2.client_id", Label: "Client id", Control: code}, func(e *endpoint) string { return orZero(e.OAuth2).ClientID }, nil},
	{field{Name: "oauth2.client_secret", Label: "Client secret", Control: password, Autocomplete: "new-password", Hint: "It is not shown again."},
		func(e *endpoint) string { return orZero(e.OAuth2).ClientSecret }, nil},
	{field{Name: "oauth2.scopes", Label: "Scopes", Control: code, Hint: "Optional. Separated by spaces."},
		func(e *endpoint) string { return strings.Join(orZero(e.OAuth2).Scopes, " ") }, func(text, _ string) (any, error) { return strings.Fields(text), nil }},
	{field{Name: "oauth2.audience", Label: "Audience", Control: code, Hint: "Optional."}, func(e *endpoint) string { return orZero(e.OAuth2).Audience }, nil},
	{field{Name: "tls.certificate", Label: "Client certificate", Control: lines, Wide: true, Placeholder: "-----BEGIN CERTIFICATE-----",
		Hint: "For mutual TLS. Paste it as PEM, with any intermediates."}, func(e *endpoint) string { return orZero(e.TLS).Certificate }, nil},
	{field{Name: "tls.key", Label: "Key of the client certificate", Control: lines, Wide: true, Placeholder: "-----BEGIN PRIVATE KEY-----",
		Hint: "Without a passphrase. It is not shown again."}, func(e *endpoint) string { return orZero(e.TLS).Key }, nil},
	{field{Name: "tls.ca", Label: "Trusted authority", Control: lines, Wide: true, Placeholder: "-----BEGIN CERTIFICATE-----",
		Hint: "Only if the receiver's own certificate is not from a public authority. No other is then trusted."}, func(e *endpoint) string { return orZero(e.TLS).CA }, nil},
}}

// tellCertificates names each certificate in PEM, and leaves other text as it is.
func tellCertificates(text string) string {
	var told []string
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			name := cmp.Or(certificate.Subject.CommonName, certificate.Subject.String(), "No name")
			told = append(told, cut([]byte(name), maxPreview)+", until "+certificate.NotAfter.UTC().Format(time.DateOnly))
		}
	}
	return cmp.Or(strings.Join(told, "; "), text)
}

// expiryOf has a Reason if the endpoint's certificates need renewing.
func expiryOf(e *api.Endpoint) badge {
	if e.TLS == nil || time.Until(e.TLS.ExpiresAt) > engine.ExpiryWarning {
		return badge{}
	}
	const remedy = " Replace it in the settings, under Authentication."
	if day := e.TLS.ExpiresAt.UTC().Format(time.DateOnly); time.Until(e.TLS.ExpiresAt) > 0 {
		return badge{Reason: "A certificate of this endpoint expires on " + day + "." + remedy, Tone: warning}
	}
	return badge{Reason: "A certificate of this endpoint has expired." + remedy, Tone: bad}
}
