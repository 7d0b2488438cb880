package httpapi

import (
	"context"
	"errors"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
)

const (
	instrumentationName = "github.com/hookline/hookline/httpapi"
	outageLogInterval   = 10 * time.Second
)

type instruments struct {
	// tracer is nil when tracing is off.
	tracer          trace.Tracer
	problems        metric.Int64Counter
	publishDuration metric.Float64Histogram
	logOutage       rate.Sometimes
}

func newInstruments(tracers trace.TracerProvider, meters metric.MeterProvider) (*instruments, error) {
	i := &instruments{logOutage: rate.Sometimes{Interval: outageLogInterval}}
	if _, off := tracers.(tracenoop.TracerProvider); !off && tracers != nil {
		i.tracer = tracers.Tracer(instrumentationName)
	}
	if meters == nil {
		meters = metricnoop.NewMeterProvider()
	}
	meter := meters.Meter(instrumentationName)
	var errs [2]error
	i.problems, errs[0] = meter.Int64Counter("hookline.api.problems", metric.WithUnit("{request}"),
		metric.WithDescription("Requests that were refused or failed, by the problem's code."))
	i.publishDuration, errs[1] = meter.Float64Histogram("hookline.api.publish.duration", metric.WithUnit("s"),
		metric.WithDescription("From a valid publish request to its commit."),
		metric.WithExplicitBucketBoundaries(.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10))
	return i, errors.Join(errs[:]...)
}

func (i *instruments) countProblem(ctx context.Context, code api.Code) {
	i.problems.Add(ctx, 1, metric.WithAttributes(attribute.String("code", string(code))))
}

// startPublish gives the messages the trace context that their deliveries
// continue: the new span's or, with tracing off, the producer's. The span may be nil.
func (i *instruments) startPublish(r *http.Request, messages []*engine.Message) (span trace.Span) {
	if i.tracer == nil && len(r.Header["Traceparent"]) == 0 {
		return nil
	}
	ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	if i.tracer != nil {
		ctx, span = i.tracer.Start(ctx, "publish", trace.WithSpanKind(trace.SpanKindProducer))
	}
	var carrier engine.TraceCarrier
	propagation.TraceContext{}.Inject(ctx, &carrier)
	for _, m := range messages {
		m.Traceparent = carrier.Traceparent
	}
	return span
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

// traceID returns the id of the trace that a traceparent belongs to, or "".
func traceID(traceparent string) string {
	ctx := propagation.TraceContext{}.Extract(context.Background(), &engine.TraceCarrier{Traceparent: traceparent})
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		return span.TraceID().String()
	}
	return ""
}
