package engine

import (
	"net/url"
	"strings"
	"unicode"
)

// maxReturnURL leaves room for the address in a session's cookie.
const maxReturnURL = 1024

// ValidateReturnURL checks an address to which the portal leads back. It may be empty.
func ValidateReturnURL(field, text string) error {
	address, err := url.Parse(text)
	switch {
	case text == "":
		return nil
	case len(text) > maxReturnURL:
		return refuse(field, "it has %d bytes: shorten it to %d", len(text), maxReturnURL)
	case err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" || address.User != nil ||
		strings.ContainsFunc(text, unicode.IsControl):
		return refuse(field, "use an http or https URL without a password, such as https://app.example.com/settings")
	default:
		return nil
	}
}
