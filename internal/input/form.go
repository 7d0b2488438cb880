package input

import (
	"bytes"
	"mime"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

const (
	maxFormFields = 10_000
	// payloadField is where GitHub and Slack put their JSON in a form.
	payloadField = "payload"
)

// IsForm reports whether text is a URL-encoded form. Its label is not enough: curl puts that on JSON too.
func IsForm(contentType string, text []byte) bool {
	if bytes.HasPrefix(text, []byte(payloadField+"=")) {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	name, _, hasValue := bytes.Cut(bytes.TrimSpace(text), []byte("="))
	return mediaType == "application/x-www-form-urlencoded" && hasValue && bytes.IndexAny(name, `{["<`) != 0
}

// Form returns the JSON in a form whose only field is payload. Any other form becomes
// an object of strings, in its own order, with a list for a name that comes again.
func Form(text []byte) ([]byte, error) {
	names, values, err := readForm(string(text))
	if err != nil {
		return nil, err
	}
	if payload := values[payloadField]; len(names) == 1 && len(payload) == 1 && CheckSyntax([]byte(payload[0])) == nil {
		return []byte(payload[0]), nil
	}
	object := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(appendStrings(object, name), ':')
		object = appendStrings(object, values[name]...)
	}
	return append(object, '}'), nil
}

// readForm is url.ParseQuery, but keeps the order, and takes ";" for text.
func readForm(text string) (names []string, values url.Values, err error) {
	if strings.Count(text, "&") >= maxFormFields {
		return nil, nil, refuse(api.CodeTooLarge, "", "the form has over %d fields: send fewer, or JSON", maxFormFields)
	}
	values = url.Values{}
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(field, "=")
		for _, part := range []*string{&name, &value} {
			if *part, err = url.QueryUnescape(*part); err != nil || !utf8.ValidString(*part) {
				return nil, nil, refuse(api.CodeInvalidEncoding, "", `the form is not percent-encoded UTF-8: encode it so, with "%%25" for "%%"`)
			}
		}
		if !values.Has(name) {
			names = append(names, name)
		}
		values.Add(name, value)
	}
	return names, values, nil
}

// appendStrings appends one valid string as itself, and several as a list.
func appendStrings(text []byte, all ...string) []byte {
	if len(all) == 1 {
		text, _ = jsontext.AppendQuote(text, all[0])
		return text
	}
	separator := byte('[')
	for _, one := range all {
		text, separator = appendStrings(append(text, separator), one), ','
	}
	return append(text, ']')
}
