package service

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/w3c"
)

const instrumentationName = "github.com/hookline/hookline/internal/service"

type instruments struct {
	// tracer is nil when tracing is off.
	tracer          trace.Tracer
	publishDuration metric.Float64Histogram
}

func newInstruments(tracers trace.TracerProvider, meters metric.MeterProvider) (i *instruments, err error) {
	i = &instruments{}
	if _, off := tracers.(tracenoop.TracerProvider); !off && tracers != nil {
		i.tracer = tracers.Tracer(instrumentationName)
	}
	if meters == nil {
		meters = metricnoop.NewMeterProvider()
	}
	i.publishDuration, err = meters.Meter(instrumentationName).Float64Histogram("hookline.api.publish.duration", metric.WithUnit("s"),
		metric.WithDescription("From a valid publish request to its commit."),
		metric.WithExplicitBucketBoundaries(engine.Buckets(15*time.Second)...))
	return i, err
}

// startPublish gives the messages the trace context that their deliveries
// continue: the new span's or, with tracing off, the producer's. The span may be nil.
func (i *instruments) startPublish(ctx context.Context, messages []*engine.Message) (_ context.Context, span trace.Span) {
	if i.tracer != nil {
		ctx, span = i.tracer.Start(ctx, "publish", trace.WithSpanKind(trace.SpanKindProducer))
	} else if !trace.SpanContextFromContext(ctx).IsValid() {
		return ctx, nil
	}
	traceparent := w3c.TraceparentOf(ctx)
	for _, m := range messages {
		m.Traceparent = traceparent
	}
	return ctx, span
}

func endPublish(span trace.Span, messages []*engine.Message, receipts []journal.Receipt, err error) {
	if span == nil || !span.IsRecording() {
		return
	}
	defer span.End()
	attributes := append(make([]attribute.KeyValue, 0, 7), // set at once, since each call locks and grows
		attribute.String("messaging.system", "hookline"),
		attribute.String("messaging.operation.name", "publish"),
		attribute.String("messaging.operation.type", "send"),
		attribute.String("hookline.tenant", string(messages[0].Tenant)))
	if len(messages) > 1 {
		attributes = append(attributes, attribute.Int("messaging.batch.message_count", len(messages)))
	} else {
		attributes = append(attributes, attribute.String("hookline.message.type", string(messages[0].Type)))
	}
	switch {
	case err != nil: // its text may name the database; the span append has the reason
		attributes = append(attributes, attribute.String("error.type", "not_confirmed"))
		span.SetStatus(codes.Error, "the store did not confirm the messages")
	case len(messages) == 1:
		attributes = append(attributes, attribute.String("messaging.message.id", receipts[0].ID.String()))
		if receipts[0].Duplicate {
			attributes = append(attributes, attribute.Bool("hookline.message.duplicate", true))
		}
	}
	span.SetAttributes(attributes...)
}
