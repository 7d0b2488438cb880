package e2e

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// spanCollector receives traces as OTLP over HTTP.
type spanCollector struct {
	url string

	mu    sync.Mutex
	spans []*tracepb.Span
}

func newSpanCollector(t *testing.T) *spanCollector {
	t.Helper()
	c := new(spanCollector)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var export collectorpb.ExportTraceServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &export))
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				c.spans = append(c.spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *spanCollector) env() Env {
	return Env{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": c.url + "/v1/traces", "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}
}

func (c *spanCollector) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var text strings.Builder
	for _, span := range c.spans {
		fmt.Fprintln(&text, span)
	}
	return text.String()
}

// named returns the spans of a trace whose name has the word in it.
func (c *spanCollector) named(trace, word string) []*tracepb.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []*tracepb.Span
	for _, span := range c.spans {
		if hex.EncodeToString(span.GetTraceId()) == trace && strings.Contains(span.GetName(), word) {
			found = append(found, span)
		}
	}
	return found
}

func TestPublishAndAttemptSpansJoinTheProducersTrace(t *testing.T) {
	const trace, producerSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	t.Parallel()
	spans := newSpanCollector(t)
	server := blackbox.Start(t, spans.env())
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), paused)
	id := tenant.WithHeader("Traceparent", "00-"+trace+"-"+producerSpan+"-01").
		Post("/messages", J{"type": "order.paid", "data": 1}).Expect(http.StatusAccepted).Str("id")
	require.Equal(t, trace, tenant.Get("/messages/"+id).Str("trace_id"))

	server.Stop() // The attempts can know the trace only from the database.
	server.Restart()
	endpoint.Update(active)
	endpoint.WaitDeliveries("succeeded")
	server.Stop()

	publishes, attempts := spans.named(trace, "publish"), spans.named(trace, "attempt")
	require.Len(t, publishes, 1, spans.text())
	require.Equal(t, producerSpan, hex.EncodeToString(publishes[0].GetParentSpanId()))
	require.Len(t, attempts, 2, spans.text())
	require.Equal(t, tracepb.Status_STATUS_CODE_ERROR, attempts[0].GetStatus().GetCode())
	require.NotEqual(t, tracepb.Status_STATUS_CODE_ERROR, attempts[1].GetStatus().GetCode())
}
