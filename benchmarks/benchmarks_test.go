package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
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

func TestEveryRowDeliversEverythingOnEverySystem(t *testing.T) {
	o := parse(t, "--scale=0.002", "--max-stolen=100", "--rounds=1")
	var out strings.Builder
	measured, err := benchmark(t.Context(), o, &out, t.Output())
	require.NoError(t, err)
	t.Log("\n" + out.String())

	require.Len(t, measured, len(schedule(o)))
	for _, r := range measured {
		for _, m := range r.row.shown {
			assert.Contains(t, r.figures, m, r.String())
		}
		if r.row.traced {
			assert.Positive(t, r.figures[spansExpected])
			assert.InDelta(t, r.figures[spansExpected], r.figures[spansArrived], 0)
		}
		if r.row.name == "single" && r.system != relay {
			assert.Positive(t, r.figures[walBytes], r.String())
		}
	}
	assert.NotContains(t, out.String(), "not measured")
}

func TestProfilesAreWritten(t *testing.T) {
	dir := t.TempDir()
	o := parse(t, "--scale=0.002", "--max-stolen=100", "--rounds=1", "--rows=single", "--systems=hookline", "--profile", dir)
	_, err := benchmark(t.Context(), o, io.Discard, t.Output())
	require.NoError(t, err)

	assert.FileExists(t, filepath.Join(dir, "single-hookline-1.cpu.pprof"))
	assert.FileExists(t, filepath.Join(dir, "single-hookline-1.heap.pprof"))
	for name, want := range map[string]string{"single-hookline-1.statements.txt": "-- nested", "runs.csv": string(postgresCPU)} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
	}
}

func TestARunWithMissingOrRepeatedDeliveriesFails(t *testing.T) {
	faulty := slot{system: relay, round: 1, row: &row{name: "faulty", method: func(ctx context.Context, r *run) error {
		if _, err := r.createEndpoints(ctx, busy); err != nil {
			return err
		}
		r.receiver.Expect(busy, 3, 1) // never published
		twice := r.receiver.Expect(busy, 2, 1)
		if err := r.client.Publish(ctx, twice, 1); err != nil {
			return err
		}
		return r.client.Publish(ctx, twice, 1)
	}}}
	b, err := openBench(t.Context(), parse(t), []slot{faulty}, startProgress(io.Discard, 1))
	require.NoError(t, err)
	defer func() { assert.NoError(t, b.close()) }()

	_, err = b.execute(t.Context(), faulty)
	require.ErrorContains(t, err, "3 missing, 2 repeated, 0 wrongly signed")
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
	add("backlog", hookline, peakMemory, 150)
	add("history", hookline, deliveredPerSecond, 4500)

	out := report{options: parse(t, "--markdown"), measured: measured}.String()
	assert.Contains(t, out, "| 4,000 (3,000–9,000) | 1,000 (900–1,100) | 20,000 | 4.00 × queue | ≥ 3 ×: met | ≥ 6 ×: not yet |")
	assert.Contains(t, out, "| 0.20 × relay | ≥ 0.4 ×: MISSED |")
	assert.Contains(t, out, "| 1.50 × queue | ≤ 1 ×: MISSED |")
	assert.Contains(t, out, "| to queue | ≤ 1 ×: not measured |")
	assert.Contains(t, out, "| ≤ 200: met |")
	assert.Contains(t, out, "| 0.50 × the first row |", "against the 9,000 of its own round")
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
