package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	producersTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
	producersSpan  = "00f067aa0ba902b7"
)

func publishInTrace(tenant blackbox.Tenant, trace, flags string) string {
	return tenant.WithHeader("Traceparent", "00-"+trace+"-"+producersSpan+"-"+flags).
		Post("/messages", J{"type": "order.paid", "data": 1}).Expect(http.StatusAccepted).Str("id")
}

func spanNames(spans []*tracepb.Span) (names []string) {
	for _, span := range spans {
		names = append(names, span.GetName())
	}
	return names
}

func attributeOf(span *tracepb.Span, key string) string {
	for _, attribute := range span.GetAttributes() {
		if attribute.GetKey() == key {
			return attribute.GetValue().GetStringValue()
		}
	}
	return ""
}

func traceparentOf(span *tracepb.Span) string {
	return "00-" + hex.EncodeToString(span.GetTraceId()) + "-" + hex.EncodeToString(span.GetSpanId()) + "-01"
}

func receivedTrace(t *testing.T, request *blackbox.Request) string {
	t.Helper()
	traceparent := request.Header.Get("Traceparent")
	require.Regexp(t, `^00-[0-9a-f]{32}-[0-9a-f]{16}-0\d$`, traceparent)
	return traceparent[3:35]
}

func TestOneTraceReachesFromTheProducerToTheReceiverAcrossARestart(t *testing.T) {
	t.Parallel()
	spans := newSpanCollector(t)
	server := blackbox.Start(t, spans.env())
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries("1h"), J{"url": receiver.URL + "/path-marker?query-marker"})
	id := publishInTrace(tenant, producersTrace, "01")
	endpoint.WaitDeliveries("retry")
	server.Stop()
	server.Restart()
	replay(t, endpoint, J{"select": "all", "message_ids": []string{id}}) // makes the retry due
	endpoint.WaitDeliveries("succeeded")
	server.Stop()

	trace := spans.named(producersTrace, "")
	require.ElementsMatch(t, []string{"publish", "append", "route", "wait", "attempt", "wait", "attempt"}, spanNames(trace))
	publish := spans.named(producersTrace, "publish")[0]
	for _, span := range trace {
		if span != publish {
			assert.Equal(t, publish.GetSpanId(), span.GetParentSpanId(), span.GetName())
		}
		assert.LessOrEqual(t, span.GetStartTimeUnixNano(), span.GetEndTimeUnixNano(), span.GetName())
		assert.Equal(t, tenant.Name, attributeOf(span, "hookline.tenant"), span.GetName())
		assert.Equal(t, id, attributeOf(span, "messaging.message.id"), span.GetName())
	}
	for i, attempt := range spans.named(producersTrace, "attempt") {
		assert.Equal(t, traceparentOf(attempt), receiver.Requests()[i].Header.Get("Traceparent"))
		assert.Contains(t, attempt.String(), id)
		assert.Contains(t, attempt.String(), "server.address")
	}
	assert.NotContains(t, spans.text(), "-marker")
	assert.NotContains(t, spans.text(), receiver.Secret)
}

func TestAReplayHasItsOwnTraceLinkedToTheMessages(t *testing.T) {
	t.Parallel()
	spans := newSpanCollector(t)
	server := blackbox.Start(t, spans.env())
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, ok)
	endpoint := tenant.Endpoint(receiver)
	publishInTrace(tenant, producersTrace, "01")
	endpoint.WaitDeliveries("succeeded")
	replay(t, endpoint, J{"select": "all"})
	endpoint.WaitDeliveries("succeeded", "succeeded")
	server.Stop()

	replayed := spans.named(receivedTrace(t, receiver.Requests()[1]), "")
	require.Equal(t, []string{"attempt"}, spanNames(replayed))
	require.Len(t, replayed[0].GetLinks(), 1)
	assert.Equal(t, producersTrace, hex.EncodeToString(replayed[0].GetLinks()[0].GetTraceId()))
}

func TestALargeBatchsMessagesHaveTheirOwnTracesAndAreSampledAsTheRequestIs(t *testing.T) {
	t.Parallel()
	const smallBatchsTrace, unsampledTrace = "10000000000000000000000000000001", "10000000000000000000000000000002"
	spans := newSpanCollector(t)
	server := blackbox.Start(t, spans.env(), Env{"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0.5"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, ok)
	tenant.Endpoint(receiver)
	publish := func(count int, trace, flags string) map[string]string {
		ids := publishMany(blackbox.Tenant{Client: tenant.WithHeader("Traceparent", "00-"+trace+"-"+producersSpan+"-"+flags)}, count)
		receiver.WaitAccepted(ids...)
		traces := map[string]string{}
		for _, id := range ids {
			traces[id] = tenant.Get("/messages/" + id).Str("trace_id")
		}
		return traces
	}
	large, small, unsampled := publish(20, producersTrace, "01"), publish(10, smallBatchsTrace, "01"), publish(20, unsampledTrace, "00")
	server.Stop()

	request := spans.named(producersTrace, "")
	require.Equal(t, []string{"publish"}, spanNames(request))
	for id, trace := range large {
		own := spans.named(trace, "")
		require.ElementsMatch(t, []string{"append", "route", "wait", "attempt"}, spanNames(own))
		for _, span := range own {
			assert.Equal(t, []string{tenant.Name, id}, []string{attributeOf(span, "hookline.tenant"), attributeOf(span, "messaging.message.id")})
		}
		root := spans.named(trace, "append")[0]
		assert.Empty(t, root.GetParentSpanId())
		require.Len(t, root.GetLinks(), 1)
		assert.Equal(t, request[0].GetSpanId(), root.GetLinks()[0].GetSpanId())
	}
	for _, trace := range small {
		assert.Equal(t, smallBatchsTrace, trace)
	}
	for id, trace := range unsampled {
		assert.Empty(t, trace)
		assert.NotContains(t, spans.text(), id)
	}
}

func TestSamplingKeepsOrDropsATraceWhole(t *testing.T) {
	const lowID, highID = "10000000000000000000000000000001", "1000000000000000ffffffffffffffff"
	for _, c := range []struct {
		sampler, ratio, trace, flags string
		kept                         bool
	}{
		{"", "", lowID, "00", false},
		{"always_on", "", lowID, "00", true},
		{"always_off", "", lowID, "01", false},
		{"traceidratio", "0.5", lowID, "01", true},
		{"traceidratio", "0.5", highID, "01", false},
	} {
		t.Run(c.sampler+" "+c.trace+" "+c.flags, func(t *testing.T) {
			t.Parallel()
			spans := newSpanCollector(t)
			server := blackbox.Start(t, spans.env(), Env{"OTEL_TRACES_SAMPLER": c.sampler, "OTEL_TRACES_SAMPLER_ARG": c.ratio})
			tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, ok)
			tenant.Endpoint(receiver)
			id := publishInTrace(tenant, c.trace, c.flags)
			receiver.WaitAccepted(id)
			assert.Equal(t, c.kept, tenant.Get("/messages/"+id).Str("trace_id") == c.trace)
			waitMetrics(t, server, map[string]float64{"hookline_delivery_latency_seconds_count": 1})
			scraped := string(server.Admin(t).WithHeader("Accept", "application/openmetrics-text;version=1.0.0").Get("/metrics").Body)
			assert.Equal(t, c.kept, strings.Contains(scraped, `trace_id="`+c.trace), "an exemplar")
			server.Stop()

			assert.Equal(t, c.trace, receivedTrace(t, receiver.Requests()[0]))
			if c.kept {
				assert.ElementsMatch(t, []string{"publish", "append", "route", "wait", "attempt"}, spanNames(spans.named(c.trace, "")))
			} else {
				assert.Empty(t, spans.text())
			}
		})
	}
}

func TestWithTracingOffTheReceiverGetsTheProducersTraceparent(t *testing.T) {
	tenant, receiver := setUp(t, ok)
	tenant.Endpoint(receiver)
	receiver.WaitAccepted(publishInTrace(tenant, producersTrace, "01"))
	assert.Equal(t, "00-"+producersTrace+"-"+producersSpan+"-01", receiver.Requests()[0].Header.Get("Traceparent"))
}

func TestACollectorThatNeverAnswersStopsNothing(t *testing.T) {
	t.Parallel()
	called := make(chan struct{}, 1)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case called <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(collector.Close)
	// The export outlasts the test, and the spans overflow their queue many times.
	server := blackbox.Start(t, Env{
		"OTEL_EXPORTER_OTLP_ENDPOINT": collector.URL, "OTEL_BSP_MAX_QUEUE_SIZE": "16",
		"OTEL_EXPORTER_OTLP_TIMEOUT": "600000", "OTEL_BSP_EXPORT_TIMEOUT": "600000",
	})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, ok)
	tenant.Endpoint(receiver)
	receiver.WaitAccepted(publishMany(tenant, 20)...)
	blackbox.Wait(t, "the first export", func() bool { return len(called) > 0 })

	receiver.WaitAccepted(publishMany(tenant, 200)...)
	waitMetrics(t, server, map[string]float64{`hookline_attempts_total{outcome="succeeded"}`: 220})
	server.Stop()
}
