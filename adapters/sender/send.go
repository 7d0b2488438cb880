package sender

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
)

const (
	// bodyGrace is how long a body may take after the status, which has already decided the attempt.
	bodyGrace = 250 * time.Millisecond
	// maxDrainBytes is how much of a body is discarded to keep its connection.
	maxDrainBytes = 64 << 10
	// resendWindow covers a round trip with a retransmission. A connection that
	// is lost later than this was not stale: the receiver failed at its work.
	resendWindow  = 2 * time.Second
	maxStatusCode = 999
)

// Send makes the request and waits for the answer, at most for the request's timeout.
func (s *Sender) Send(ctx context.Context, request engine.Request) engine.Answer {
	target, err := parseURL(request.URL)
	if err != nil {
		return engine.Answer{Error: describe(err)}
	}
	// One timer serves for the timeout and then for the body's grace.
	started := time.Now()
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(request.Timeout, cancel)
	defer timer.Stop()

	connection, response, err := s.exchange(attempt, target, &request)
	if err != nil {
		if attempt.Err() != nil {
			return engine.Answer{Error: describeInterruption(ctx, request.Timeout, connection != nil)}
		}
		return engine.Answer{Error: describe(err)}
	}

	answer := engine.Answer{StatusCode: response.StatusCode, RetryAfter: response.Header.Get("Retry-After")}
	reusable := true
	switch {
	case response.StatusCode < http.StatusOK || response.StatusCode > maxStatusCode:
		// After a 101 the body is the bare connection, which no timeout would interrupt.
		answer, reusable = engine.Answer{Error: describe(errNotHTTP)}, false
	case response.ContentLength != 0:
		timer.Reset(min(bodyGrace, request.Timeout-time.Since(started)))
		answer.Body, reusable = readBody(response)
	}
	if err := response.Body.Close(); err == nil && reusable && !response.Close {
		s.pool.put(origin{target.Scheme, target.Host}, connection)
	} else {
		_ = connection.Close()
	}
	if s.forwards(target) {
		return screenProxyAnswer(answer)
	}
	return answer
}

func describeInterruption(ctx context.Context, timeout time.Duration, connected bool) string {
	switch {
	case ctx.Err() != nil:
		return "the attempt was cancelled"
	case connected:
		return fmt.Sprintf("timeout: no answer within %s", engine.Duration(timeout))
	default:
		return fmt.Sprintf("timeout: no connection within %s", engine.Duration(timeout))
	}
}

// exchange gets as far as the response's headers. With an error, the
// connection is closed, or nil if none could be made.
func (s *Sender) exchange(ctx context.Context, target *url.URL, request *engine.Request) (connection, *http.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if s.forwards(target) {
		if err := s.checkForProxy(ctx, target); err != nil {
			return nil, nil, err
		}
	}
	connection := s.pool.take(origin{target.Scheme, target.Host})
	for resent := false; ; connection, resent = nil, true {
		reused := connection != nil
		if !reused {
			var err error
			if connection, err = s.connect(ctx, target); err != nil {
				return nil, nil, err
			}
		}
		sent := time.Now()
		response, err := connection.RoundTrip(s.post(ctx, target, request))
		if err == nil {
			return connection, response, nil
		}
		stale := reused && connectionLost(err) && time.Since(sent) < resendWindow
		_ = connection.Close()
		if resent || ctx.Err() != nil || (!stale && !declinedUnread(err)) {
			return connection, nil, err
		}
	}
}

func (s *Sender) post(ctx context.Context, target *url.URL, request *engine.Request) *http.Request {
	header := make(http.Header, len(request.Headers)+1)
	header["User-Agent"] = s.userAgent
	values := make([]string, len(request.Headers))
	for i, field := range request.Headers {
		// Names keep their spelling, but net/http would add its own User-Agent beside any other.
		if strings.EqualFold(field.Name, "User-Agent") {
			field.Name = "User-Agent"
		}
		values[i] = field.Value
		header[field.Name] = values[i : i+1 : i+1]
	}
	post := http.Request{Method: http.MethodPost, URL: target, Header: header, ContentLength: int64(len(request.Body))}
	if len(request.Body) > 0 {
		// net/http knows this pair of types, and writes headers and body in one go.
		post.Body = io.NopCloser(bytes.NewReader(request.Body))
	}
	return post.WithContext(ctx)
}

// readBody returns the start of the body, and whether all of it was read.
func readBody(response *http.Response) (start []byte, complete bool) {
	size := int64(engine.MaxResponseBytes)
	if response.ContentLength > 0 {
		size = min(size, response.ContentLength)
	}
	start = make([]byte, size)
	kept := 0
	var err error
	for kept < len(start) && err == nil { // io.ReadFull would hide whether the body ended or broke
		var n int
		n, err = response.Body.Read(start[kept:])
		kept += n
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, response.Body, maxDrainBytes)
	}
	return start[:kept], errors.Is(err, io.EOF)
}
