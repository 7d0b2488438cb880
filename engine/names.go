package engine

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTenantBytes = 128
	maxTypeLength  = 255

	// notInTenant would make one tenant's path another's, where a caller escapes too little or a proxy
	// decodes too much. The quote is what is left around an id that was taken from JSON.
	notInTenant = `/\?#%"`
	// typeMarks may be in a type, besides letters, digits and the dots. None needs escaping in JSON.
	typeMarks = "_-/:@+"
	typeRule  = "use up to %d characters: segments of A-Z, a-z, 0-9 and " + typeMarks
)

// ParseTenant checks a tenant's name, which is whatever id the application has for its customer.
// It has to be escaped for a path, and quoted for a shell.
func ParseTenant(name string) (Tenant, error) {
	switch {
	case name == "" || len(name) > maxTenantBytes:
		return "", refuse("tenant", "use 1 to %d bytes", maxTenantBytes)
	case strings.Trim(name, ".") == "":
		return "", refuse("tenant", "use more than dots")
	case strings.ContainsAny(name, notInTenant):
		return "", refuse("tenant", "use none of %s, and escape the id only once in a path", notInTenant)
	case strings.ContainsFunc(name, isUnseen):
		return "", refuse("tenant", "use visible characters in UTF-8, without spaces")
	}
	return Tenant(name), nil
}

// isUnseen reports whether a character would let two names look alike, or act on a terminal.
func isUnseen(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || r == unicode.MaxASCII
	}
	return r == utf8.RuneError || !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Valid reports whether a message can have the type.
func (t MessageType) Valid() bool { return validateType("type", t) == nil }

func validateType(field string, name MessageType) error {
	if !isDottedName(string(name), false) {
		return refuse(field, typeRule+` joined by dots, such as "invoice.paid" or "orders/create"`, maxTypeLength)
	}
	return nil
}

func isDottedName(name string, wildcards bool) bool {
	if len(name) > maxTypeLength || name == "/" { // even escaped, that reads as the end of a path
		return false
	}
	for segment := range strings.SplitSeq(name, ".") {
		if segment == "" {
			return false
		}
		if wildcards && segment == wildcard {
			continue
		}
		for i := range len(segment) {
			if !isAlphanumeric(segment[i]) && strings.IndexByte(typeMarks, segment[i]) < 0 {
				return false
			}
		}
	}
	return true
}
