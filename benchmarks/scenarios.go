package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/sink"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

const (
	mebibyte = 1 << 20
	// largePayload is well over the size at which a payload in flight needs room in a shared budget.
	largePayload = 32 << 10
)

var (
	oneByte = []byte("1")
	usual   = traffic.RandomText(traffic.DataBytes)
	large   = traffic.RandomText(mebibyte)
)

func neighbourRows(s scale) []*row {
	var made []*row
	for _, w := range append(filterScenarios(s), loadScenarios(s)...) {
		made = append(made, w.row())
	}
	return made
}

// filterScenarios run each costly filter twice: as a tenant saves it now, and as an earlier version has stored it.
func filterScenarios(s scale) []scenario {
	lasts := s.time(5 * time.Second)
	filtered := func(name, title, filter string, flood traffic.Flood) scenario {
		return scenario{name: name, title: title, lasts: lasts, hostile: oneTenant(1), filter: filter, flood: flood}
	}
	stored := func(w scenario, name string) scenario {
		w.name, w.title, w.stored = name, "The same filter, already stored", true
		return w
	}
	nested := func(depth int) string { return "[1]" + strings.Repeat(".map(a,{a:a})", depth) + ".size() > 0" }
	var (
		trickle = traffic.Flood{Data: oneByte, Requests: s.of(25), Producers: 4, Over: lasts}
		loop    = filtered("filter-loop", "A filter that runs a costly pattern 120 times, and messages of one byte",
			"["+strings.Repeat("1,", 119)+"1].exists(i, '"+strings.Repeat("a", 2500)+"'.matches('[a-z]{900}x'))", trickle)
		pattern = filtered("filter-pattern", "A filter with a costly pattern, on messages of 240 KB", "message.data.s.matches('[a-z]{900}x')",
			traffic.Flood{Data: fmt.Appendf(nil, `{"s":%q}`, strings.Repeat("a", 240_000)), Requests: s.of(10), Producers: 4, Over: lasts})
		objects = filtered("filter-objects", "A plain filter on 16 messages at once, each 1 MiB of empty objects", "message.data.size() > 0",
			traffic.Flood{Data: fmt.Appendf(nil, "[%s{}]", bytes.Repeat([]byte("{},"), mebibyte/3-2)), Requests: s.of(16), Producers: 16})
		deep   = filtered("filter-deep", "A filter that nests maps 16 deep", nested(16), trickle)
		deeper = filtered("filter-deeper", "A filter that nests maps 30 deep", nested(30), trickle)
	)
	return []scenario{
		loop, stored(loop, "stored-loop"), pattern, stored(pattern, "stored-pattern"), objects,
		deep, stored(deep, "stored-deep"), deeper, stored(deeper, "stored-deeper"),
	}
}

func loadScenarios(s scale) []scenario {
	var (
		lasts   = s.time(8 * time.Second)
		paused  = traffic.Group{Tenants: 1, PerTenant: s.of(500), Settings: traffic.Settings{Paused: true}}
		eight   = traffic.Group{Tenants: 2, PerTenant: 4, Settings: patient(16)}
		hundred = traffic.Group{Tenants: 1, PerTenant: s.of(100), Settings: patient(256)}
		waiting = traffic.Group{Tenants: 1, PerTenant: s.of(5000), Settings: traffic.Settings{Paused: true, MaxInFlight: 16}}
	)
	eight.OwnTypes = true
	return []scenario{{
		name: "paused", title: count(paused.PerTenant) + " paused endpoints, then four batches of 1,000 at once",
		lasts: lasts, hostile: paused, flood: traffic.Flood{Data: oneByte, Requests: 4, PerRequest: 1000, Producers: 4},
	}, {
		name: "large-slow", title: "Eight endpoints in two tenants take 25 s over messages of 1 MiB, 16 in flight; the quiet tenant sends 32 KiB",
		lasts: lasts, hostile: eight, sink: sink.Options{Takes: 25 * time.Second, SlowOver: largePayload}, quietPadding: largePayload,
		earlier: traffic.Flood{Data: oneByte, Requests: eight.Endpoints(), PerRequest: s.of(200)},
		flood:   traffic.Flood{Data: large, Requests: s.of(160), Producers: 8},
	}, {
		name: "large-wide", title: fmt.Sprintf("%d messages of 1 MiB to %d endpoints that take 2 s, 256 in flight; the quiet tenant sends 32 KiB", s.of(150), hundred.PerTenant),
		lasts: lasts, hostile: hundred, sink: sink.Options{Takes: 2 * time.Second, SlowOver: largePayload}, quietPadding: largePayload,
		earlier: traffic.Flood{Data: oneByte, Requests: 1, PerRequest: s.of(150)},
		flood:   traffic.Flood{Data: large, Requests: s.of(150), Producers: 8},
	}, {
		name: "failing", title: fmt.Sprintf("%s endpoints answer 503, and get %d messages each", count(s.of(5000)), s.of(24)),
		lasts: s.time(12 * time.Second), hostile: oneTenant(s.of(5000)), sink: sink.Options{Failing: true},
		flood: traffic.Flood{Data: usual, Requests: s.of(24), Producers: 4, Over: lasts},
	}, {
		name: "recovering", title: fmt.Sprintf("%s endpoints are resumed with %s pending, 16 in flight, over TLS with HTTP/1.1",
			count(waiting.PerTenant), count(waiting.PerTenant*s.of(24))),
		lasts: s.time(15 * time.Second), hostile: waiting, sink: sink.Options{Protocol: hosts.TLS},
		earlier: traffic.Flood{Data: usual, Requests: s.of(24)}, change: (*traffic.Client).Resume,
	}, {
		name: "shared-host", title: "On the quiet tenant's HTTP/1.1 host, another's handler answers 200 and then works for 20 s",
		lasts: s.time(4 * time.Second), hostile: oneTenant(4), sink: sink.Options{WorksOn: 20 * time.Second}, sharedHost: true,
		flood: traffic.Flood{Data: usual, Requests: s.of(4), Over: s.time(4 * time.Second)},
	}, {
		name: "replays", title: fmt.Sprintf("%d replays of %s messages in one tenant; the quiet tenant replays %s of its own",
			s.of(89), count(s.of(20)*1000), count(s.of(10)*batchSize)),
		lasts: lasts, hostile: oneTenant(s.of(89)), ownReplay: s.of(10),
		history: traffic.Flood{Data: oneByte, Requests: s.of(20), PerRequest: 1000}, change: (*traffic.Client).Replay,
	}}
}

func oneTenant(endpoints int) traffic.Group { return traffic.Group{Tenants: 1, PerTenant: endpoints} }

// patient endpoints have the longest timeout.
func patient(inFlight int) traffic.Settings {
	return traffic.Settings{MaxInFlight: inFlight, Timeout: "30s"}
}
