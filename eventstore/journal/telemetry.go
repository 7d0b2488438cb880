package journal

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/w3c"
)

// refusal says why a publish was not confirmed.
type refusal string

const (
	refusedOverloaded  refusal = "overloaded"
	refusedUnavailable refusal = "unavailable"
	refusedConflict    refusal = "idempotency_conflict"
	refusedDeleted     refusal = "tenant_deleted"
	refusedNoTenant    refusal = "tenant_not_found"
	refusedRate        refusal = "publish_rate"
	refusedInternal    refusal = "internal"
)

func refusalOf(err error) refusal {
	switch _, limited := errors.AsType[*engine.LimitError](err); {
	case limited:
		return refusedRate
	case errors.Is(err, engine.ErrNoTenant):
		return refusedNoTenant
	case errors.Is(err, engine.ErrOverloaded):
		return refusedOverloaded
	case errors.Is(err, engine.ErrUnavailable):
		return refusedUnavailable
	case errors.Is(err, engine.ErrIdempotencyConflict):
		return refusedConflict
	case errors.Is(err, engine.ErrTenantDeleted):
		return refusedDeleted
	default:
		return refusedInternal
	}
}

func (r refusal) label() metric.AddOption {
	return metric.WithAttributes(attribute.String("reason", string(r)))
}

// instruments measure Publish, which every way in goes through. A nil one measures nothing.
type instruments struct {
	// tracer is nil when tracing is off.
	tracer                                             trace.Tracer
	accepted, duplicates, refused, unmatched, replaced metric.Int64Counter
}

// Measure has what is published traced and counted. The tracer is nil when tracing is off.
func (s *Store) Measure(tracer trace.Tracer, meter metric.Meter) error {
	i := &instruments{tracer: tracer}
	var errs [5]error
	i.accepted, errs[0] = meter.Int64Counter("hookline.messages.accepted", metric.WithUnit("{message}"),
		metric.WithDescription("New messages stored, from the API, the outbox and sources."))
	i.duplicates, errs[1] = meter.Int64Counter("hookline.messages.duplicate", metric.WithUnit("{message}"),
		metric.WithDescription("Messages that were stored before."))
	i.refused, errs[2] = meter.Int64Counter("hookline.messages.refused", metric.WithUnit("{message}"),
		metric.WithDescription("Valid messages whose storing was not confirmed, by reason."))
	i.unmatched, errs[3] = meter.Int64Counter("hookline.messages.unmatched", metric.WithUnit("{message}"),
		metric.WithDescription("Messages to which no endpoint subscribed, Hookline's own left out."))
	i.replaced, errs[4] = meter.Int64Counter("hookline.log.replaced", metric.WithUnit("{failover}"),
		metric.WithDescription("Times that this node found commits missing from the log, as after a failover to a replica that was behind."))
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	// A series that starts at zero lets a rate see its first increase.
	ctx := context.Background()
	i.accepted.Add(ctx, 0)
	i.duplicates.Add(ctx, 0)
	i.unmatched.Add(ctx, 0)
	i.replaced.Add(ctx, 0)
	for _, reason := range []refusal{refusedOverloaded, refusedUnavailable, refusedConflict, refusedDeleted, refusedInternal} {
		i.refused.Add(ctx, 0, reason.label())
	}
	s.instruments = i
	return nil
}

func (i *instruments) logReplaced() {
	if i != nil {
		i.replaced.Add(context.Background(), 1)
	}
}

// maxSharingATrace is how many messages of a batch may share a trace. Each adds a span, and two for each attempt.
const maxSharingATrace = 10

// appendSpan covers the messages of a publish from first up to end.
type appendSpan struct {
	trace.Span
	first, end int
}

// startAppend starts a span for each run of messages that share a trace context. A message without one gets its
// span's, and so a trace of its own. So does each message of a long run, with a link to the context that it came with.
func (i *instruments) startAppend(messages []*engine.Message) (spans []appendSpan) {
	if i == nil || i.tracer == nil {
		return nil
	}
	for first, end := 0, 0; first < len(messages); first = end {
		m := messages[first]
		for end < len(messages) && messages[end].Traceparent == m.Traceparent && messages[end].Tenant == m.Tenant {
			end++
		}
		ctx := w3c.ContinueTrace(m.Traceparent)
		parent := trace.SpanContextFromContext(ctx)
		if parent.IsValid() && end-first <= maxSharingATrace {
			_, span := i.tracer.Start(ctx, "append")
			if sampled := span.SpanContext().IsSampled(); sampled != parent.IsSampled() { // the sampler has overruled the producer
				setTraceparent(parent.WithTraceFlags(parent.TraceFlags().WithSampled(sampled)), messages[first:end]...)
			}
			spans = append(spans, appendSpan{span, first, end})
			continue
		}
		var options []trace.SpanStartOption
		if parent.IsValid() {
			options = append(options, trace.WithLinks(trace.Link{SpanContext: parent}))
		}
		for n := first; n < end; n++ {
			_, span := i.tracer.Start(context.Background(), "append", options...)
			setTraceparent(span.SpanContext(), messages[n])
			spans = append(spans, appendSpan{span, n, n + 1})
		}
	}
	return spans
}

func setTraceparent(span trace.SpanContext, messages ...*engine.Message) {
	traceparent := w3c.TraceparentOf(trace.ContextWithSpanContext(context.Background(), span))
	for _, m := range messages {
		m.Traceparent = traceparent
	}
}

func (s appendSpan) finish(messages []*engine.Message, receipts []Receipt, err error) {
	if !s.IsRecording() {
		return
	}
	attributes := append(make([]attribute.KeyValue, 0, 3), attribute.String("hookline.tenant", string(messages[s.first].Tenant)))
	if count := s.end - s.first; count > 1 {
		attributes = append(attributes, attribute.Int("messaging.batch.message_count", count))
	} else if err == nil {
		attributes = append(attributes, attribute.String("messaging.message.id", receipts[s.first].ID.String()))
	}
	if err != nil { // its text may name the database
		attributes = append(attributes, attribute.String("error.type", string(refusalOf(err))))
		s.SetStatus(codes.Error, "")
	}
	s.SetAttributes(attributes...)
	s.End()
}

func (i *instruments) endAppend(spans []appendSpan, messages []*engine.Message, receipts []Receipt, stored int, err error) {
	if i == nil {
		return
	}
	for _, span := range spans {
		span.finish(messages, receipts, err)
	}
	published := len(messages)
	ctx := context.Background()
	if err != nil {
		i.refused.Add(ctx, int64(published), refusalOf(err).label())
		return
	}
	i.accepted.Add(ctx, int64(stored))
	if stored < published {
		i.duplicates.Add(ctx, int64(published-stored))
	}
}

// routed records the time until the commit of a message's deliveries: since its matching began or, if it was deferred, since its append.
func (i *instruments) routed(tenant engine.Tenant, m *engine.LoggedMessage, deliveries int, since time.Time) {
	if i == nil {
		return
	}
	if deliveries == 0 && tenant != engine.SystemTenant {
		i.unmatched.Add(context.Background(), 1)
	}
	if i.tracer == nil || m.Traceparent == "" {
		return
	}
	now := time.Now()
	if since.After(now) { // the database's clock is ahead of this one
		since = now
	}
	_, span := i.tracer.Start(w3c.ContinueTrace(m.Traceparent), "route", trace.WithTimestamp(since))
	if span.IsRecording() {
		span.SetAttributes(attribute.String("messaging.message.id", m.ID.String()), attribute.String("hookline.tenant", string(tenant)),
			attribute.Int("hookline.deliveries", deliveries))
	}
	span.End(trace.WithTimestamp(now))
}
