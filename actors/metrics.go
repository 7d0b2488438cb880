package actors

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/w3c"
)

// latencyBounds reach from a loopback request to the last of the retries.
var latencyBounds = engine.Buckets(7 * 24 * time.Hour)

// metrics are this node's own counts. No label names a tenant or an endpoint.
type metrics struct {
	attempts        metric.Int64Counter
	attemptDuration metric.Float64Histogram
	deliveryLatency metric.Float64Histogram
	latencyParts    latencyParts
	liveActors      metric.Int64UpDownCounter
	leases          metric.Int64UpDownCounter

	outcomes map[engine.DeliveryStatus][]metric.AddOption
}

func newMetrics(provider metric.MeterProvider) (*metrics, error) {
	meter := provider.Meter(instrumentationScope)
	labelled := func(outcome string) []metric.AddOption {
		return []metric.AddOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("outcome", outcome)))}
	}
	m := &metrics{outcomes: map[engine.DeliveryStatus][]metric.AddOption{
		engine.Succeeded: labelled("succeeded"), engine.Pending: labelled("retrying"), engine.Failed: labelled("failed"),
	}}
	var errs [6]error
	m.attempts, errs[0] = meter.Int64Counter("hookline.attempts", metric.WithUnit("{attempt}"),
		metric.WithDescription("Attempts, by what became of the delivery."))
	m.attemptDuration, errs[1] = meter.Float64Histogram("hookline.attempt.duration", metric.WithUnit("s"),
		metric.WithDescription("Time that an attempt took."), metric.WithExplicitBucketBoundaries(engine.Buckets(time.Minute)...))
	m.deliveryLatency, errs[2] = meter.Float64Histogram("hookline.delivery.latency", metric.WithUnit("s"),
		metric.WithDescription("Time from a message's acceptance to the receiver's 2xx, replays left out."),
		metric.WithExplicitBucketBoundaries(latencyBounds...))
	m.liveActors, errs[3] = meter.Int64UpDownCounter("hookline.actors", metric.WithUnit("{actor}"),
		metric.WithDescription("Endpoint actors that are running."))
	m.leases, errs[4] = meter.Int64UpDownCounter("hookline.leases.held", metric.WithUnit("{lease}"),
		metric.WithDescription("Leases that this node holds: of 16 partitions and the router."))
	m.latencyParts, errs[5] = newLatencyParts(meter)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	// A series that starts at zero lets a rate see its first increase.
	ctx := context.Background()
	for _, outcome := range m.outcomes {
		m.attempts.Add(ctx, 0, outcome...)
	}
	m.liveActors.Add(ctx, 0)
	m.leases.Add(ctx, 0)
	return m, nil
}

func (m *metrics) attempted(outcome *engine.Outcome) {
	ctx := context.Background()
	if outcome.Result != engine.Cancelled {
		m.attempts.Add(ctx, 1, m.outcomes[outcome.Result]...)
	}
	if outcome.Unsent != "" {
		return
	}
	ctx = w3c.ContinueTrace(outcome.Traceparent) // if it was sampled, its trace may become a bucket's exemplar
	m.attemptDuration.Record(ctx, outcome.Duration.Seconds())
	if outcome.Result == engine.Succeeded && !outcome.Delivery.Place.Replayed() {
		m.deliveryLatency.Record(ctx, max(0, outcome.StartedAt.Add(outcome.Duration).Sub(outcome.Delivery.QueuedAt).Seconds()))
		if outcome.Split {
			m.latencyParts.record(ctx, &outcome.Latency)
		}
	}
}
