package eventstore_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// instrument returns the store's spans, and what collects its metrics, each summed over its labels.
func (g *generatedLog) instrument() (*tracetest.SpanRecorder, func() map[string]float64) {
	spans, reader := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	require.NoError(g.tb, g.Instrument(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)), sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))))
	return spans, func() map[string]float64 {
		var collected metricdata.ResourceMetrics
		require.NoError(g.tb, reader.Collect(g.tb.Context(), &collected))
		values := map[string]float64{}
		for _, m := range collected.ScopeMetrics[0].Metrics {
			switch data := m.Data.(type) {
			case metricdata.Sum[int64]:
				for _, point := range data.DataPoints {
					values[m.Name] += float64(point.Value)
				}
			case metricdata.Gauge[float64]:
				for _, point := range data.DataPoints {
					values[m.Name] += point.Value
				}
			}
		}
		return values
	}
}

func TestMessagesWithoutATraceGetOneEachAndAreCountedOnce(t *testing.T) {
	t.Parallel()
	const traced = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	g := generateLog(t, 1, 1, 1, 0)
	spans, collect := g.instrument()
	traceparents := []string{"", "", "junk", traced, traced}
	ids := make([]engine.MessageID, len(traceparents))
	for i := range ids {
		ids[i] = pg.NewID[engine.MessageID]()
	}
	publish := func() { // as the outbox does, which names its messages and may come again
		var messages []*engine.Message
		for i, id := range ids {
			messages = append(messages, &engine.Message{ID: id, Tenant: "acme", Type: "a", Timestamp: time.Now(), Data: []byte("1"), Traceparent: traceparents[i]})
		}
		_, err := g.Journal.Publish(t.Context(), messages...)
		require.NoError(t, err)
	}

	publish()
	appends := slices.DeleteFunc(spans.Ended(), func(span sdktrace.ReadOnlySpan) bool { return span.Name() == "route" })
	require.Len(t, appends, 4)
	require.Len(t, spans.Ended(), len(appends)+len(ids))
	for _, span := range appends[:3] {
		assert.Equal(t, 1, g.count(`hookline.events WHERE traceparent LIKE '00-`+span.SpanContext().TraceID().String()+`-%'`))
	}
	assert.Equal(t, "00f067aa0ba902b7", appends[3].Parent().SpanID().String())
	assert.Equal(t, 2, g.count(`hookline.events WHERE traceparent = '`+traced+`'`))

	publish()
	values := collect()
	assert.InDelta(t, 5, values["hookline.messages.accepted"], 0)
	assert.InDelta(t, 5, values["hookline.messages.duplicate"], 0)
}

func TestAStoredTraceContextSaysWhatTheSamplerDecided(t *testing.T) {
	t.Parallel()
	const producers = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-"
	g := generateLog(t, 1, 1, 1, 0)
	require.NoError(t, g.Instrument(sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample())), sdkmetric.NewMeterProvider()))
	_, err := g.Journal.Publish(t.Context(), &engine.Message{Tenant: "acme", Type: "a", Timestamp: time.Now(), Data: []byte("1"), Traceparent: producers + "01"})
	require.NoError(t, err)
	assert.Equal(t, 1, g.count(`hookline.events WHERE traceparent = '`+producers+`00'`))
}

func (g *generatedLog) fillBacklog(count, endpoints int) {
	g.exec(`INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at)
		SELECT lpad(to_hex(n % $2::int + 1), 32, '0')::uuid, n, n, gen_random_uuid(), 0, now() - interval '1 hour' + n * interval '1 ms'
		FROM generate_series(1, $1::int) n`, count, endpoints)
	g.exec(`ANALYZE hookline.backlog`)
}

func TestGaugesShowALargeBacklogAndAStoppedRouter(t *testing.T) {
	t.Parallel()
	g := generateLog(t, 1, 5, 1, time.Minute)
	g.fillBacklog(60_000, 5)
	g.exec(`SELECT hookline.defer(tenant, min(position)) FROM hookline.events WHERE kind = 'message.published' GROUP BY tenant`)
	_, collect := g.instrument()
	var values map[string]float64
	require.Eventually(t, func() bool { values = collect(); return values["hookline.database.up"] == 1 }, time.Minute, 10*time.Millisecond)
	assert.GreaterOrEqual(t, values["hookline.backlog"], 60_000.0)
	assert.InDelta(t, time.Hour.Seconds(), values["hookline.backlog.age"], 600)
	assert.InDelta(t, time.Since(generatedStart).Seconds(), values["hookline.router.lag"], 600)
	assert.InDelta(t, engine.Partitions+1, values["hookline.leases.free"], 0)
}

// BenchmarkGauges collects without the cache, with a million deliveries pending at 1,000 endpoints.
func BenchmarkGauges(b *testing.B) {
	g := generateLog(b, 1, 1000, 1, 0)
	g.fillBacklog(1_000_000, 1000)
	for b.Loop() {
		_, collect := g.instrument()
		require.InEpsilon(b, 1e6, collect()["hookline.backlog"], 0.05)
	}
}
