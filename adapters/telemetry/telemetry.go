package telemetry

import (
	"context"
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
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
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

// Options configure Start.
type Options struct {
	Version string
	Log     *slog.Logger
	// A provider that is given is used as it is, and left running.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// Start makes the providers that are not given, from the environment. It does not contact the collector.
func Start(ctx context.Context, options Options) (*Telemetry, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	t := &Telemetry{TracerProvider: options.TracerProvider, MeterProvider: options.MeterProvider, log: options.Log}
	service := t.describeService(ctx, options.Version)
	var err error
	if t.TracerProvider == nil {
		err = t.startTraces(ctx, service)
	}
	if t.MeterProvider == nil && err == nil {
		err = t.startMetrics(ctx, service, registry)
	}
	if err != nil {
		t.Shutdown(ctx)
		return nil, err
	}
	_, untraced := t.TracerProvider.(noop.TracerProvider)
	t.MetricsHandler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, // one metric that cannot be read must not hide the others
		// Exemplars need this format. In it le="1" is le="1.0", a change that is spared those who would gain nothing.
		EnableOpenMetrics: !untraced,
	})
	return t, nil
}

// LogErrors sends the SDK's complaints to log. It sets the SDK's global logger and error handler,
// so only a program's main package calls it. Each complaint is told, as mistakes in the settings
// should be, until ration is called; then one a minute.
func LogErrors(log *slog.Logger) (ration func()) {
	otel.SetLogger(logr.FromSlogHandler(log.Handler()))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { warn(log, err) }))
	return func() {
		complaints := &rate.Sometimes{Interval: complaintInterval}
		otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complaints.Do(func() { warn(log, err) }) }))
	}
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

func warn(log *slog.Logger, err error) {
	log.Warn("telemetry failed; check the collector and the OTEL_* variables", "error", err)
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
		warn(t.log, err) // What could be read is still returned.
	}
	return service
}
