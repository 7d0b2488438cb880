package engine

import (
	"bytes"
	"encoding/base64"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// minRedacted is the length below which a value is no secret, and would be found all over a response.
const minRedacted = 4

// Redactor masks an endpoint's secrets where a response repeats them. The zero Redactor masks nothing.
//
// It looks only for whole values and their whole words. If it also masked their
// beginnings, a caller could have guesses echoed and learn a secret letter by letter.
type Redactor struct {
	secrets [][]byte
	// longestSent is the length of the longest secret that requests carry, if all of it were escaped.
	longestSent int
}

// NewRedactor returns the redactor for all that Masked hides of some versions of an endpoint.
func NewRedactor(versions ...*Endpoint) Redactor {
	var sent, unsent []string
	for _, e := range versions {
		sent, unsent = append(sent, e.sentSecrets()...), append(unsent, string(e.Secret))
		for _, retired := range e.Retired {
			unsent = append(unsent, string(retired.Secret))
		}
	}
	return Redactor{}.with(sent, unsent...)
}

// with returns a redactor that also masks values that requests carry, and other texts.
func (r Redactor) with(sent []string, texts ...string) Redactor {
	for _, value := range sent {
		// A receiver may have decoded it, and may name only the token of "Bearer TOKEN" or of a cookie.
		decoded, _ := unescape([]byte(value))
		for _, form := range []string{value, string(decoded), strings.ReplaceAll(value, "+", " ")} {
			texts = append(append(texts, form), secretWords(form)...)
		}
		if len(value) >= minRedacted {
			r.longestSent = max(r.longestSent, escapedLength(value))
		}
	}
	slices.Sort(texts)
	r.secrets = slices.Clip(r.secrets)
	for _, text := range slices.Compact(texts) {
		if len(text) >= minRedacted && len(text) <= MaxResponseBytes {
			r.secrets = append(r.secrets, []byte(text))
		}
	}
	return r
}

// sentSecrets returns the masked values as requests carry them.
func (e *Endpoint) sentSecrets() (values []string) {
	for name, value := range e.Headers {
		if strings.EqualFold(name, headerContentType) { // a 415 is of no use without it
			continue
		}
		values = append(values, strings.TrimSpace(value))
		if scheme, encoded, _ := strings.Cut(strings.TrimSpace(value), " "); strings.EqualFold(scheme, "Basic") {
			if credentials, err := base64.StdEncoding.DecodeString(encoded); err == nil {
				values = append(values, string(credentials))
			}
		}
	}
	if address, err := url.Parse(e.URL); err == nil && address.User != nil {
		password, _ := address.User.Password()
		values = append(values, address.User.Username(), password, basicCredentials(address.User))
	}
	address := splitURL(e.URL)
	if e.hasChatURL() {
		values = append(append(values, address.path), strings.Split(address.path, "/")...)
	}
	for _, p := range address.parameters() {
		values = append(values, p.value)
	}
	return append(values, e.OAuth2.sentSecrets()...)
}

func secretWords(value string) []string {
	words := strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;:="`, r) })
	// Errors name the schemes too.
	return slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"basic", "bearer", "token"}, strings.ToLower(word))
	})
}

func escapedLength(value string) (length int) {
	for i := range len(value) {
		if length++; !isSegmentByte(value[i]) {
			length += len(`u0000`)
		}
	}
	return length
}

// Apply returns the start of a response without the secrets. It does not change body.
func (r Redactor) Apply(body []byte) []byte {
	if len(body) == 0 {
		return body
	}
	var hidden []bool
	hide := func(from, to int) {
		if hidden == nil {
			hidden = make([]bool, len(body))
		}
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	r.find(body, hide)
	if bytes.ContainsAny(body, `%\&`) {
		decoded, origins := unescape(body)
		r.find(decoded, func(from, to int) { hide(origins[from], origins[to]) })
	}
	if len(body) >= MaxResponseBytes && r.longestSent > 0 { // its last word may be a secret that was cut
		hide(max(len(body)-r.longestSent, bytes.LastIndexAny(body, " \t\r\n")+1), len(body))
	}
	if hidden == nil {
		return body
	}
	var shown []byte
	for i, c := range body {
		if !hidden[i] {
			shown = append(shown, c)
		} else if i == 0 || !hidden[i-1] {
			shown = append(shown, Mask...)
		}
	}
	return shown[:min(len(shown), MaxResponseBytes)]
}

func (r Redactor) find(text []byte, found func(from, to int)) {
	for _, secret := range r.secrets {
		for from := 0; ; {
			index := bytes.Index(text[from:], secret)
			if index < 0 {
				break
			}
			from += index + len(secret)
			found(from-len(secret), from)
		}
	}
}

// escape matches a character as URLs, JSON or HTML write it.
var escape = regexp.MustCompile(`%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\["\\/]|&#?\w{2,8};`)

// unescape also returns where in text each byte of the result, and its end, came from.
func unescape(text []byte) (decoded []byte, origins []int) {
	next := 0
	keepUntil := func(end int) {
		for ; next < end; next++ {
			decoded, origins = append(decoded, text[next]), append(origins, next)
		}
	}
	for _, match := range escape.FindAllIndex(text, -1) {
		keepUntil(match[0])
		switch written := string(text[match[0]:match[1]]); written[0] {
		case '%':
			character, _ := url.PathUnescape(written)
			decoded = append(decoded, character...)
		case '&':
			decoded = append(decoded, html.UnescapeString(written)...)
		default:
			decoded, _ = jsontext.AppendUnquote(decoded, `"`+written+`"`) // half a character becomes U+FFFD
		}
		for len(origins) < len(decoded) {
			origins = append(origins, next)
		}
		next = match[1]
	}
	keepUntil(len(text))
	return decoded, append(origins, len(text))
}
