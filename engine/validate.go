package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// maxLabelLength bounds keys, names and external ids, in characters.
	maxLabelLength  = 255
	maxTypePatterns = 256
	// maxYear is the last that RFC 3339 can write.
	maxYear = 9999
)

var firstTime, lastTime = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(maxYear, 12, 31, 23, 59, 59, 0, time.UTC)

// Writable returns the nearest time that RFC 3339 can write in UTC. One that was read in another zone may lie beyond those.
func Writable(t time.Time) time.Time {
	switch {
	case t.Before(firstTime):
		return firstTime
	case t.After(lastTime):
		return lastTime
	default:
		return t.UTC()
	}
}

// refuse returns a *FieldError.
func refuse(field, remedy string, args ...any) error {
	return &FieldError{Field: field, Remedy: fmt.Sprintf(remedy, args...)}
}

// Validate checks what the producer chose, except for Data. The error is a *FieldError.
func (m *Message) Validate() error {
	if err := validateType("type", m.Type); err != nil {
		return err
	}
	if year := m.Timestamp.UTC().Year(); year < 1 || year > maxYear {
		return refuse("timestamp", "use a time within the years 1 to %d in UTC", maxYear)
	}
	if err := validateLabel("idempotency_key", m.IdempotencyKey); err != nil {
		return err
	}
	return cmp.Or(validateLabel("ordering_key", m.OrderingKey), m.Channels.validate(maxMessageChannels))
}

// ValidateTypePatterns checks a list of patterns, which must not be empty. The error is a *FieldError under field.
func ValidateTypePatterns(field string, patterns []TypePattern) error {
	if len(patterns) == 0 || len(patterns) > maxTypePatterns {
		return refuse(field, `list 1 to %d types or patterns; ["*"] stands for every type`, maxTypePatterns)
	}
	for i, pattern := range patterns {
		if !isDottedName(string(pattern), true) {
			return refuse(fmt.Sprintf("%s[%d]", field, i),
				typeRule+`, or a lone "*", joined by dots, such as "invoice.paid" or "invoice.*"; only a dot ends a segment`,
				maxTypeLength)
		}
	}
	return nil
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func isSegmentByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

func validateLabel(field, text string) error { return validateLine(field, text, maxLabelLength) }

// refuseDots is for an external id. In a path, clients take ".." for the record above, and would delete that.
func refuseDots(name string) error {
	if name != "" && strings.Trim(name, ".") == "" {
		return refuse("external_id", "use more than dots")
	}
	return nil
}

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
