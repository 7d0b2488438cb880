package sender

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/hookline/hookline/engine"
)

const (
	userAgent = "User-Agent"

	errBadHeader failure = "a header has a line break"
)

// headers yields the request's headers and our User-Agent, unless it has its own. Of two with one name the later counts.
func (a *attempt) headers(yield func(name, value string) bool) {
	agent, all := a.userAgent, a.request.Headers
	for i, field := range all {
		replaced := slices.ContainsFunc(all[i+1:], func(later engine.Header) bool { return later.Name == field.Name })
		if strings.EqualFold(field.Name, userAgent) {
			agent = field.Value
		} else if !replaced && !yield(field.Name, field.Value) {
			return
		}
	}
	yield(userAgent, agent)
}

// stockClient is net/http on one connection.
type stockClient struct{ *http.ClientConn }

func (c stockClient) post(a *attempt) (*http.Response, error) {
	count := len(a.request.Headers) + 1
	header, values := make(http.Header, count), make([]string, 0, count)
	for name, value := range a.headers {
		values = append(values, value)
		header[name] = slices.Clip(values[len(values)-1:]) // names keep their spelling
	}
	request := http.Request{Method: http.MethodPost, URL: a.target, Header: header, ContentLength: int64(len(a.request.Body))}
	if len(a.request.Body) > 0 {
		// net/http knows this pair of types, and writes headers and body in one go.
		request.Body = io.NopCloser(bytes.NewReader(a.request.Body))
	}
	return c.RoundTrip(request.WithContext(a.ctx))
}

// appendHead appends all of an HTTP/1.1 request but its body. Parsing has refused a URL with control characters.
func appendHead(head []byte, a *attempt) ([]byte, error) {
	host, err := httpguts.PunycodeHostPort(a.target.Host)
	if err != nil || !httpguts.ValidHostHeader(host) {
		return nil, errBadURL
	}
	if address, zone, hasZone := strings.Cut(host, "%"); hasZone && host[0] == '[' { // a zone means nothing to the receiver
		host = address + zone[strings.LastIndexByte(zone, ']'):]
	}
	head = append(append(head, "POST "...), a.target.RequestURI()...)
	head = append(append(head, " HTTP/1.1\r\nHost: "...), host...)
	for name, value := range a.headers {
		if breaksLine(name) || breaksLine(value) {
			return nil, errBadHeader
		}
		head = append(append(append(append(head, "\r\n"...), name...), ": "...), value...)
	}
	head = strconv.AppendInt(append(head, "\r\nContent-Length: "...), int64(len(a.request.Body)), 10)
	return append(head, "\r\n\r\n"...), nil
}

func breaksLine(text string) bool {
	return strings.Contains(text, "\n") || strings.Contains(text, "\r")
}
