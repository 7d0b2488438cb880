package property

import (
	"strings"
	"testing"
)

// separator parts the texts of an input that has several.
const separator = "\x1f"

// Oracle fails the test if a parser has read the text wrongly.
type Oracle func(t *testing.T, text string)

// Fuzz makes one target of related parsers, which all get each input. Each adds its seeds, and returns its oracle.
func Fuzz(f *testing.F, parsers ...func(*testing.F) Oracle) {
	f.Helper()
	var oracles []Oracle
	for _, parser := range parsers {
		oracles = append(oracles, parser(f))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, oracle := range oracles {
			oracle(t, text)
		}
	})
}

// Join makes one input of several texts.
func Join(texts ...string) string { return strings.Join(texts, separator) }

// Cut returns the first text of an input, and the rest.
func Cut(input string) (first, rest string) {
	first, rest, _ = strings.Cut(input, separator)
	return first, rest
}
