package blackbox

import (
	"io"
	"net/http"
	"sync"
)

// Answer answers one request. It calls WriteHeader even for 200, which is how a [Receiver] learns the status.
type Answer func(http.ResponseWriter, *Request)

// Status answers without a body.
func Status(status int) Answer { return Text(status, "") }

// Text answers with a body.
func Text(status int, body string) Answer {
	return func(w http.ResponseWriter, _ *Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// StatusBy answers with the status that choose returns. Calls may be concurrent.
func StatusBy(choose func(*Request) int) Answer {
	return func(w http.ResponseWriter, request *Request) { w.WriteHeader(choose(request)) }
}

// WithHeader adds a header to the answer.
func (a Answer) WithHeader(name, value string) Answer {
	return func(w http.ResponseWriter, request *Request) {
		w.Header().Set(name, value)
		a(w, request)
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, request *Request) { <-request.Context().Done() }

// Drop closes the connection without an answer.
func Drop(http.ResponseWriter, *Request) { panic(http.ErrAbortHandler) }

// Hold returns an answer that waits until release is called, or the sender gives up.
func Hold(then Answer) (held Answer, release func()) {
	released := make(chan struct{})
	held = func(w http.ResponseWriter, request *Request) {
		select {
		case <-released:
			then(w, request)
		case <-request.Context().Done():
		}
	}
	return held, sync.OnceFunc(func() { close(released) })
}
