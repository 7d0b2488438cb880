package telemetry_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/adapters/telemetry"
)

const timeLimit = time.Minute

type environment map[string]string

// logBuffer is written by the exporters' goroutines.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func setEnvironment(t *testing.T, variables environment) {
	t.Helper()
	for _, inherited := range os.Environ() {
		if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for name, value := range variables {
		t.Setenv(name, value)
	}
}

func start(t *testing.T, variables environment) (*telemetry.Telemetry, *logBuffer) {
	t.Helper()
	setEnvironment(t, variables)
	log := &logBuffer{}
	logger := slog.New(slog.NewTextHandler(log, nil))
	defer telemetry.LogErrors(logger)()
	started, err := telemetry.Start(t.Context(), telemetry.Options{Version: "1.2.3", Log: logger})
	require.NoError(t, err)
	t.Cleanup(func() { started.Shutdown(t.Context()) })
	return started, log
}

// publish makes a span for each message, and counts them.
func publish(t *testing.T, with *telemetry.Telemetry, messages int) {
	t.Helper()
	counter, err := with.MeterProvider.Meter("test").Int64Counter("hookline.messages")
	require.NoError(t, err)
	counter.Add(t.Context(), int64(messages))
	tracer := with.TracerProvider.Tracer("test")
	for range messages {
		_, span := tracer.Start(t.Context(), "publish")
		span.End()
	}
}

func scrape(t *testing.T, from *telemetry.Telemetry) string {
	t.Helper()
	response := httptest.NewRecorder()
	from.MetricsHandler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, response.Code)
	return response.Body.String()
}

func TestWithoutAnEndpointMetricsAreScrapedAndSpansAreNotRecorded(t *testing.T) {
	started, log := start(t, nil)
	publish(t, started, 3)
	text := scrape(t, started)
	require.Contains(t, text, "\nhookline_messages_total 3\n")
	require.Contains(t, text, "\ngo_goroutines ")
	require.Contains(t, text, "\nprocess_open_fds ")

	producer := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}, TraceFlags: trace.FlagsSampled})
	_, span := started.TracerProvider.Tracer("test").Start(trace.ContextWithSpanContext(t.Context(), producer), "publish")
	defer span.End()
	require.False(t, span.IsRecording())
	require.Equal(t, producer, span.SpanContext())
	require.Empty(t, log.String())
}

func TestBothSignalsLeaveOverEitherProtocol(t *testing.T) {
	for protocol, paths := range map[string][]string{
		"": {"/v1/metrics", "/v1/traces"},
		"grpc": {
			"/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
			"/opentelemetry.proto.collector.trace.v1.TraceService/Export",
		},
	} {
		t.Run(protocol, func(t *testing.T) {
			collector := newCollector(t)
			started, log := start(t, environment{
				"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
				"OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
				"OTEL_EXPORTER_OTLP_HEADERS":  "x-token=abc",
				"OTEL_SERVICE_NAME":           "webhooks",
				"OTEL_RESOURCE_ATTRIBUTES":    "region=north",
			})
			require.NotEqual(t, started.MeterProvider, otel.GetMeterProvider())
			publish(t, started, 1)
			started.Shutdown(t.Context())

			got := collector.received()
			require.Equal(t, paths, got.paths)
			require.Equal(t, []string{"publish"}, got.spans)
			require.Equal(t, []string{"hookline.messages"}, got.metrics)
			require.Equal(t, "abc", got.token)
			require.Subset(t, got.resource, map[string]string{"service.name": "webhooks", "service.version": "1.2.3", "region": "north"})
			require.Empty(t, log.String())
		})
	}
}

func TestVariablesChooseWhatIsExported(t *testing.T) {
	for _, c := range []struct {
		name, value    string
		spans, metrics int
		warning        string
	}{
		{"OTEL_SDK_DISABLED", "TRUE", 0, 0, ""},
		{"OTEL_SDK_DISABLED", "false", 1, 1, ""},
		{"OTEL_TRACES_EXPORTER", "none", 0, 1, ""},
		{"OTEL_TRACES_EXPORTER", "zipkin", 0, 1, "unsupported exporter"},
		{"OTEL_METRICS_EXPORTER", "none", 1, 0, ""},
		{"OTEL_METRICS_EXPORTER", "prometheus, OTLP", 1, 1, ""},
		{"OTEL_TRACES_SAMPLER", "always_off", 0, 1, ""},
		{"OTEL_TRACES_SAMPLER", "sometimes", 1, 1, "unsupported sampler"},
		{"OTEL_EXPORTER_OTLP_PROTOCOL", "thrift", 1, 1, "unknown OTLP protocol"},
		{"OTEL_EXPORTER_OTLP_METRICS_PROTOCOL", "grpc", 1, 1, ""},
	} {
		t.Run(c.name+"="+c.value, func(t *testing.T) {
			collector := newCollector(t)
			started, log := start(t, environment{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, c.name: c.value})
			publish(t, started, 1)
			require.Contains(t, scrape(t, started), "\ngo_goroutines ")
			require.Contains(t, scrape(t, started), "\nhookline_messages_total 1\n")
			started.Shutdown(t.Context())
			require.Len(t, collector.received().spans, c.spans)
			require.Len(t, collector.received().metrics, c.metrics)
			require.Contains(t, log.String(), c.warning)
			require.Equal(t, c.warning == "", log.String() == "", log.String())
		})
	}
}

func TestOneSignalsEndpointExportsOnlyThatSignal(t *testing.T) {
	collector := newCollector(t)
	started, _ := start(t, environment{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.url + "/my/traces"})
	publish(t, started, 1)
	started.Shutdown(t.Context())
	require.Equal(t, []string{"/my/traces"}, collector.received().paths)
	require.Equal(t, "hookline", collector.received().resource["service.name"])
}

func TestAGRPCEndpointMayBeAHostAndPort(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		collector := newCollector(t)
		started, _ := start(t, environment{
			"OTEL_EXPORTER_OTLP_ENDPOINT": strings.Replace(collector.url, "http://127.0.0.1", host, 1),
			"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_INSECURE": "true",
		})
		publish(t, started, 1)
		started.Shutdown(t.Context())
		require.Equal(t, []string{"publish"}, collector.received().spans, host)
		require.Equal(t, []string{"hookline.messages"}, collector.received().metrics, host)
	}
}

func TestEndpointWithoutASchemeIsRefused(t *testing.T) {
	for _, endpoint := range []string{"localhost:4318", "127.0.0.1:4318", "user:marker@localhost"} {
		setEnvironment(t, environment{"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint})
		_, err := telemetry.Start(t.Context(), telemetry.Options{Log: slog.New(slog.DiscardHandler)})
		require.ErrorContains(t, err, "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL")
		require.NotContains(t, err.Error(), "marker")
	}
}

func TestBurstOfSpansOutlastsAPausedCollector(t *testing.T) {
	const burst = 30_000
	collector := newCollector(t)
	started, _ := start(t, environment{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "50"})
	collector.gate.Lock()
	publish(t, started, burst)
	collector.gate.Unlock()
	require.Eventually(t, func() bool { return len(collector.received().spans) == burst }, timeLimit, 10*time.Millisecond)
}

func TestBatchSizeFollowsTheEnvironment(t *testing.T) {
	collector := newCollector(t)
	started, _ := start(t, environment{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "10"})
	publish(t, started, 25)
	require.Eventually(t, func() bool { return len(collector.received().spans) >= 20 }, timeLimit, 10*time.Millisecond)
	require.Equal(t, 10, collector.received().largestBatch)
}

func TestHangingCollectorHoldsUpNeitherSpansNorShutdown(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			collector := newCollector(t)
			collector.gate.Lock()
			defer collector.gate.Unlock()
			// With exports that never time out, only the package's own bounds let this test end.
			started, log := start(t, environment{
				"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
				"OTEL_EXPORTER_OTLP_TIMEOUT": "3600000", "OTEL_BSP_EXPORT_TIMEOUT": "3600000", "OTEL_METRIC_EXPORT_TIMEOUT": "3600000",
				"OTEL_BSP_MAX_QUEUE_SIZE": "10",
			})
			publish(t, started, 1000)
			started.Shutdown(t.Context())
			require.Contains(t, log.String(), "did not reach the collector")
		})
	}
}

func TestFailingExportsAreLoggedOnce(t *testing.T) {
	var exports atomic.Int64
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		exports.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(refusing.Close)
	started, log := start(t, environment{"OTEL_EXPORTER_OTLP_ENDPOINT": refusing.URL, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1"})
	publish(t, started, 20)
	require.Eventually(t, func() bool { return exports.Load() >= 20 }, timeLimit, 10*time.Millisecond)
	require.Equal(t, 1, strings.Count(log.String(), "401 Unauthorized"), log.String())
}
