package engine

import (
	"net/url"

	"github.com/hookline/hookline/api"
)

const maxProbeBytes = 256

// IsProbe reports whether a request only checks the server's certificate. It needs no proof, and makes no message.
func (s *Source) IsProbe(request Inbound) bool {
	if s.Handshake != api.HandshakeSlack || len(request.Body) > maxProbeBytes {
		return false
	}
	form, _ := url.ParseQuery(string(request.Body))
	return form.Get("ssl_check") == "1"
}

// Challenge returns what a verified request wants to have sent back in place of being stored, or "".
func (s *Source) Challenge(request Inbound) string {
	if s.Handshake != api.HandshakeSlack || request.find("", "/type") != "url_verification" {
		return ""
	}
	return request.find("", "/challenge")
}

// WantsSilence reports whether the sender of a form would take a reply's body for something to show its user.
func (s *Source) WantsSilence() bool { return s.Handshake == api.HandshakeSlack }
