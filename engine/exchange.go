package engine

import (
	"strconv"
	"time"
)

// MaxResponseBytes is how much of a receiver's response is kept.
const MaxResponseBytes = 1024

// Request is one signed HTTP POST, ready to leave.
type Request struct {
	Caller Caller
	// Endpoint says with which other requests it may be on one connection at the same time.
	Endpoint EndpointID
	// URL has no userinfo, but its path or query may still be secret.
	URL     string
	Headers []Header
	Body    []byte
	// Timeout covers the whole attempt, but for the answer's Queued.
	Timeout time.Duration
	// Proof is nil unless the endpoint has OAuth2 or TLS of its own.
	Proof *Proof
	// SignAgain, unless nil, dates and signs the headers anew, before they are sent with a fresh token.
	SignAgain func([]Header)
}

// Caller is who a receiver takes a connection to be from. Only requests with equal
// Callers share connections and TLS sessions, so whatever else a handshake proves or trusts belongs here.
type Caller struct {
	Tenant Tenant
	// Identity stands for one endpoint with its present TLS, and is empty without any.
	Identity string
}

// Header is one HTTP header.
type Header struct{ Name, Value string }

// Answer is what came of a Request.
type Answer struct {
	// StatusCode is zero when there was no response; Error then says why.
	StatusCode int
	// Error is safe to store and show: it holds no URL and no header value.
	Error string
	// RetryAfter is the response's Retry-After header as received.
	RetryAfter string
	// Body holds at most MaxResponseBytes, which need not be text.
	Body []byte
	// Queued is how long the request waited for its tenant's turn to connect. That is not the receiver's time.
	Queued time.Duration
}

// Succeeded reports whether the receiver answered 2xx.
func (a *Answer) Succeeded() bool { return a.StatusCode/100 == 2 }

// failure puts an answer that is no success in a few words.
func (a *Answer) failure() string {
	const maxBytes = 200
	if a.StatusCode != 0 {
		return "HTTP " + strconv.Itoa(a.StatusCode)
	}
	return oneLine(a.Error, maxBytes)
}
