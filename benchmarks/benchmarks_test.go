package main

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, arguments ...string) options {
	t.Helper()
	var o options
	_, err := newParser(&o).Parse(arguments)
	require.NoError(t, err)
	return o
}

func TestScheduleAlternatesSystemsAndAddsReferenceRows(t *testing.T) {
	var names []string
	for _, s := range schedule(parse(t, "--rows=batch,history", "--systems=hookline,queue", "--rounds=2")) {
		names = append(names, s.String())
	}
	assert.Equal(t, []string{
		"single-hookline-1", "batch-hookline-1", "batch-queue-1", "history-hookline-1",
		"single-hookline-2", "batch-queue-2", "batch-hookline-2",
	}, names)
}

func TestTheReleaseRunsOnCostlyRowsOnlyOnRequest(t *testing.T) {
	assert.Equal(t, "[hosts-hookline-1 stuck-hookline-1]", fmt.Sprint(schedule(parse(t, "--rows=memory"))))
	assert.Equal(t, "[hosts-hookline-1 hosts-release-1]", fmt.Sprint(schedule(parse(t, "--rows=hosts", "--release-everywhere"))))
}

func TestOnlyDisturbedRunsAreRepeated(t *testing.T) {
	for name, c := range map[string]struct{ shares, setAside []float64 }{
		"calm":           {[]float64{3}, nil},
		"disturbed once": {[]float64{40, 1}, []float64{40}},
		"never calm":     {[]float64{40, 30, 20}, []float64{40, 30}},
	} {
		tries := 0
		var setAside []float64
		kept, err := undisturbed(3, func() (result, error) {
			tries++
			return result{figures: figures{stolen: c.shares[tries-1]}}, nil
		}, func(r result) { setAside = append(setAside, r.figures[stolen]) })
		require.NoError(t, err, name)
		assert.InDelta(t, c.shares[len(c.shares)-1], kept.figures[stolen], 0, name)
		assert.Equal(t, c.setAside, setAside, name)
	}

	_, err := undisturbed(3, func() (result, error) { return result{figures: figures{stolen: 40}}, io.EOF },
		func(result) { t.Error("a failed run was repeated") })
	require.ErrorIs(t, err, io.EOF)
}

func TestReportJudgesMediansAgainstTargets(t *testing.T) {
	var measured results
	add := func(name string, s system, m metric, values ...float64) {
		for round, value := range values {
			measured = append(measured, result{slot{&row{name: name}, s, round}, figures{m: value}})
		}
	}
	add("single", hookline, deliveredPerSecond, 9000, 3000, 4000)
	add("single", queue, deliveredPerSecond, 900, 1100)
	add("single", relay, deliveredPerSecond, 20_000)
	add("latency", hookline, latencyP50, 3)
	add("latency", queue, latencyP50, 2)
	add("single", release, deliveredPerSecond, 3200)
	add("cold", hookline, latencyP50, 2.5)
	add("cold", hookline, warmP50, 2)
	add("paused", hookline, quietWorst, 1500)
	add("paused", hookline, peakMemory, 300)
	add("hosts", hookline, peakMemory, 400)
	add("backlog", hookline, peakMemory, 150)
	add("history", hookline, deliveredPerSecond, 4500)

	out := report{options: parse(t, "--markdown"), measured: measured}.String()
	assert.Contains(t, out, "| 4,000 (3,000–9,000) | 1,000 (900–1,100) | 20,000 | 4.00 × queue | ≥ 3 ×: met | ≥ 6 ×: not yet |")
	assert.Contains(t, out, "| 0.20 × relay | ≥ 0.4 ×: MISSED |")
	assert.Contains(t, out, "| 1.50 × queue | ≤ 1 ×: MISSED |")
	assert.Contains(t, out, "| to queue | ≤ 1 ×: not measured |")
	assert.Contains(t, out, "| 1.25 × release | ≥ 1.1 ×: met |  |")
	assert.Contains(t, out, "| +0.50 on warm | ≤ +1: met | ≤ +0: not yet |")
	assert.Contains(t, out, "| hookline | 1,500 | 300 | quiet worst ms ≤ 1000: MISSED |")
	assert.Contains(t, out, "| hookline | 400 | met |")
	assert.Contains(t, out, "| ≤ 200: met |")
	assert.Contains(t, out, "| 0.50 × the first row |", "against the 9,000 of its own round")
}

func TestEveryTargetIsJudgedOnFiguresThatItsRowsShow(t *testing.T) {
	o := parse(t)
	var measured results
	for _, s := range schedule(o) {
		found := result{s, figures{}}
		for _, m := range s.row.shown {
			found.figures[m] = 1
		}
		measured = append(measured, found)
	}
	assert.NotContains(t, report{options: o, measured: measured}.String(), "not measured")
}

func TestPercentileTakesTheNearestRank(t *testing.T) {
	sorted := make([]time.Duration, 200)
	for i := range sorted {
		sorted[i] = time.Duration(i + 1)
	}
	assert.EqualValues(t, 100, percentile(sorted, 50))
	assert.EqualValues(t, 198, percentile(sorted, 99))
	assert.EqualValues(t, 1, percentile(sorted[:1], 99))
}
