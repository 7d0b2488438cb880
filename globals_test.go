package hookline_test

import (
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"google.golang.org/grpc/grpclog"
)

// globals describes the state that belongs to the program.
func globals(t *testing.T) map[string]string {
	t.Helper()
	families, err := prometheus.DefaultGatherer.Gather()
	require.NoError(t, err)
	collector := []metrics.Sample{{Name: "/gc/gogc:percent"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(collector)
	return map[string]string{
		"slog":          fmt.Sprintf("%p", slog.Default()),
		"log":           fmt.Sprintf("%p %d %q", log.Writer(), log.Flags(), log.Prefix()),
		"OpenTelemetry": fmt.Sprintf("%p %p %p %p", otel.GetTracerProvider(), otel.GetMeterProvider(), otel.GetTextMapPropagator(), otel.GetErrorHandler()),
		"Prometheus":    fmt.Sprint(len(families)),
		"huma":          fmt.Sprintf("%p %p %t %t %d", huma.NewError, huma.NewErrorWithContext, huma.DefaultArrayNullable, huma.ValidateStrictCasing, len(huma.DefaultFormats)),
		"net/http":      fmt.Sprintf("%p %p", http.DefaultTransport, http.DefaultClient),
		"environment":   strings.Join(os.Environ(), "\n"),
		"collector":     fmt.Sprint(collector[0].Value.Uint64(), collector[1].Value.Uint64()),
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOutsideAClusterGRPCKeepsItsLogger(t *testing.T) {
	const verbosity = 7
	grpclog.SetLoggerV2(grpclog.NewLoggerV2WithVerbosity(io.Discard, io.Discard, io.Discard, verbosity))
	embed(t, newConfig(t))
	require.True(t, grpclog.V(verbosity))
}

// It runs alone, and in a cluster, where the libraries do most.
func TestAnEngineSetsNoGlobalState(t *testing.T) {
	config := newConfig(t)
	config.ClusterListen = "127.0.0.1:0"
	before, heap := globals(t), liveHeap()

	e := embed(t, config)
	e.deliverOne(t)
	require.Equal(t, before, globals(t))
	require.Less(t, liveHeap()-heap, int64(32<<20), "there is ballast")
	for _, path := range []string{"/", "/metrics", "/debug/pprof/"} {
		_, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, path, nil))
		require.Empty(t, pattern)
	}
	require.NoError(t, e.Close(t.Context()))
	require.Equal(t, before, globals(t))
	requireNothingLeft(t, config)
}
