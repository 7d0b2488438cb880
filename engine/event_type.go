package engine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// The bounds of the catalogue, and of an entry in it.
const (
	MaxEventTypes        = 2000
	maxDescriptionLength = 2000
	maxSchemaBytes       = 128 << 10
	maxExampleBytes      = 64 << 10
	// comparedBytes is how much of two names is compared, which takes time by the square of it.
	comparedBytes = 80
)

// EventType is an entry of the catalogue, which tells people what a type of message means and holds.
type EventType struct {
	Name        MessageType
	Description string
	// Schema and Example are JSON about a message's data, or nil.
	Schema, Example []byte
	Deprecated      bool
	// Archived leaves it out of lists.
	Archived bool
}

// Validate checks all but what the schema says. The error is a *FieldError.
func (t *EventType) Validate() error {
	if err := validateType("name", t.Name); err != nil {
		return err
	}
	switch {
	case utf8.RuneCountInString(t.Description) > maxDescriptionLength:
		return refuse("description", "use at most %d characters", maxDescriptionLength)
	case strings.ContainsFunc(t.Description, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return refuse("description", "remove control characters, such as NUL")
	case len(t.Schema) > maxSchemaBytes:
		return refuse("schema", "use at most %d KiB", maxSchemaBytes>>10)
	case len(t.Example) > maxExampleBytes:
		return refuse("example", "use at most %d KiB", maxExampleBytes>>10)
	}
	return nil
}

// Nearest returns the name that the pattern is most like or, for a pattern
// with wildcards, the nearest one of its form that matches a name. It needs at least one name.
func (p TypePattern) Nearest(names []MessageType) (nearest TypePattern) {
	fold := func(p TypePattern) string { return strings.ToLower(string(p[:min(len(p), comparedBytes)])) }
	typed, fewest, tried := fold(p), comparedBytes+1, map[TypePattern]bool{}
	for _, name := range names {
		candidate := p.fittedTo(name)
		spelled := fold(candidate)
		if tried[candidate] || max(len(typed)-len(spelled), len(spelled)-len(typed)) >= fewest {
			continue
		}
		tried[candidate] = true
		if slips := edlib.OSADamerauLevenshteinDistance(typed, spelled); slips < fewest {
			nearest, fewest = candidate, slips
		}
	}
	return nearest
}

// fittedTo puts the pattern's wildcards into a name.
func (p TypePattern) fittedTo(name MessageType) TypePattern {
	wanted, segments := strings.Split(string(p), "."), strings.Split(string(name), ".")
	if len(segments) < len(wanted) {
		return TypePattern(name)
	}
	if wanted[len(wanted)-1] == wildcard {
		segments = segments[:len(wanted)]
	}
	for i, segment := range wanted {
		if segment == wildcard {
			segments[i] = wildcard
		}
	}
	return TypePattern(strings.Join(segments, "."))
}

// MatchesAny reports whether the pattern covers one of the names.
func (p TypePattern) MatchesAny(names []MessageType) bool {
	return slices.ContainsFunc(names, p.Matches)
}
