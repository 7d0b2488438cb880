package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
)

// A row is a workload and what Hookline should reach on it.
type row struct {
	name string
	// title says what is run, and how endpoints are spread over tenants.
	title   string
	systems []system
	// long rows take a minute or more, or do not vary, and follow --long-rounds.
	long bool
	// traced rows export every span to a sink.
	traced  bool
	method  func(context.Context, *run) error
	shown   []metric
	targets []target
}

// rows is the table. At scale 1 a timed phase lasts some seconds on two cores.
func rows(scale float64) []*row {
	scaled := func(n int) int { return int(math.Ceil(float64(n) * scale)) }
	count := func(n int) string { return humanize.Comma(int64(n)) }
	var (
		single     = closedLoop{group: busy, producers: producers, perRequest: 1, requests: scaled(40_000)}
		batch      = closedLoop{group: busy, producers: producers, perRequest: batchSize, requests: scaled(800)}
		fanOut     = closedLoop{group: wide, producers: fanOutProducers, perRequest: 1, requests: scaled(80)}
		steady     = openLoop{scaled(6 * messagesPerSecond)}
		disturbed  = amidHanging{openLoop{scaled(18 * messagesPerSecond)}, max(2, scaled(20))}
		crowded    = amidIdle{single, scaled(100_000 - busy.Endpoints())}
		backlog    = drain{scaled(1_000_000 / batchSize)}
		aged       = afterHistory{single, scaled(10 * 40_000 / batchSize)}
		quiet      = atRest{time.Duration(scaled(8000)) * time.Millisecond}
		only       = []system{hookline}
		firstRow   = reference{"the first row", "single", hookline, deliveredPerSecond}
		throughput = []metric{deliveredPerSecond}
		latency    = []metric{latencyP50, latencyP99}
	)
	return []*row{{
		name: "single", systems: allSystems, method: single.run, shown: throughput,
		title: fmt.Sprintf("100 tenants with one endpoint each, 1 KiB, %d producers, %s messages, one a request", producers, count(single.requests)),
		targets: []target{
			{metric: deliveredPerSecond, against: baseline(queue, deliveredPerSecond), reach: 3, push: 6},
			{metric: deliveredPerSecond, against: baseline(relay, deliveredPerSecond), reach: 0.4, push: 0.7},
		},
	}, {
		name: "batch", systems: allSystems, method: batch.run, shown: throughput,
		title:   fmt.Sprintf("The same in %s batches of %d, each for one tenant", count(batch.requests), batchSize),
		targets: []target{{metric: deliveredPerSecond, against: baseline(queue, deliveredPerSecond), reach: 2, push: 5}},
	}, {
		name: "fanout", systems: allSystems, method: fanOut.run, shown: throughput,
		title:   fmt.Sprintf("One tenant with 1,000 endpoints, %d producers, %s deliveries", fanOutProducers, count(fanOut.requests*wide.PerTenant)),
		targets: []target{{metric: deliveredPerSecond, against: baseline(queue, deliveredPerSecond), reach: 3, push: 6}},
	}, {
		name: "latency", systems: allSystems, method: steady.run, shown: latency,
		title: fmt.Sprintf("%d messages/s for %s to the first row's endpoints, publish to receipt", messagesPerSecond, steady.duration()),
		targets: []target{
			{metric: latencyP50, against: baseline(queue, latencyP50), atMost: true, reach: 1, push: 0.5},
			{metric: latencyP99, against: baseline(queue, latencyP99), atMost: true, reach: 1, push: 0.5},
		},
	}, {
		name: "hanging", systems: only, method: disturbed.run, shown: latency,
		title: fmt.Sprintf("The same for %s while another tenant's 1,000 endpoints hang, with a backlog of %d each",
			disturbed.healthy.duration(), disturbed.backlog),
		targets: []target{{metric: latencyP99, against: reference{"undisturbed", "latency", hookline, latencyP99}, atMost: true, reach: 2, push: 1.1}},
	}, {
		name: "tracing", systems: only, traced: true, method: single.run, shown: []metric{deliveredPerSecond, spansArrived, spansExpected, spansOther},
		title:   "The first row with tracing on, every message sampled",
		targets: []target{{metric: deliveredPerSecond, against: reference{"untraced", "single", hookline, deliveredPerSecond}, reach: 0.75, push: 0.9}},
	}, {
		name: "endpoints", systems: only, long: true, method: crowded.run, shown: []metric{deliveredPerSecond, peakMemory, readyAfter},
		title: count(crowded.idle+busy.Endpoints()) + " tenants with one endpoint each, 100 of them busy, after a restart",
		targets: []target{
			{metric: deliveredPerSecond, against: firstRow, reach: 0.9},
			{metric: peakMemory, atMost: true, reach: 200},
			{metric: readyAfter, atMost: true, reach: 2},
		},
	}, {
		name: "backlog", systems: only, long: true, method: backlog.run, shown: []metric{deliveredPerSecond, peakMemory, firstTenth, lastTenth},
		title: "A backlog of " + count(backlog.batches*batchSize) + " on one endpoint, then drained",
		targets: []target{
			{metric: peakMemory, atMost: true, reach: 200},
			// "As fast as", with 5% for noise.
			{metric: lastTenth, against: reference{"the first tenth", "", hookline, firstTenth}, reach: 0.95},
		},
	}, {
		name: "history", systems: only, long: true, method: aged.run, shown: throughput,
		title:   "The first row with " + count(aged.batches*batchSize) + " delivered messages stored",
		targets: []target{{metric: deliveredPerSecond, against: firstRow, reach: 0.9}},
	}, {
		name: "idle", systems: []system{hookline, queue}, long: true, method: quiet.run, shown: []metric{idleServer, idlePostgres},
		title: fmt.Sprintf("The first row's endpoints, nothing to do for %s", quiet.duration),
	}}
}
