package sender

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/engine"
)

// notAuthorized begins the error of an attempt that failed at the token server. Such
// an attempt has no status code, so nothing takes that server's for the receiver's.
const notAuthorized = "no OAuth2 token: "

// authorized is one call of Send for a request that needs a token. All of its exchanges share the request's timeout.
type authorized struct {
	sender  *Sender
	request engine.Request
	started time.Time
	queued  time.Duration
}

func (c *authorized) left() time.Duration {
	return c.request.Timeout + c.queued - time.Since(c.started)
}

// send makes one exchange in the time that is left.
func (c *authorized) send(ctx context.Context, request *engine.Request, to peer) engine.Answer {
	answer := c.sender.send(ctx, request, to, request.Timeout-c.left())
	c.queued += answer.Queued
	return answer
}

func (s *Sender) sendAuthorized(ctx context.Context, request *engine.Request) engine.Answer {
	c := &authorized{sender: s, request: *request, started: time.Now()}
	answer := c.deliver(ctx)
	answer.Queued = c.queued
	return answer
}

func (c *authorized) deliver(ctx context.Context) engine.Answer {
	first := c.token(ctx, nil)
	if first.failure != "" {
		return engine.Answer{Error: notAuthorized + first.failure}
	}
	answer, last := c.sendWith(ctx, first), first
	if answer.StatusCode == http.StatusUnauthorized {
		if last = c.token(ctx, first); last.failure != "" {
			return engine.Answer{Error: notAuthorized + last.failure + "; the receiver had answered 401 to the token before"}
		}
		if c.request.SignAgain != nil {
			c.request.SignAgain(c.request.Headers)
		}
		answer = c.sendWith(ctx, last)
	}
	answer.Body = c.request.Proof.Redact(answer.Body, first.value, last.value)
	return answer
}

func (c *authorized) sendWith(ctx context.Context, t *token) engine.Answer {
	request := c.request
	request.Headers = append(slices.Clip(request.Headers), engine.Header{Name: "Authorization", Value: "Bearer " + t.value})
	return c.send(ctx, &request, toReceiver)
}

// token returns a token other than the refused one: the one that is kept, one that another attempt is fetching, or a new one.
func (c *authorized) token(ctx context.Context, refused *token) *token {
	for {
		t, leads := c.sender.tokens.join(c.request.Caller.Tenant, c.request.Proof.Holder, refused, c.left())
		if leads {
			before := c.queued
			c.fetch(ctx, t)
			t.queued, t.abandoned = c.queued-before, ctx.Err() != nil
			c.sender.tokens.settle(t)
			return t
		}
		if !c.await(ctx, t) {
			return &token{failure: atTokenServer(describeInterruption(ctx, c.request.Timeout, true))}
		}
		if !t.abandoned {
			return t
		}
	}
}

// await waits for a token, and reports whether it came in time. The clock stands still for as long as the fetcher's did.
func (c *authorized) await(ctx context.Context, t *token) bool {
	select {
	case <-t.done:
		return true
	default:
	}
	var timeout <-chan time.Time
	if left := c.left(); left < time.Until(t.deadline) { // otherwise the fetcher's time ends first
		timeout = time.After(left)
	}
	since := time.Now()
	select {
	case <-t.done:
		c.queued += min(t.queued, time.Since(since))
		return true
	case <-timeout:
	case <-ctx.Done():
	}
	return false
}
