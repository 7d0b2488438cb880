package engine

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const maxSearchLength = 4096

var (
	// An id needs no boundary, because a field drops the line breaks of what is pasted into it.
	pastedID    = regexp.MustCompile(`(msg|ep)_[0-9a-z]{26}`)
	pastedLabel = regexp.MustCompile(`(?i)^["']?(idempotency[-_ ]?key|external[-_ ]?id|tenant)["']?\s*[:=]`)
)

// Search is what someone has typed or pasted in order to find something.
type Search struct {
	// Text is without the label, quotes and punctuation that come with a line of a log.
	Text string
	// Keys may be an idempotency key or an external id, which can hold any of those.
	Keys      []string
	Messages  []MessageID
	Endpoints []EndpointID
}

// ParseSearch reads a search. The error is a *FieldError under field.
func ParseSearch(field, typed string) (Search, error) {
	typed = strings.TrimSpace(strings.NewReplacer("\r", " ", "\n", " ", "\t", " ").Replace(typed))
	if err := validateLine(field, typed, maxSearchLength); err != nil {
		return Search{}, err
	}
	text := strings.TrimFunc(pastedLabel.ReplaceAllString(typed, ""), func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Cf) || strings.ContainsRune("`,;", r)
	})
	if text == "" {
		return Search{}, refuse(field, "give a name, an id or an idempotency key")
	}
	s := Search{Text: text, Keys: slices.Compact([]string{text, typed})}
	for _, id := range pastedID.FindAllString(strings.ToLower(text), -1) {
		s.Messages, s.Endpoints = appendID(s.Messages, id), appendID(s.Endpoints, id)
	}
	return s, nil
}

// HasID reports whether the text is more than a part of a name.
func (s *Search) HasID() bool { return len(s.Messages)+len(s.Endpoints) > 0 }

func appendID[K Prefixer](ids []ID[K], text string) []ID[K] {
	var id ID[K]
	if id.UnmarshalText([]byte(text)) != nil {
		return ids
	}
	return append(ids, id)
}

// Fold makes texts equal that differ only in case, or in how their accents are encoded.
func Fold(text string) string { return norm.NFC.String(cases.Fold().String(norm.NFD.String(text))) }
