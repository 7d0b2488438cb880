package main

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A metric is named with its unit, as the tables show it.
type metric string

const (
	deliveredPerSecond metric = "delivered/s"
	firstTenth         metric = "first tenth/s"
	lastTenth          metric = "last tenth/s"
	latencyP50         metric = "p50 ms"
	latencyP99         metric = "p99 ms"
	warmP50            metric = "warm p50 ms"
	roundTrip          metric = "round trip ms"
	shareOfLimit       metric = "share of the limit"
	quietWorst         metric = "quiet worst ms"
	quietLate          metric = "quiet not arrived"
	ownReplay          metric = "own replay ms"
	saveTime           metric = "saving ms"
	saveRefused        metric = "filter refused"
	hostileAccepted    metric = "hostile messages"
	hostileRefused     metric = "hostile refusals"
	sinkRequests       metric = "requests"
	sinkConnections    metric = "connections"
	peakMemory         metric = "peak RSS MiB"
	readyAfter         metric = "ready after s"
	spansArrived       metric = "spans arrived"
	spansExpected      metric = "spans expected"
	spansOther         metric = "further spans"
	idleServer         metric = "server % of a core"
	idlePostgres       metric = "Postgres % of a core"
	serverCPU          metric = "server µs"
	postgresCPU        metric = "Postgres µs"
	harnessCPU         metric = "harness µs"
	databaseBytes      metric = "database bytes"
	walBytes           metric = "WAL bytes"
	throttled          metric = "429s"
	stolen             metric = "stolen %"
)

var costs = []metric{serverCPU, postgresCPU, harnessCPU, databaseBytes, walBytes, peakMemory, throttled, stolen}

type figures map[metric]float64

// A result is a run that passed its checks.
type result struct {
	slot
	figures figures
}

func (r result) summary() string {
	var parts []string
	for _, m := range slices.Concat(r.row.shown, []metric{serverCPU, postgresCPU, harnessCPU, stolen}) {
		if value, ok := r.figures[m]; ok {
			parts = append(parts, string(m)+" "+number(value))
		}
	}
	return strings.Join(parts, ", ")
}

type results []result

// A sample is one figure from each round, in rising order.
type sample []float64

func (rs results) sample(row string, s system, m metric) sample {
	var values sample
	for _, r := range rs {
		if value, ok := r.figures[m]; ok && r.row.name == row && r.system == s {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// inRoundsOf keeps the rounds in which Hookline ran the row. A long row
// runs in fewer than its reference, and the machine's speed drifts.
func (rs results) inRoundsOf(row string) results {
	return slices.DeleteFunc(slices.Clone(rs), func(candidate result) bool {
		return !slices.ContainsFunc(rs, func(r result) bool {
			return r.row.name == row && r.system == hookline && r.round == candidate.round
		})
	})
}

// save writes every figure of every run to runs.csv.
func (rs results) save(dir string) error {
	records := [][]string{{"row", "system", "round", "metric", "value"}}
	for _, r := range rs {
		for _, m := range slices.Sorted(maps.Keys(r.figures)) {
			records = append(records, []string{r.row.name, string(r.system), strconv.Itoa(r.round), string(m), humanize.Ftoa(r.figures[m])})
		}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(records); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "runs.csv"), text.Bytes(), 0o600)
}

func (s sample) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

// String gives the median and, if the rounds differ, the range.
func (s sample) String() string {
	if len(s) == 0 {
		return ""
	}
	low, high := number(s[0]), number(s[len(s)-1])
	if low == high {
		return low
	}
	return number(s.median()) + " (" + low + "–" + high + ")"
}

func number(value float64) string {
	switch {
	case value >= 100 || value == math.Trunc(value):
		return humanize.Comma(int64(math.Round(value)))
	case value >= 10:
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
}
