package outbox

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNameBytes is where Postgres would cut a name short.
const maxNameBytes = 63

// namePart is a quoted or a bare name, and what follows it.
var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^".,\s][^.,]*?))\s*([.,]|$)`)

// parseNames reads a list such as `id, Full Name, "a.b".c` into the dotted
// parts of each name. Case is kept, since a shell has usually eaten the quotes.
func parseNames(list string) (names [][]string, err error) {
	if !utf8.ValidString(list) {
		return nil, errors.New("use valid UTF-8")
	}
	var parts []string
	for rest := list; ; {
		match := namePart.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q has an empty name or an unclosed quote: write names as the database spells them, "+
				"in double quotes if they hold a dot or a comma", list)
		}
		part := strings.ReplaceAll(match[1], `""`, `"`) + match[2]
		if len(part) > maxNameBytes || strings.ContainsFunc(part, unicode.IsControl) {
			return nil, fmt.Errorf("%q is not a name: use at most %d bytes and no control characters", part, maxNameBytes)
		}
		parts, rest = append(parts, part), rest[len(match[0]):]
		if match[3] != "." {
			names, parts = append(names, parts), nil
		}
		if match[3] == "" {
			return names, nil
		}
	}
}

// parseName reads one name of at most so many dotted parts.
func parseName(text string, maxParts int) ([]string, error) {
	names, err := parseNames(text)
	if err != nil {
		return nil, err
	}
	if len(names) > 1 || len(names[0]) > maxParts {
		return nil, fmt.Errorf("%q is more than one name: put a name that holds a dot or a comma in double quotes", text)
	}
	return names[0], nil
}

// typedName writes a name's parts so that parseName reads them back.
func typedName(parts ...string) string {
	typed := make([]string, len(parts))
	for i, part := range parts {
		if typed[i] = part; strings.ContainsAny(part, `.,"`) || part != strings.TrimSpace(part) {
			typed[i] = identifier(part)
		}
	}
	return strings.Join(typed, ".")
}
