package consumer

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const measureTimeout = 2 * time.Second

func (c *consumer) labels() metric.MeasurementOption {
	return metric.WithAttributes(attribute.String("source", c.source.ID.String()))
}

// measure has each source reported by the node that consumes it.
func (s *Consumers) measure(meter metric.Meter) (metric.Registration, error) {
	var errs []error
	gauge := func(name, unit, description string) metric.Int64ObservableGauge {
		g, err := meter.Int64ObservableGauge("hookline.broker."+name, metric.WithUnit(unit), metric.WithDescription(description))
		errs = append(errs, err)
		return g
	}
	up := gauge("up", "", "1 while a source consumes its broker, and 0 while it cannot. Absent while it is paused.")
	lag := gauge("lag", "{record}", "Records in the broker that the source has not taken yet.")
	waiting := gauge("waiting", "{record}", "Records that were taken, and wait for their tenant's turn.")
	parked := gauge("parked", "{record}", "Records that are unfit to send, and wait to be retried or discarded.")
	var err error
	s.dropped, err = meter.Int64Counter("hookline.broker.dropped", metric.WithUnit("{record}"),
		metric.WithDescription("Records that the broker removed before they were read."))
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, measureTimeout)
		defer cancel()
		for _, c := range s.all() {
			labels := c.labels()
			switch heard, behind, trouble := c.state(); {
			case trouble != nil:
				observer.ObserveInt64(up, 0, labels)
			case heard:
				observer.ObserveInt64(up, 1, labels)
				observer.ObserveInt64(lag, behind, labels)
			}
			if held, err := s.Store.Catalog.Held(ctx, c.source.ID); err == nil { // the database has its own alert
				observer.ObserveInt64(waiting, held.Waiting, labels)
				observer.ObserveInt64(parked, held.Parked, labels)
			}
		}
		return nil
	}, up, lag, waiting, parked)
}
