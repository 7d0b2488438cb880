package engine

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTenantLength = 128
	maxTypeLength   = 255
	// maxLabelLength bounds keys, names and external ids, in characters.
	maxLabelLength  = 255
	maxTypePatterns = 256
	// maxYear is the last that RFC 3339 can write.
	maxYear = 9999
)

// refuse returns a *FieldError.
func refuse(field, remedy string, args ...any) error {
	return &FieldError{Field: field, Remedy: fmt.Sprintf(remedy, args...)}
}

// ParseTenant checks a tenant's name.
func ParseTenant(name string) (Tenant, error) {
	valid := name != "" && len(name) <= maxTenantLength && isAlphanumeric(name[0])
	for i := 1; valid && i < len(name); i++ {
		valid = isSegmentByte(name[i]) || name[i] == '.'
	}
	if !valid && Tenant(name) != SystemTenant {
		return "", refuse("tenant", `use 1 to %d of A-Z, a-z, 0-9, "_", "." and "-", starting with a letter or digit`, maxTenantLength)
	}
	return Tenant(name), nil
}

// Validate checks what the producer chose, except for Data. The error is a *FieldError.
func (m *Message) Validate() error {
	if !isDottedName(string(m.Type), false) {
		return refuse("type", `use up to %d characters: segments of A-Z, a-z, 0-9, "_" and "-" joined by dots, such as "invoice.paid"`, maxTypeLength)
	}
	if year := m.Timestamp.UTC().Year(); year < 1 || year > maxYear {
		return refuse("timestamp", "use a time within the years 1 to %d in UTC", maxYear)
	}
	if err := validateLabel("idempotency_key", m.IdempotencyKey); err != nil {
		return err
	}
	return validateLabel("ordering_key", m.OrderingKey)
}

// ValidateTypePatterns checks a list of patterns, which must not be empty. The error is a *FieldError under field.
func ValidateTypePatterns(field string, patterns []TypePattern) error {
	if len(patterns) == 0 || len(patterns) > maxTypePatterns {
		return refuse(field, `list 1 to %d types or patterns; ["*"] stands for every type`, maxTypePatterns)
	}
	for i, pattern := range patterns {
		if !isDottedName(string(pattern), true) {
			return refuse(fmt.Sprintf("%s[%d]", field, i),
				`use up to %d characters: segments of A-Z, a-z, 0-9, "_" and "-", or a lone "*", joined by dots, such as "invoice.paid" or "invoice.*"`,
				maxTypeLength)
		}
	}
	return nil
}

func isDottedName(name string, wildcards bool) bool {
	if len(name) > maxTypeLength {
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
			if !isSegmentByte(segment[i]) {
				return false
			}
		}
	}
	return true
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func isSegmentByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

func validateLabel(field, text string) error { return validateLine(field, text, maxLabelLength) }

// validateLine checks one line of free text. It never quotes the text, which may be secret.
func validateLine(field, text string, maxCharacters int) error {
	switch {
	case len(text) > maxCharacters && utf8.RuneCountInString(text) > maxCharacters:
		return refuse(field, "use at most %d characters", maxCharacters)
	case !utf8.ValidString(text):
		return refuse(field, "use valid UTF-8")
	case strings.ContainsFunc(text, unicode.IsControl):
		return refuse(field, "remove control characters, such as NUL, tabs and line breaks")
	}
	return nil
}
