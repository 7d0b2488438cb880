package engine

import (
	"slices"
	"strings"
)

// AllowedTypes are the types of message that a tenant gets and sees. Nil allows all.
type AllowedTypes []TypePattern

// Allow reports whether the type is among them.
func (a AllowedTypes) Allow(messageType MessageType) bool {
	return a == nil || slices.ContainsFunc(a, func(p TypePattern) bool { return p.Matches(messageType) })
}

// Overlap reports whether the pattern matches any type among them.
func (a AllowedTypes) Overlap(pattern TypePattern) bool {
	return a == nil || slices.ContainsFunc(a, pattern.overlaps)
}

func (p TypePattern) overlaps(other TypePattern) bool {
	a, b := string(p), string(other)
	for a != wildcard && b != wildcard {
		segmentA, restA, aGoesOn := strings.Cut(a, ".")
		segmentB, restB, bGoesOn := strings.Cut(b, ".")
		if (segmentA != segmentB && segmentA != wildcard && segmentB != wildcard) || aGoesOn != bGoesOn {
			return false
		}
		if !aGoesOn {
			break
		}
		a, b = restA, restB
	}
	return true
}
