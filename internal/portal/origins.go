package portal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Origins are written as browsers send them. A host may start with "*.", which stands for its subdomains.
type Origins []string

// originSyntax admits only what a content security policy can name, which an IPv6 address is not.
var originSyntax = regexp.MustCompile(`^https?://(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?$`)

func parseOrigins(text string) (origins Origins, _ error) {
	for _, given := range splitList(text) {
		origin, valid := asOrigin(given)
		if !valid {
			return nil, fmt.Errorf("%q is not an origin: write it without a path and in ASCII, as https://app.example.com or https://*.example.com", given)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

func asOrigin(text string) (origin string, valid bool) {
	origin = strings.TrimSuffix(strings.ToLower(text), "/")
	usualPort := ":80"
	if strings.HasPrefix(origin, "https:") {
		usualPort = ":443"
	}
	return strings.TrimSuffix(origin, usualPort), originSyntax.MatchString(origin)
}

// Has reports whether the value of an Origin header is among them.
func (o Origins) Has(origin string) bool {
	return slices.ContainsFunc(o, func(listed string) bool {
		scheme, domain, wildcard := strings.Cut(listed, "*")
		return origin == listed || wildcard && strings.HasPrefix(origin, scheme) && strings.HasSuffix(origin, domain)
	})
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
