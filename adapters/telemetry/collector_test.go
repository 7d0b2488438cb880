package telemetry_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	metricpb "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	tracepb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// received is what a collector has been sent.
type received struct {
	spans, metrics []string // names
	paths          []string
	resource       map[string]string
	largestBatch   int
	token          string
}

// collector receives OTLP over HTTP and gRPC on one loopback port.
type collector struct {
	url string

	// Locking gate keeps exports waiting.
	gate sync.RWMutex

	mu  sync.Mutex
	got received
}

func newCollector(t *testing.T) *collector {
	t.Helper()
	c := &collector{}
	spans, metrics := traceService{collector: c}, metricService{collector: c}
	overGRPC := grpc.NewServer()
	tracepb.RegisterTraceServiceServer(overGRPC, spans)
	metricpb.RegisterMetricsServiceServer(overGRPC, metrics)

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.record(func(got *received) { got.paths, got.token = append(got.paths, r.URL.Path), r.Header.Get("X-Token") })
		c.gate.RLock()
		defer c.gate.RUnlock()
		if r.Header.Get("Content-Type") == "application/grpc" {
			overGRPC.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "traces") {
			var request tracepb.ExportTraceServiceRequest
			assert.NoError(t, proto.Unmarshal(body, &request))
			_, _ = spans.Export(r.Context(), &request)
		} else {
			var request metricpb.ExportMetricsServiceRequest
			assert.NoError(t, proto.Unmarshal(body, &request))
			_, _ = metrics.Export(r.Context(), &request)
		}
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *collector) record(change func(*received)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.got)
}

func (c *collector) received() received {
	c.mu.Lock()
	defer c.mu.Unlock()
	got := c.got
	got.paths = slices.Sorted(slices.Values(got.paths))
	return got
}

type traceService struct {
	tracepb.UnimplementedTraceServiceServer
	collector *collector
}

func (s traceService) Export(_ context.Context, request *tracepb.ExportTraceServiceRequest) (*tracepb.ExportTraceServiceResponse, error) {
	s.collector.record(func(got *received) {
		for _, service := range request.GetResourceSpans() {
			got.resource = map[string]string{}
			for _, attribute := range service.GetResource().GetAttributes() {
				got.resource[attribute.GetKey()] = attribute.GetValue().GetStringValue()
			}
			for _, scope := range service.GetScopeSpans() {
				got.largestBatch = max(got.largestBatch, len(scope.GetSpans()))
				for _, span := range scope.GetSpans() {
					got.spans = append(got.spans, span.GetName())
				}
			}
		}
	})
	return &tracepb.ExportTraceServiceResponse{}, nil
}

type metricService struct {
	metricpb.UnimplementedMetricsServiceServer
	collector *collector
}

func (s metricService) Export(_ context.Context, request *metricpb.ExportMetricsServiceRequest) (*metricpb.ExportMetricsServiceResponse, error) {
	s.collector.record(func(got *received) {
		for _, service := range request.GetResourceMetrics() {
			for _, scope := range service.GetScopeMetrics() {
				for _, metric := range scope.GetMetrics() {
					got.metrics = append(got.metrics, metric.GetName())
				}
			}
		}
	})
	return &metricpb.ExportMetricsServiceResponse{}, nil
}
