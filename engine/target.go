package engine

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	headerID        = "webhook-id"
	headerTimestamp = "webhook-timestamp"
	headerSignature = "webhook-signature"
	// headerContentType is the one protocol header that an endpoint may set.
	headerContentType = "Content-Type"
	// headerAuthorization carries a URL's userinfo.
	headerAuthorization = "Authorization"

	// perRequestHeaders is room for three standard headers, three legacy ones and the caller's traceparent.
	perRequestHeaders = 7
	// signedTextBytes is room for an id, a timestamp and one HMAC signature.
	signedTextBytes = 96
)

// The standard headers as Svix names them.
const (
	svixID        = "svix-id"
	svixTimestamp = "svix-timestamp"
	svixSignature = "svix-signature"
)

var svixHeaders = [...]string{svixID, svixTimestamp, svixSignature}

// Target makes an endpoint's requests. It is a snapshot that later changes to
// the endpoint do not reach, and is safe for concurrent use.
type Target struct {
	endpoint EndpointID
	url      string
	host     string
	port     int
	format   Format
	timeout  time.Duration
	// headers are the same on every request.
	headers []Header
	// signers has the present secret first, then the retired ones from the newest to the oldest.
	signers  []signer
	legacy   LegacySignature
	svix     bool
	redactor Redactor
	proof    *Proof
}

var defaultPorts = map[string]int{"http": 80, "https": 443}

// Server returns the part of the URL that is no secret.
func (t *Target) Server() (host string, port int) { return t.host, t.port }

// NewTarget prepares all that the endpoint's requests have in common.
func NewTarget(e *Endpoint) (*Target, error) {
	address, err := parseEndpointURL(e.URL)
	if err != nil {
		return nil, err
	}
	sentTo := splitURL(e.URL).withUserinfo("").encoded()
	if e.service() == FormatDiscord {
		sentTo = sentTo.confirmed()
	}
	t := &Target{
		endpoint: e.ID,
		url:      sentTo.String(),
		format:   e.Format,
		svix:     e.SvixHeaders,
		timeout:  time.Duration(e.Timeout),
		redactor: NewRedactor(e),
	}
	t.proof = newProof(e, t.redactor)
	if _, own := e.Header(headerContentType); !own {
		t.headers = append(t.headers, Header{headerContentType, "application/json"})
	}
	t.host, t.port = address.Hostname(), defaultPorts[address.Scheme]
	if port, err := strconv.Atoi(address.Port()); err == nil {
		t.port = port
	}
	if user := address.User; user != nil {
		t.headers = append(t.headers, Header{headerAuthorization, "Basic " + basicCredentials(user)})
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		// HTTP/1 drops spaces around a value, and HTTP/2 forbids them.
		t.headers = append(t.headers, Header{name, strings.Trim(e.Headers[name], " ")})
	}
	if e.LegacySignature != nil && e.Signature != Ed25519 {
		t.legacy = *e.LegacySignature
	}
	for _, secret := range slices.Backward(slices.Concat(e.Retired, []RetiredSecret{{Secret: e.Secret}})) {
		prepared, err := newSigner(&e.Settings, secret.Secret, secret.Until)
		if err != nil {
			return nil, err
		}
		t.signers = append(t.signers, prepared)
	}
	return t, nil
}

func basicCredentials(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

// Redacted returns an answer to one of its requests as it may be stored and shown.
func (t *Target) Redacted(answer Answer) Answer {
	answer.Body = t.redactor.Apply(answer.Body)
	return answer
}

// Format names the endpoint and nothing else, for every verb of package fmt.
func (t Target) Format(state fmt.State, _ rune) {
	_, _ = fmt.Fprintf(state, "target of %s", t.endpoint)
}

// Request returns the message's webhook, signed as of now. Its Body may be
// the message's own Data, so neither may be changed. Its Headers are the
// caller's, with room for one more.
func (t *Target) Request(m *Message, now time.Time) Request {
	body := t.format.body(m)

	// One buffer holds "id.timestamp." and the signatures, and becomes all three header values.
	text := append(make([]byte, 0, signedTextBytes), m.ID.String()...)
	idEnd := len(text)
	text = append(strconv.AppendInt(append(text, '.'), now.Unix(), 10), '.')
	headEnd := len(text)
	var oldest *signer
	for i := range t.signers {
		if next := &t.signers[i]; next.signsAt(now) {
			if oldest != nil {
				text = append(text, ' ')
			}
			text, oldest = next.appendSignature(text, text[:headEnd], body), next
		}
	}
	values := string(text)
	id, timestamp, signatures := values[:idEnd], values[idEnd+1:headEnd-1], values[headEnd:]

	room := len(t.headers) + perRequestHeaders
	if t.svix {
		room += len(svixHeaders)
	}
	headers := append(make([]Header, 0, room), t.headers...)
	headers = append(headers, Header{headerID, id}, Header{headerTimestamp, timestamp}, Header{headerSignature, signatures})
	if t.svix {
		headers = append(headers, Header{svixID, id}, Header{svixTimestamp, timestamp}, Header{svixSignature, signatures})
	}
	if t.legacy.Header != "" {
		// This header holds one signature, so it stays with the secret that receivers have had longest.
		headers = append(headers, Header{t.legacy.Header, oldest.legacySignature(t.legacy.Prefix, body)})
	}
	if t.legacy.TypeHeader != "" {
		headers = append(headers, Header{t.legacy.TypeHeader, string(m.Type)})
	}
	if t.legacy.IDHeader != "" {
		headers = append(headers, Header{t.legacy.IDHeader, id})
	}
	return Request{URL: t.url, Headers: headers, Body: body, Timeout: t.timeout, Proof: t.proof}
}
