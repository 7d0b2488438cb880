package engine

import (
	"maps"
	"mime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const (
	maxCustomHeaders      = 32
	maxHeaderNameLength   = 128
	maxHeaderValueLength  = 8192
	maxCustomHeadersBytes = 16 << 10
)

// protocolHeaders belong to Hookline or to HTTP itself. Only Content-Type may be replaced, by a custom header.
var protocolHeaders = []string{
	headerID, headerTimestamp, headerSignature, ReplayHeader, "traceparent", "tracestate",
	"host", "content-type", "content-length", "content-encoding", "transfer-encoding",
	"connection", "keep-alive", "upgrade", "te", "trailer", "expect", "http2-settings",
	"proxy-authorization", "proxy-connection",
}

// headerClaims says, by lower-case name, which field sets each header.
type headerClaims map[string]string

func (claims headerClaims) claim(field, name string) error {
	lower := strings.ToLower(name)
	switch {
	case !isHeaderName(name):
		return refuse(field, `use a header name of 1 to %d letters, digits and hyphens, such as "X-Team"`, maxHeaderNameLength)
	case slices.Contains(protocolHeaders, lower) && (lower != "content-type" || field != headerField(name)):
		return refuse(field, "%s is a protocol header, which Hookline controls: remove it or choose another name", name)
	case lower == "idempotency-key" || lower == "x-idempotency-key":
		return refuse(field, "%s makes HTTP clients repeat requests unseen: remove it, and let the receiver drop repeats by webhook-id", name)
	case claims[lower] != "":
		return refuse(field, "%s is already set by %s, and header names ignore case: keep only one", name, claims[lower])
	}
	claims[lower] = field
	return nil
}

func isHeaderName(name string) bool {
	return len(name) <= maxHeaderNameLength && httpguts.ValidHeaderFieldName(name)
}

func isMediaType(text string) bool {
	mediaType, _, err := mime.ParseMediaType(text)
	return err == nil && strings.Contains(mediaType, "/")
}

// headerField names a custom header in an error. An invalid name is left out:
// it may be a whole pasted line, with its secret.
func headerField(name string) string {
	if !isHeaderName(name) {
		return "headers"
	}
	return "headers." + name
}

func (e *Endpoint) validateHeaders(hasUserinfo bool) error {
	claims := headerClaims{}
	if hasUserinfo {
		claims["authorization"] = "the user and password in url"
	}
	if e.OAuth2 != nil {
		if hasUserinfo {
			return refuse("url", "OAuth2 sets the Authorization header, as the user and password in the URL would: remove one of them")
		}
		claims["authorization"] = "oauth2"
	}
	if e.SvixHeaders {
		for _, name := range svixHeaders {
			claims[name] = "header_prefix"
		}
	}
	if err := e.validateLegacySignature(claims); err != nil {
		return err
	}
	if len(e.Headers) > maxCustomHeaders {
		return refuse("headers", "use at most %d headers", maxCustomHeaders)
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		if err := claims.claim(headerField(name), name); err != nil {
			return err
		}
		if err := validateLine(headerField(name), e.Headers[name], maxHeaderValueLength); err != nil {
			return err
		}
		if strings.EqualFold(name, headerContentType) && !isMediaType(e.Headers[name]) {
			return refuse(headerField(name), `use a media type, such as "application/vnd.api+json"`)
		}
		size += len(name) + len(e.Headers[name])
	}
	if size > maxCustomHeadersBytes {
		return refuse("headers", "use at most %d bytes of names and values in all", maxCustomHeadersBytes)
	}
	return nil
}

func (e *Endpoint) validateLegacySignature(claims headerClaims) error {
	legacy := e.LegacySignature
	if legacy == nil {
		return nil
	}
	if e.Signature == Ed25519 {
		return refuse("legacy_signature", `it needs a secret that the receiver knows: remove it, or set signature to "hmac"`)
	}
	if err := claims.claim("legacy_signature.header", legacy.Header); err != nil {
		return err
	}
	if legacy.TypeHeader != "" {
		if err := claims.claim("legacy_signature.type_header", legacy.TypeHeader); err != nil {
			return err
		}
	}
	if legacy.IDHeader != "" {
		if err := claims.claim("legacy_signature.id_header", legacy.IDHeader); err != nil {
			return err
		}
	}
	return validateLabel("legacy_signature.prefix", legacy.Prefix)
}
