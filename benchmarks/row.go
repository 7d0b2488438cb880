package main

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/sink"
)

// A section is rows that share a table, and that --rows takes by one name.
type section string

const (
	throughput section = "throughput"
	latencies  section = "latencies"
	sizes      section = "sizes"
	neighbours section = "neighbours"
	memory     section = "memory"
)

var allSections = []section{throughput, latencies, sizes, neighbours, memory}

func (s section) heading() string { return strings.ToUpper(string(s[:1])) + string(s[1:]) }

// A row is a workload and what Hookline should reach on it.
type row struct {
	name    string
	section section
	// title says what is run, and how endpoints are spread over tenants.
	title   string
	systems []system
	// long rows take a minute or more, or do not vary, and follow --long-rounds.
	long bool
	// sparesRelease leaves out the release unless --release-everywhere is given.
	sparesRelease bool

	// protocol is the receiver's.
	protocol hosts.Protocol
	// distance is added to each round trip to Postgres.
	distance time.Duration
	// traced rows export every span.
	traced bool
	// upgraded rows start on the release. Their method restarts the server.
	upgraded bool
	// sink, if set, is a second receiver.
	sink *sink.Options

	method  func(context.Context, *run) error
	shown   []metric
	targets []target
}

func (r *row) among(chosen []string) bool {
	return slices.Contains(chosen, r.name) || slices.Contains(chosen, string(r.section))
}

// versions are the systems of a row that the baselines cannot run.
var versions = []system{hookline, release}

// rows is the whole table. At scale 1 a timed phase lasts some seconds on two cores.
func rows(factor float64) []*row {
	s := scale(factor)
	var all []*row
	for _, part := range []struct {
		section section
		rows    []*row
	}{
		{throughput, throughputRows(s)}, {latencies, latencyRows(s)}, {sizes, sizeRows(s)},
		{neighbours, neighbourRows(s)}, {memory, memoryRows(s)},
	} {
		for _, r := range part.rows {
			r.section = part.section
			all = append(all, r)
		}
	}
	return all
}

// A scale multiplies counts and times.
type scale float64

func (s scale) of(n int) int { return int(math.Ceil(float64(n) * float64(s))) }

func (s scale) time(d time.Duration) time.Duration {
	return time.Duration(s.of(int(d.Milliseconds()))) * time.Millisecond
}

func count(n int) string { return humanize.Comma(int64(n)) }
