package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/net/http/httpguts"

	"github.com/hookline/hookline/api"
)

// repetition says what comes of a request that reaches the server twice.
type repetition int

const (
	harmful repetition = iota
	harmless
	// withKey is harmless, given the header Idempotency-Key.
	withKey
	// pointless is for a check whose failure is its answer.
	pointless
)

// failure is how a try went wrong.
type failure int

const (
	final failure = iota
	// notTaken means that the server has done nothing.
	notTaken
	// uncertain means that it may have done all of it.
	uncertain
)

func (c *Client) retries() bool { return c.retryFor > 0 }

// send returns the body of a 2xx.
func (c *Client) send(ctx context.Context, r *request, options []CallOption) ([]byte, error) {
	for _, option := range options {
		option(r)
	}
	for name := range r.header {
		if !httpguts.ValidHeaderFieldValue(r.header.Get(name)) { // the transport's refusal would pass for a broken connection
			r.refuse(name, "it has a line break or control character")
		}
	}
	if r.problem != nil {
		return nil, r.problem
	}
	if r.repeat == withKey && c.retries() && r.header.Get(keyHeader) == "" {
		r.header.Set(keyHeader, rand.Text())
	}
	if r.body != nil && r.header.Get("Content-Type") == "" {
		r.header.Set("Content-Type", "application/json")
	}
	if c.key != "" && !r.anonymous {
		r.header.Set("Authorization", "Bearer "+c.key)
	}
	reply, err := c.tryUntilDone(ctx, r)
	if r.record != nil {
		*r.record = reply
	}
	return reply.Body, err
}

func (c *Client) tryUntilDone(ctx context.Context, r *request) (Reply, error) {
	end := time.Now().Add(c.retryFor)
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(end) {
		end = deadline
	}
	pauses := backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second}
	var doubt error // the last try that may have taken effect
	for {
		reply, err := c.exchange(ctx, r)
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		switch how := c.classify(err); {
		case how == final, r.repeat == pointless, how == uncertain && r.repeat == harmful:
			return reply, err
		case how == uncertain:
			doubt = err
		}
		pause := max(pauses.NextBackOff(), retryAfter(reply.Header))
		if pause >= time.Until(end) {
			return reply, cmp.Or(doubt, err) // a 429 would say that nothing was stored
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, fmt.Errorf("%w, while waiting to try again after: %s", ctx.Err(), err.Error())
		}
	}
}

func (c *Client) classify(err error) failure {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		switch problem.Status {
		case http.StatusTooManyRequests:
			return notTaken
		case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			return uncertain
		default:
			return final
		}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) || !c.awaited.Load() {
		return final
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return notTaken
	}
	return uncertain
}

// retryAfter is zero or less if the header asks for no wait.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // too large a number gives the largest
	return time.Duration(seconds) * time.Second
}
