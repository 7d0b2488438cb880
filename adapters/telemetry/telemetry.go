package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

const (
	// flushLimit is all the time that a dead collector can add to a shutdown.
	flushLimit = 2 * time.Second
	// complaintInterval is the least time between two log lines about failed exports.
	complaintInterval = time.Minute
)

// Telemetry holds what the rest of the program measures itself with.
type Telemetry struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// MetricsHandler serves Prometheus text. It does no authentication.
	MetricsHandler http.Handler

	log       *slog.Logger
	shutdowns []func(context.Context) error
}

// Start reads the environment. It does not contact the collector.
func Start(ctx context.Context, version string, log *slog.Logger) (*Telemetry, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	t := &Telemetry{
		TracerProvider: tracenoop.NewTracerProvider(),
		MeterProvider:  metricnoop.NewMeterProvider(),
		// One metric that cannot be read must not hide the others.
		MetricsHandler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
		log:            log,
	}
	if sdkDisabled() {
		return t, nil
	}

	traceProtocol, traceErr := exportProtocol(traces, log)
	metricProtocol, metricErr := exportProtocol(metrics, log)
	if traceErr != nil {
		return nil, traceErr
	}
	if metricErr != nil {
		return nil, metricErr
	}

	// Mistakes in the settings are each told; only what comes later is rationed.
	otel.SetLogger(logr.FromSlogHandler(log.Handler()))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(t.warn))
	service := t.describeService(ctx, version)
	if err := errors.Join(t.startTraces(ctx, traceProtocol, service), t.startMetrics(ctx, metricProtocol, service, registry)); err != nil {
		t.Shutdown(ctx)
		return nil, fmt.Errorf("set up telemetry: %w: check the OTEL_* variables", err)
	}
	complaints := &rate.Sometimes{Interval: complaintInterval}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complaints.Do(func() { t.warn(err) }) }))
	return t, nil
}

// Shutdown sends what is still queued, for two seconds at most, even if ctx
// has ended. It only logs a failure: lost telemetry does not spoil a clean stop.
func (t *Telemetry) Shutdown(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushLimit)
	defer cancel()
	var flushing errgroup.Group
	for _, shutdown := range t.shutdowns {
		flushing.Go(func() error { return shutdown(ctx) })
	}
	t.shutdowns = nil
	if err := flushing.Wait(); err != nil {
		t.log.WarnContext(ctx, "the last telemetry did not reach the collector", "error", err)
	}
}

func (t *Telemetry) warn(err error) {
	t.log.Warn("telemetry failed; check the collector and the OTEL_* variables", "error", err)
}

func (t *Telemetry) describeService(ctx context.Context, version string) *resource.Resource {
	service, err := resource.New(ctx,
		resource.WithAttributes(
			attribute.String("service.name", "hookline"),
			attribute.String("service.version", version),
			// Without it, the counters of several nodes would be taken for one series.
			attribute.String("service.instance.id", uuid.NewString()),
		),
		resource.WithTelemetrySDK(),
		resource.WithHost(),
		resource.WithFromEnv(), // Last, so that it overrides.
	)
	if err != nil {
		t.warn(err) // What could be read is still returned.
	}
	return service
}
