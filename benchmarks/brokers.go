package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

func brokerRow(name, topic string, start rig.StartBroker, batch closedLoop) *row {
	w := throughBroker{start, batch.group, batch.requests * batch.perRequest}
	return &row{
		name: name, systems: []system{hookline}, method: w.run, shown: rate,
		title:   fmt.Sprintf("The first row as %s records of %s, each for another tenant than the last", count(w.records), topic),
		targets: []target{{metric: deliveredPerSecond, against: reference{"batches", "batch", hookline, deliveredPerSecond}, reach: 0.6}},
	}
}

// throughBroker is a closed loop whose producer writes to a topic, from which one source feeds all
// tenants. The clock starts with the first record, and the broker shares the machine.
type throughBroker struct {
	start   rig.StartBroker
	group   traffic.Group
	records int
}

func (w throughBroker) run(ctx context.Context, r *run) (err error) {
	broker, err := w.start(ctx, r.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Close()) }()
	if _, err := r.createEndpoints(ctx, w.group); err != nil {
		return err
	}
	if err := r.client.CreateBrokerSource(ctx, w.group, broker.URL(), rig.Topic, rig.TenantHeader); err != nil {
		return err
	}
	deliver := func(step string, s *traffic.Stream) error {
		r.display.step(step, s)
		if err := broker.Publish(ctx, s.Records()); err != nil {
			return err
		}
		return s.Wait(ctx, timeLimit)
	}
	if err := deliver("warming up", r.receiver.Expect(w.group, max(w.records/warmUpDivisor, w.group.Tenants), 1)); err != nil {
		return err
	}
	stream := r.receiver.Expect(w.group, w.records, 1)
	return r.metered(ctx, stream, func() error {
		start := traffic.Now()
		if err := deliver("measuring", stream); err != nil {
			return err
		}
		r.figures[deliveredPerSecond] = perSecond(stream.Deliveries(), slices.Max(stream.Arrivals())-start)
		return nil
	})
}
