package main

import (
	"fmt"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

var (
	rate        = []metric{deliveredPerSecond}
	percentiles = []metric{latencyP50, latencyP99}
	firstRow    = reference{"the first row", "single", hookline, deliveredPerSecond}
	// withRelay are the systems of a row that is about the sender, where the queue adds nothing.
	withRelay = []system{hookline, release, relay}
)

func singly(s scale) closedLoop {
	return closedLoop{group: s.busy(), producers: producers, perRequest: 1, requests: s.of(25_000)}
}

func faster(other system, reach, push float64) target {
	return target{metric: deliveredPerSecond, against: baseline(other, deliveredPerSecond), reach: reach, push: push}
}

func sooner(m metric, other system, reach, push float64) target {
	return target{metric: m, against: baseline(other, m), atMost: true, reach: reach, push: push}
}

func ceiling(m metric, bound float64) target { return target{metric: m, atMost: true, reach: bound} }

func throughputRows(s scale) []*row {
	var (
		single = singly(s)
		batch  = closedLoop{group: s.busy(), producers: producers, perRequest: batchSize, requests: s.of(400)}
		wide   = traffic.Group{Tenants: 1, PerTenant: min(1000, s.of(10_000))}
		fanOut = closedLoop{group: wide, producers: fanOutProducers, perRequest: 1, requests: s.of(60)}
	)
	return []*row{{
		name: "single", systems: allSystems, method: single.run, shown: rate,
		title:   fmt.Sprintf("100 tenants with one endpoint each, 1 KiB, %d producers, %s messages, one a request", producers, count(single.requests)),
		targets: []target{faster(queue, 3, 6), faster(relay, 0.4, 0.7), faster(release, 1.1, 0)},
	}, {
		name: "tls", systems: withRelay, protocol: hosts.TLS, method: single.run, shown: rate,
		title:   "The first row over TLS 1.3, with HTTP/1.1",
		targets: []target{faster(release, 1.1, 0), faster(relay, 0, 0.7)},
	}, {
		name: "http2", systems: withRelay, protocol: hosts.HTTP2, method: single.run, shown: rate,
		title:   "The first row over TLS 1.3, with HTTP/2",
		targets: []target{faster(release, 1.1, 0), faster(relay, 0, 0.7)},
	}, {
		name: "batch", systems: allSystems, method: batch.run, shown: rate,
		title:   fmt.Sprintf("The first row in %s batches of %d, each for one tenant", count(batch.requests), batchSize),
		targets: []target{faster(queue, 2, 5), keepsUp(deliveredPerSecond)},
	}, {
		name: "fanout", systems: allSystems, method: fanOut.run, shown: rate,
		title: fmt.Sprintf("One tenant with %s endpoints, %d producers, %s deliveries",
			count(wide.PerTenant), fanOutProducers, count(fanOut.requests*wide.PerTenant)),
		targets: []target{faster(queue, 3, 6), keepsUp(deliveredPerSecond)},
	}, {
		name: "tracing", systems: versions, traced: true, method: single.run, shown: []metric{deliveredPerSecond, spansArrived, spansExpected, spansOther},
		title: "The first row with tracing on, every message sampled",
		targets: []target{
			{metric: deliveredPerSecond, against: reference{"untraced", "single", hookline, deliveredPerSecond}, reach: 0.75, push: 0.9},
			keepsUp(deliveredPerSecond),
		},
	}, {
		name: "limited", systems: []system{hookline}, method: underLimits{single}.run, shown: rate,
		title:   "The first row with every limit set on every tenant, and none reached",
		targets: []target{{metric: deliveredPerSecond, against: firstRow, reach: 0.95}},
	}, brokerRow("nats", "one JetStream subject of nats-server", rig.StartNATS, batch),
		brokerRow("kafka", "one Kafka topic of kfake, with 4 partitions", rig.StartKafka, batch),
		slowRow(toSlow{64, s.of(100)}), slowRow(toSlow{256, s.of(100)})}
}

func slowRow(w toSlow) *row {
	return &row{
		name: fmt.Sprint("slow", w.inFlight), systems: versions, long: true, method: w.run, shown: []metric{deliveredPerSecond, shareOfLimit},
		title: fmt.Sprintf("One endpoint that takes %s, with max_in_flight %d, for %s from idle; the limit is %s a second",
			slowAnswer, w.inFlight, w.duration(), number(w.limit())),
		targets: []target{compared(deliveredPerSecond), {metric: shareOfLimit, reach: 0.9, push: 0.97}},
	}
}

func latencyRows(s scale) []*row {
	var (
		steady    = openLoop{s.of(5 * messagesPerSecond)}
		cold      = toIdle{steady, s.of(20_000) - s.busy().Endpoints()}
		disturbed = amidHanging{openLoop{s.of(18 * messagesPerSecond)}, min(1000, s.of(10_000)), max(2, s.of(20))}
	)
	return []*row{{
		name: "latency", systems: allSystems, method: steady.run, shown: percentiles,
		title: fmt.Sprintf("%d messages/s for %s to the first row's endpoints, publish to receipt", messagesPerSecond, steady.duration()),
		targets: []target{
			sooner(latencyP50, queue, 1, 0.5), sooner(latencyP50, release, 0.7, 0.5),
			sooner(latencyP99, queue, 1, 0.5), keepsDown(latencyP99),
		},
	}, {
		name: "distant", systems: versions, distance: 2 * time.Millisecond, method: steady.run, shown: []metric{latencyP50, latencyP99, roundTrip},
		title:   "The same with 2 ms added to each round trip to Postgres",
		targets: []target{sooner(latencyP50, release, 0.6, 0.4), compared(latencyP99)},
	}, {
		name: "cold", systems: versions, method: cold.run, shown: []metric{latencyP50, warmP50, latencyP99},
		title: "The same with each message to another idle endpoint and tenant, among " + count(cold.idle+s.busy().Endpoints()),
		targets: []target{
			{metric: latencyP50, against: reference{"warm", "", hookline, warmP50}, atMost: true, excess: true, reach: 1},
			compared(latencyP50),
		},
	}, {
		name: "hanging", systems: versions, method: disturbed.run, shown: percentiles,
		title: fmt.Sprintf("%d messages/s for %s while another tenant's %s endpoints hang, with a backlog of %d each",
			messagesPerSecond, disturbed.healthy.duration(), count(disturbed.endpoints), disturbed.backlog),
		targets: []target{
			{metric: latencyP99, against: reference{"undisturbed", "latency", hookline, latencyP99}, atMost: true, reach: 2, push: 1.1},
			keepsDown(latencyP50), keepsDown(latencyP99),
		},
	}}
}

func sizeRows(s scale) []*row {
	var (
		crowded = amidIdle{singly(s), s.of(100_000) - s.busy().Endpoints()}
		million = amidIdle{singly(s), s.of(1_000_000) - s.busy().Endpoints()}
		backlog = drain{s.of(1_000_000 / batchSize)}
		aged    = afterHistory{singly(s), s.of(400_000 / batchSize)}
		resting = atRest{s.time(8 * time.Second)}
		started = []metric{deliveredPerSecond, peakMemory, readyAfter}
	)
	return []*row{{
		name: "endpoints", systems: versions, long: true, method: crowded.run, shown: started,
		title: count(crowded.idle+s.busy().Endpoints()) + " tenants with one endpoint each, 100 of them busy, after a restart",
		targets: []target{
			{metric: deliveredPerSecond, against: firstRow, reach: 0.9}, keepsUp(deliveredPerSecond),
			ceiling(peakMemory, 200), ceiling(readyAfter, 2),
		},
	}, {
		name: "million", systems: versions, long: true, sparesRelease: true, method: million.run, shown: started,
		title:   "The first row among " + count(million.idle+s.busy().Endpoints()) + " such tenants",
		targets: []target{{metric: deliveredPerSecond, against: firstRow, reach: 0.9, push: 1}},
	}, {
		name: "backlog", systems: versions, long: true, method: backlog.run, shown: []metric{deliveredPerSecond, peakMemory, firstTenth, lastTenth},
		title: "A backlog of " + count(backlog.batches*batchSize) + " on one endpoint, then drained",
		targets: []target{
			keepsUp(deliveredPerSecond), ceiling(peakMemory, 200),
			{metric: lastTenth, against: reference{"the first tenth", "", hookline, firstTenth}, reach: 1 - noise},
		},
	}, {
		name: "history", systems: versions, long: true, method: aged.run, shown: rate,
		title:   "The first row with " + count(aged.batches*batchSize) + " delivered messages stored",
		targets: []target{{metric: deliveredPerSecond, against: firstRow, reach: 0.9}, keepsUp(deliveredPerSecond)},
	}, {
		name: "idle", systems: []system{hookline, release, queue}, long: true, method: resting.run, shown: []metric{idleServer, idlePostgres},
		title: fmt.Sprintf("The first row's endpoints, nothing to do for %s", resting.duration),
		// The figures are a few ticks of the kernel's clock: too coarse for a bound.
		targets: []target{compared(idleServer), compared(idlePostgres)},
	}, listsRow(s), pagesRow(s)}
}
