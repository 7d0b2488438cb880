package engine

import "time"

// MaxResponseBytes is how much of a receiver's response is kept.
const MaxResponseBytes = 1024

// Request is one signed HTTP POST, ready to leave.
type Request struct {
	// URL has no userinfo, but its path or query may still be secret.
	URL     string
	Headers []Header
	Body    []byte
	// Timeout covers the whole attempt.
	Timeout time.Duration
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
}

// Succeeded reports whether the receiver answered 2xx.
func (a *Answer) Succeeded() bool { return a.StatusCode/100 == 2 }
