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
		had = previous.svixHeaders()
	}
	if previous == nil || e.Secret != previous.Secret {
		if err := refuseMask("secret", string(e.Secret)); err != nil {
			return err
		}
	}
	has := e.svixHeaders()
	for _, name := range slices.Sorted(maps.Keys(has)) {
		if had[name] == "" {
			return refuse(has[name], "Svix's verifiers would read %s in place of %s, and refuse every request: "+
				"they accept Hookline's own headers, so remove it", name, strings.Replace(name, "svix", "webhook", 1))
		}
	}
	return nil
}

// svixHeaders returns the fields that put a wrong value in a header of Svix's, by the header's name.
func (e *Endpoint) svixHeaders() map[string]string {
	fields := map[string]string{}
	note := func(field, name string) {
		if name = strings.ToLower(name); name == "svix-id" || name == "svix-timestamp" || name == "svix-signature" {
			fields[name] = field
		}
	}
	for name := range e.Headers {
		note(headerField(name), name)
	}
	if legacy := e.LegacySignature; legacy != nil {
		note("legacy_signature.header", legacy.Header)
		note("legacy_signature.type_header", legacy.TypeHeader)
		if !strings.EqualFold(legacy.IDHeader, "svix-id") { // which is just what they expect there
			note("legacy_signature.id_header", legacy.IDHeader)
		}
	}
	return fields
}
