package engine

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDataDepth bounds the nesting of data. Common parsers give up not far beyond it.
const MaxDataDepth = 1000

// ValidateData checks that data is one JSON value in UTF-8. The error is a *FieldError, and quotes none of the data.
func ValidateData(data []byte) error {
	switch {
	case !utf8.Valid(data):
		return refuse("data", "use valid UTF-8")
	case IsTooDeep(data):
		return refuse("data", "nest at most %d levels deep", MaxDataDepth)
	case !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)):
		return refuse("data", "use exactly one JSON value")
	}
	return nil
}

// IsTooDeep takes JSON, or a start of it. jsontext's own limit cannot be set.
func IsTooDeep(text []byte) bool {
	if len(text) <= MaxDataDepth || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= MaxDataDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxDataDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > MaxDataDepth
}
