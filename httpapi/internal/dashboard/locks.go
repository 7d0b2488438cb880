package dashboard

import (
	"slices"

	"github.com/hookline/hookline/api"
)

var lockChoices = []choice{
	{"url", "URL"}, {"name", "Name"}, {"status", "Status"}, {"event_types", "Event types"}, {"filter", "Filter"}, {"format", "Body"}, {"transform", "Transform"},
	{"timeout", "Timeout"}, {"headers", "Extra headers"}, {"retry", "Retries"}, {"breaker", "Breaker"}, {"ordering", "Ordering"},
	{"max_in_flight", "Requests at once"}, {"rate_limit", "Attempts a second"}, {"secret", "Signing secret"}, {"signature", "Scheme"},
	{"header_prefix", "Signature headers"}, {"channels", "Channels"},
	{"legacy_signature", "Legacy signature"}, {"oauth2", "OAuth2"}, {"tls", "Certificates"}, {"external_id", "External id"}, {"metadata", "Metadata"},
}

// lockedOut reports whether a field is the operator's to change, and the visitor is someone else.
func (v *visit) lockedOut(e *endpoint, field api.Lock) bool {
	return !v.who.Admin && (slices.Contains(e.Locked, field) || field == api.LockTransform && slices.Contains(e.Locked, api.LockFormat))
}

// mayReveal reports whether the visitor can read the endpoint's secret again.
func (v *visit) mayReveal(e *endpoint) bool {
	return v.who.RevealsSecrets && e.PublicKey == "" && !v.lockedOut(e, api.LockSecret)
}
