package failures

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Measure has the board reported as a gauge, which needs no database.
func (b *Board) Measure(meter metric.Meter) (metric.Registration, error) {
	gauge, err := meter.Float64ObservableGauge("hookline.background.failing", metric.WithUnit("s"),
		metric.WithDescription("How long each kind of background work has kept failing on this node."))
	if err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		seconds := map[Work]float64{}
		for _, failure := range b.Failing() {
			seconds[failure.Work] = failure.For.Seconds()
		}
		for _, work := range allWork {
			o.ObserveFloat64(gauge, seconds[work], metric.WithAttributes(attribute.String("work", work.Name)))
		}
		return nil
	}, gauge)
}
