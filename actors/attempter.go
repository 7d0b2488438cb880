package actors

import (
	"context"
	"log/slog"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// destination is one version of an endpoint, as far as sending needs it.
type destination struct {
	id                engine.EndpointID
	version           engine.Position
	tenant            engine.Tenant
	target            *engine.Target
	filter, transform string
	allowed           engine.AllowedTypes
}

// attempter is the one send path: first attempts, retries, replays, probes and test pings.
type attempter struct {
	sender  Sender
	tracing *tracing
	// now dates attempts. Signatures and spans, which others compare with their own clocks, have the wall clock.
	now func() time.Time
	// signing shares out the processor for large payloads, and bounds the copies that ed25519 and the chat formats make.
	signing *fair.Share
}

func (a *attempter) attempt(ctx context.Context, to *destination, d engine.Delivery, m *engine.Message) engine.Attempt {
	request, signedAt := a.sign(to, m)
	request.Caller, request.Endpoint = engine.Caller{Tenant: to.tenant}, to.id
	attempt := engine.Attempt{Delivery: d, Type: m.Type, Version: to.version, StartedAt: signedAt, SignedAt: signedAt}
	span, traceparent := a.tracing.startAttempt(to, &attempt, m)
	if traceparent != "" {
		attempt.Traceparent = traceparent
		request.Headers = append(request.Headers, engine.Header{Name: "Traceparent", Value: traceparent})
	}
	if d.Replay != nil {
		request.Headers = append(request.Headers, engine.Header{Name: engine.ReplayHeader, Value: d.Replay.ID.String()})
	}
	if request.Proof == nil {
		attempt.Answer = a.sender.Send(ctx, request)
	} else {
		attempt.Answer, attempt.SignedAt = a.sendWithProof(ctx, to, m, request, signedAt)
	}
	attempt.Answer = to.target.Redacted(attempt.Answer)
	attempt.Duration = time.Since(signedAt) - attempt.Answer.Queued
	attempt.StartedAt = a.now().Add(-attempt.Duration)
	endAttempt(span, &attempt)
	return attempt
}

// sendWithProof also returns the time in the last signature. It stands apart so that only such requests pay for the closure.
func (a *attempter) sendWithProof(ctx context.Context, to *destination, m *engine.Message, request engine.Request, signedAt time.Time) (engine.Answer, time.Time) {
	request.SignAgain = func(headers []engine.Header) {
		var again engine.Request
		again, signedAt = a.sign(to, m)
		copy(headers, again.Headers) // the target's come first, and are always the same ones
	}
	answer := a.sender.Send(ctx, request)
	return answer, signedAt
}

func (a *attempter) sign(to *destination, m *engine.Message) (engine.Request, time.Time) {
	if isLarge(m) {
		_ = a.signing.Acquire(context.Background(), to.tenant, 1) // turns are short, and it has no other way to fail
		defer a.signing.Release(to.tenant, 1)
	}
	now := time.Now()
	return to.target.Request(m, now), now
}

// logOutcome logs what an operator may have to act on. Single failures are in the API, and at debug level.
func (n *Node) logOutcome(e *engine.Endpoint, outcome *engine.Outcome) {
	level, text := slog.LevelDebug, "attempt"
	switch {
	case outcome.Disable != "":
		level, text = slog.LevelWarn, "endpoint disabled: "+string(outcome.Disable)
	case outcome.Breaker == engine.BreakerOpens:
		level, text = slog.LevelWarn, "breaker opened"
	case outcome.Breaker == engine.BreakerCloses:
		level, text = slog.LevelInfo, "breaker closed"
	case outcome.Result == engine.Failed && !outcome.Quiet:
		level, text = slog.LevelInfo, "delivery failed"
	}
	if ctx := context.Background(); n.log.Enabled(ctx, level) {
		n.log.Log(ctx, level, text, "tenant", e.Tenant, "endpoint", e.ID, "message", outcome.Delivery.MessageID,
			"attempt", outcome.Number(), "status_code", outcome.Answer.StatusCode, "error", outcome.Answer.Error)
	}
}
