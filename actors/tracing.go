package actors

import (
	"context"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/w3c"
)

const (
	instrumentationScope = "github.com/hookline/hookline/actors"
	// linkAfter is the age at which a retry gets a trace of its own, linked to
	// the message's. Backends assemble a trace for a limited time only.
	linkAfter = time.Hour
)

// tracing continues a message's trace from the traceparent that is stored with it.
type tracing struct {
	tracer trace.Tracer
	off    bool
}

func newTracing(provider trace.TracerProvider) *tracing {
	_, off := provider.(noop.TracerProvider)
	return &tracing{tracer: provider.Tracer(instrumentationScope), off: off}
}

// startAttempt records the wait that ends now, starts the attempt's span, and
// returns the traceparent for the receiver. With tracing off the span is nil.
func (t *tracing) startAttempt(to *destination, attempt *engine.Attempt, m *engine.Message) (trace.Span, string) {
	if t.off {
		return nil, m.Traceparent
	}
	d := &attempt.Delivery
	parent := w3c.ContinueTrace(m.Traceparent)
	options := []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(attempt.StartedAt)}
	switch {
	case d.QueuedAt.IsZero() || m.Traceparent == "": // a test ping, or a message that nobody traced
	case d.Place.Replayed() || attempt.StartedAt.Sub(d.QueuedAt) > linkAfter:
		options = append(options, trace.WithNewRoot(), trace.WithLinks(trace.LinkFromContext(parent)))
	default:
		t.waited(parent, to, attempt)
	}
	ctx, span := t.tracer.Start(parent, "attempt", options...)
	if span.IsRecording() {
		host, port := to.target.Server() // url.full is left out: a path may be a secret
		span.SetAttributes(
			attribute.String("http.request.method", "POST"),
			attribute.String("server.address", host),
			attribute.Int("server.port", port),
			attribute.String("messaging.message.id", m.ID.String()),
			attribute.String("hookline.tenant", string(to.tenant)),
			attribute.String("hookline.endpoint.id", to.id.String()),
			attribute.String("hookline.message.type", string(m.Type)),
		)
		if d.Attempts > 0 {
			span.SetAttributes(attribute.Int("http.request.resend_count", d.Attempts))
		}
	}
	return span, w3c.TraceparentOf(ctx)
}

// waited covers the time in the queue: from acceptance, or from when the retry fell due.
func (t *tracing) waited(parent context.Context, to *destination, attempt *engine.Attempt) {
	since := attempt.Delivery.QueuedAt
	if !attempt.Delivery.DueAt.IsZero() {
		since = attempt.Delivery.DueAt
	}
	_, span := t.tracer.Start(parent, "wait", trace.WithTimestamp(notAfter(since, attempt.StartedAt)))
	if span.IsRecording() {
		span.SetAttributes(
			attribute.String("messaging.message.id", attempt.Delivery.MessageID.String()),
			attribute.String("hookline.tenant", string(to.tenant)),
			attribute.String("hookline.endpoint.id", to.id.String()),
		)
	}
	span.End(trace.WithTimestamp(attempt.StartedAt))
}

// notAfter keeps a span from ending before it starts when the database's clock is ahead of this one.
func notAfter(start, end time.Time) time.Time {
	if start.After(end) {
		return end
	}
	return start
}

func endAttempt(span trace.Span, attempt *engine.Attempt) {
	if span == nil {
		return
	}
	switch answer := &attempt.Answer; {
	case answer.StatusCode == 0:
		span.SetAttributes(attribute.String("error.type", "no_response"))
		span.SetStatus(codes.Error, answer.Error)
	case answer.Succeeded():
		span.SetAttributes(attribute.Int("http.response.status_code", answer.StatusCode))
	default:
		span.SetAttributes(attribute.Int("http.response.status_code", answer.StatusCode),
			attribute.String("error.type", strconv.Itoa(answer.StatusCode)))
		span.SetStatus(codes.Error, "")
	}
	span.End()
}
