package actors

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hookline/hookline/engine"
)

// latencyParts is the histogram of whose time deliveries took.
type latencyParts struct {
	histogram                       metric.Float64Histogram
	hookline, queue, held, receiver []metric.RecordOption
}

func newLatencyParts(meter metric.Meter) (latencyParts, error) {
	labelled := func(part string) []metric.RecordOption {
		return []metric.RecordOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("part", part)))}
	}
	histogram, err := meter.Float64Histogram("hookline.delivery.latency.part", metric.WithUnit("s"),
		metric.WithDescription("The parts of hookline.delivery.latency, by whose time it was."),
		metric.WithExplicitBucketBoundaries(latencyBounds...))
	return latencyParts{histogram, labelled("hookline"), labelled("queue"), labelled("held"), labelled("receiver")}, err
}

func (p *latencyParts) record(ctx context.Context, l *engine.Latency) {
	record := func(part time.Duration, label []metric.RecordOption) {
		p.histogram.Record(ctx, part.Seconds(), label...)
	}
	record(l.Hookline, p.hookline)
	record(l.Queue, p.queue)
	record(l.Held, p.held)
	record(l.Receiver, p.receiver)
}
