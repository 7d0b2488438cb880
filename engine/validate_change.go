package engine

import (
	"maps"
	"slices"
	"strings"
)

// ValidateChange checks what an endpoint may keep but not gain. previous is nil for a new one. The error is a *FieldError.
func (e *Endpoint) ValidateChange(previous *Endpoint) error {
	var had map[string]string
	if previous != nil {
		had = previous.forgedSvixHeaders()
	}
	if previous != nil && e.FormerID != previous.FormerID {
		return refuse("former_id", "it is given when the endpoint is made, and stays: leave it out")
	}
	if err := refuseDots(e.ExternalID); err != nil && (previous == nil || e.ExternalID != previous.ExternalID) {
		return err
	}
	if previous == nil || e.Secret != previous.Secret {
		if err := refuseMask("secret", string(e.Secret)); err != nil {
			return err
		}
	}
	has := e.forgedSvixHeaders()
	for _, name := range slices.Sorted(maps.Keys(has)) {
		if had[name] == "" {
			return refuse(has[name], "Svix's verifiers would read %s in place of %s, and refuse every request: "+
				`remove it, and set header_prefix to "svix" if the receiver needs it`, name, strings.Replace(name, "svix", "webhook", 1))
		}
	}
	return nil
}

// forgedSvixHeaders returns the fields that put a wrong value in a header of Svix's, by the header's name.
func (e *Endpoint) forgedSvixHeaders() map[string]string {
	fields := map[string]string{}
	note := func(field, name string) {
		if name = strings.ToLower(name); slices.Contains(svixHeaders[:], name) {
			fields[name] = field
		}
	}
	for name := range e.Headers {
		note(headerField(name), name)
	}
	if legacy := e.LegacySignature; legacy != nil {
		note("legacy_signature.header", legacy.Header)
		note("legacy_signature.type_header", legacy.TypeHeader)
		if !strings.EqualFold(legacy.IDHeader, svixID) { // which is just what they expect there
			note("legacy_signature.id_header", legacy.IDHeader)
		}
	}
	return fields
}
