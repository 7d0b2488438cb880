package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/sink"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

func memoryRows(s scale) []*row {
	var (
		spread = footprint{
			group:   traffic.Group{Tenants: 1, PerTenant: s.of(2500), Settings: patient(1)},
			flood:   traffic.Flood{Data: traffic.RandomText(500_000), Requests: 2},
			counted: func(status sink.Status) int { return status.Received },
		}
		stuck = footprint{
			group:   traffic.Group{Tenants: s.of(5000), PerTenant: 1, Settings: patient(1)},
			flood:   traffic.Flood{Data: usual, Requests: s.of(5000), Producers: producers},
			counted: func(status sink.Status) int { return status.Waiting },
		}
		shown = []metric{peakMemory, sinkRequests, sinkConnections}
	)
	return []*row{{
		name: "hosts", systems: versions, long: true, sparesRelease: true, method: spread.run, shown: shown,
		sink:    &sink.Options{Protocol: hosts.HTTP2, Hosts: spread.group.Endpoints()},
		title:   fmt.Sprintf("Two messages of 500 KB to each of one tenant's %s HTTP/2 hosts", count(spread.group.Endpoints())),
		targets: []target{ceiling(peakMemory, 512)},
	}, {
		name: "stuck", systems: versions, long: true, sparesRelease: true, method: stuck.run, shown: shown,
		sink:  &sink.Options{Protocol: hosts.HTTP2, Takes: time.Hour},
		title: count(stuck.group.Tenants) + " tenants with one HTTP/2 endpoint each, all hanging at once",
	}}
}

// footprint publishes to a sink, and reads the server's peak memory once the sink has counted every delivery.
type footprint struct {
	group   traffic.Group
	flood   traffic.Flood
	counted func(sink.Status) int
}

func (w footprint) run(ctx context.Context, r *run) error {
	r.display.step("creating "+count(w.group.Endpoints())+" endpoints", nil)
	if _, err := r.client.CreateEndpoints(ctx, w.group, r.sink.EndpointURL); err != nil {
		return err
	}
	defer r.abandon()
	if _, err := r.usage(ctx, func() error {
		r.display.step("measuring", nil)
		if err := r.client.Flood(ctx, w.group, w.flood, noRefusals); err != nil {
			return err
		}
		return r.awaitSink(ctx, w.counted, w.flood.Messages()*w.group.PerTenant)
	}); err != nil {
		return err
	}
	return r.readSink(ctx)
}

func noRefusals(_ int, err error) error { return err }

func (r *run) awaitSink(ctx context.Context, counted func(sink.Status) int, want int) error {
	var status sink.Status
	if err := await(ctx, count(want)+" requests", timeLimit, func() (done bool, err error) {
		status, err = r.sink.Status(ctx)
		return counted(status) >= want, err
	}); err != nil {
		return fmt.Errorf("%w; the sink has received %d, of which %d are unanswered", err, status.Received, status.Waiting)
	}
	return nil
}

func (r *run) readSink(ctx context.Context) error {
	status, err := r.sink.Status(ctx)
	r.figures[sinkRequests], r.figures[sinkConnections] = float64(status.Received), float64(status.Connections)
	return err
}
