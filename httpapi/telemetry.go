package httpapi

import (
	"context"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/w3c"
)

const (
	instrumentationName = "github.com/hookline/hookline/httpapi"
	outageLogInterval   = 10 * time.Second
)

type instruments struct {
	problems  metric.Int64Counter
	logOutage rate.Sometimes
}

func newInstruments(meters metric.MeterProvider) (*instruments, error) {
	if meters == nil {
		meters = metricnoop.NewMeterProvider()
	}
	problems, err := meters.Meter(instrumentationName).Int64Counter("hookline.api.problems", metric.WithUnit("{request}"),
		metric.WithDescription("Requests that were refused or failed, by the problem's code."))
	return &instruments{problems: problems, logOutage: rate.Sometimes{Interval: outageLogInterval}}, err
}

func (i *instruments) countProblem(ctx context.Context, code api.Code) {
	i.problems.Add(ctx, 1, metric.WithAttributes(attribute.String("code", string(code))))
}

// traceID returns the id of the trace that a traceparent belongs to, or "" if that was not sampled, and so is nowhere to be found.
func traceID(traceparent string) string {
	ctx := w3c.ContinueTrace(traceparent)
	if span := trace.SpanContextFromContext(ctx); span.IsValid() && span.IsSampled() {
		return span.TraceID().String()
	}
	return ""
}

// producersContext returns the request's context, within the trace that its headers name.
func producersContext(r *http.Request) context.Context {
	if len(r.Header["Traceparent"]) == 0 {
		return r.Context()
	}
	return propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
}
