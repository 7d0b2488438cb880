package outbox

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/metric"
)

const measureTimeout = 2 * time.Second

// Observe reports the outbox's Status as gauges, measured at each collection.
func (o *Outbox) Observe(provider metric.MeterProvider) (metric.Registration, error) {
	meter := provider.Meter("github.com/hookline/hookline/adapters/outbox")
	up, upErr := meter.Int64ObservableGauge("hookline.outbox.up",
		metric.WithDescription("1 if the outbox can be read. Otherwise 0, and its other gauges are absent."))
	lag, lagErr := meter.Float64ObservableGauge("hookline.outbox.lag", metric.WithUnit("s"),
		metric.WithDescription("Age of the oldest row that waits in the outbox."))
	waiting, waitingErr := meter.Int64ObservableGauge("hookline.outbox.waiting", metric.WithUnit("{row}"),
		metric.WithDescription("Rows that wait in the outbox."))
	parked, parkedErr := meter.Int64ObservableGauge("hookline.outbox.parked", metric.WithUnit("{row}"),
		metric.WithDescription("Outbox rows that are unfit to send, and wait to be retried or discarded."))
	if err := errors.Join(upErr, lagErr, waitingErr, parkedErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, measureTimeout)
		defer cancel()
		if status, err := o.Status(ctx); err != nil {
			observer.ObserveInt64(up, 0) // Drain logs why
		} else {
			observer.ObserveInt64(up, 1)
			observer.ObserveFloat64(lag, status.Lag.Seconds())
			observer.ObserveInt64(waiting, status.Waiting)
			observer.ObserveInt64(parked, status.Parked)
		}
		return nil
	}, up, lag, waiting, parked)
}
