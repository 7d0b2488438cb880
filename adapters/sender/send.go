package sender

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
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

// Send makes the request and waits for the answer, at most for the request's timeout and the answer's Queued.
func (s *Sender) Send(ctx context.Context, request engine.Request) engine.Answer {
	if proof := request.Proof; proof != nil {
		if request.Caller.Identity = proof.Identity; proof.OAuth2 != nil {
			return s.sendAuthorized(ctx, &request)
		}
	}
	return s.send(ctx, &request, toReceiver, 0)
}

// send is Send for one exchange, before which some of the timeout may have been spent.
func (s *Sender) send(ctx context.Context, request *engine.Request, to peer, spent time.Duration) engine.Answer {
	target, err := parseURL(request.URL)
	if err != nil {
		return engine.Answer{Error: describe(err)}
	}
	a := &attempt{request: request, peer: to, target: target, userAgent: s.userAgent, started: time.Now().Add(-spent)}
	a.route = route{origin{request.Caller, target.Scheme, target.Host}, request.Endpoint}
	if to == toRemoteTokenServer && request.Caller.Identity != "" { // it trusts more
		a.route.origin.caller.Identity += "+public"
	}
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	// One timer serves for the timeout and then for the body's grace.
	a.timer = time.AfterFunc(request.Timeout-spent, cancel)
	defer a.timer.Stop()

	var answer engine.Answer
	switch response, err := s.exchange(a); {
	case err == nil:
		answer = s.conclude(a, response)
	case a.ctx.Err() != nil:
		answer.Error = describeInterruption(ctx, request.Timeout, a.connection != nil)
	case a.askedForCertificate && (connectionLost(err) || declinedUnread(err)): // under TLS 1.3 a refusal follows the handshake, and its alert may be lost
		answer.Error = describe(err) + ", after it had asked for a client certificate"
	default:
		answer.Error = describe(err)
	}
	answer.Queued = a.queued
	return answer
}

// conclude reads the rest of the answer, and gives the connection back.
func (s *Sender) conclude(a *attempt, response *http.Response) engine.Answer {
	answer := engine.Answer{StatusCode: response.StatusCode, RetryAfter: response.Header.Get("Retry-After")}
	reusable := true
	switch {
	case response.StatusCode < http.StatusOK || response.StatusCode > maxStatusCode:
		// After a 101 the body is the bare connection, which no timeout would interrupt.
		answer, reusable = engine.Answer{Error: describe(errNotHTTP)}, false
	case response.ContentLength == 0:
	case a.peer != toReceiver && answer.Succeeded(): // the body is what was asked for
		if answer.Body, reusable = readBody(response, maxTokenAnswerBytes+1); !reusable || len(answer.Body) > maxTokenAnswerBytes {
			answer = engine.Answer{Error: describe(errTokenAnswerTooLarge)}
		}
	default:
		a.timer.Reset(min(bodyGrace, a.left()))
		answer.Body, reusable = readBody(response, engine.MaxResponseBytes)
	}
	err := response.Body.Close()
	s.giveBack(a, err == nil && reusable && !response.Close)
	if s.forwards(a.target) {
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

// exchange gets as far as the response's headers. With an error, the attempt holds no connection.
func (s *Sender) exchange(a *attempt) (*http.Response, error) {
	if err := a.ctx.Err(); err != nil {
		return nil, err
	}
	if s.forwards(a.target) {
		if err := s.checkForProxy(a); err != nil {
			return nil, err
		}
	}
	n := need{route: a.route, bytes: len(a.request.Body)}
	fellBack := false
	for resends := 0; ; resends++ {
		if err := s.hold(a, &n); err != nil {
			return nil, err
		}
		sent := time.Now()
		response, err := a.connection.post(a)
		if err == nil {
			return response, nil
		}
		again := false
		switch {
		case a.ctx.Err() != nil:
			if !a.dialled && a.left() <= 0 {
				s.pool.distrust(a.connection, sent)
			}
		case requiresHTTP1(err):
			s.memory.note(a.route.origin, func(r *recollection) { r.choseHTTP1, r.http1Until = true, time.Now().Add(fallbackMemory) })
			s.pool.distrust(a.connection, time.Now())
			again, fellBack = !fellBack, true
		case declinedUnread(err):
			// A resend that joined others may have found their connection at its end too.
			again = resends == 0 || !a.dialled
		default:
			again = resends == 0 && !a.dialled && (connectionLost(err) || renegotiatesAgain(err)) && time.Since(sent) < resendWindow
		}
		s.giveBack(a, false)
		if !again {
			return nil, err
		}
		if n.madeAfter, n.alone = sent, resends > 0; fellBack {
			n.madeAfter = time.Now()
		}
	}
}

func (s *Sender) hold(a *attempt, n *need) (err error) {
	if a.connection, a.dialled, err = s.obtain(a, n); err != nil {
		return err
	}
	// Closing the connection interrupts whatever the attempt is blocked in.
	c, bytes := a.connection, n.bytes
	a.disarm = context.AfterFunc(a.ctx, func() { s.pool.giveBack(c, bytes, false) })
	return nil
}

func (s *Sender) giveBack(a *attempt, reusable bool) {
	if a.disarm() {
		s.pool.giveBack(a.connection, len(a.request.Body), reusable)
	}
}

// readBody returns the start of the body, and whether all of it was read.
func readBody(response *http.Response, size int64) (start []byte, complete bool) {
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
