package engine

import "strings"

const wildcard = "*"

// Exact reports whether the pattern matches only the type that is spelled like it.
func (p TypePattern) Exact() bool { return !strings.Contains(string(p), wildcard) }

// Matches reports whether the pattern covers the type.
func (p TypePattern) Matches(messageType MessageType) bool {
	pattern, name := string(p), string(messageType)
	for pattern != wildcard {
		want, patternRest, patternGoesOn := strings.Cut(pattern, ".")
		got, nameRest, nameGoesOn := strings.Cut(name, ".")
		if (want != got && want != wildcard) || patternGoesOn != nameGoesOn {
			return false
		}
		if !patternGoesOn {
			return true
		}
		pattern, name = patternRest, nameRest
	}
	return name != ""
}
