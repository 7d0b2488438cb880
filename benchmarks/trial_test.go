package main

import (
	"context"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/sink"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

var everyRow = flag.Bool("every-row", false, "try every row on every system, which takes minutes")

// sampled runs take in each workload, each part of the rig, each step of a scenario and each path of the baselines.
var sampled = []string{
	"single-queue", "batch-queue", "fanout-queue", "tls-relay", "http2-relay", "fanout-hookline", "tracing-hookline", "slow64-hookline",
	"distant-hookline", "cold-hookline", "hanging-hookline", "endpoints-hookline", "backlog-hookline", "history-hookline", "idle-hookline",
	"filter-objects-hookline", "large-slow-hookline", "recovering-hookline", "replays-hookline", "hosts-hookline", "lists-hookline",
	"pages-hookline", "nats-hookline", "kafka-hookline",
}

// TestTrial runs the real programs at a tiny scale. This tree's binary stands in for the release, which a shallow clone lacks.
func TestTrial(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "hookline")
	require.NoError(t, rig.Build(t.Context(), "..", "./cmd/hookline", binary))
	tiny := func(t *testing.T, arguments ...string) options {
		t.Helper()
		o := parse(t, append(arguments, "--scale=0.002", "--max-stolen=100", "--rounds=1", "--binary", binary, "--release-binary", binary)...)
		o.noFsync = true
		return o
	}
	t.Run("rows", func(t *testing.T) {
		t.Parallel()
		o := tiny(t, "--markdown")
		plan := schedule(o)
		if !*everyRow {
			plan = slices.DeleteFunc(plan, func(s slot) bool { return !slices.Contains(sampled, s.row.name+"-"+string(s.system)) })
			require.Len(t, plan, len(sampled))
			friendly := scenario{name: "shared", hostile: oneTenant(1), sharedHost: true, flood: traffic.Flood{Data: usual, Requests: 1}}
			plan = append(plan, slot{friendly.row(), hookline, 1})
		}
		if _, err := rig.FindNATS(); err != nil && os.Getenv("CI") == "" {
			plan = slices.DeleteFunc(plan, func(s slot) bool { return s.row.name == "nats" })
		}
		b, err := openBench(t.Context(), o, plan, startProgress(t.Output(), len(plan)))
		require.NoError(t, err)
		defer func() { assert.NoError(t, b.close()) }()
		t.Run("deliver everything", func(t *testing.T) { checkPlan(t, b, plan) })
		t.Run("upgrade to a stored filter", func(t *testing.T) { checkStoredFilter(t, b) })
		t.Run("fill the database as its log says", func(t *testing.T) { checkFilling(t, b) })
		t.Run("fail on missing or repeated deliveries", func(t *testing.T) { checkFaultyRun(t, b) })
	})
	t.Run("profiles", func(t *testing.T) {
		t.Parallel()
		checkProfiles(t, tiny(t, "--rows=single", "--systems=hookline", "--profile", t.TempDir()))
	})
}

func checkPlan(t *testing.T, b *bench, plan []slot) {
	t.Helper()
	var out strings.Builder
	measured, err := b.follow(t.Context(), plan, &out)
	require.NoError(t, err)

	require.Len(t, measured, len(plan))
	for _, r := range measured {
		for _, m := range r.row.shown {
			assert.Contains(t, r.figures, m, r.String())
		}
		if r.row.traced {
			assert.Positive(t, r.figures[spansExpected])
			assert.InDelta(t, r.figures[spansExpected], r.figures[spansArrived], 0)
		}
		if (r.row.name == "single" || r.row.traced) && r.system != relay {
			assert.Positive(t, r.figures[walBytes], r.String())
		}
		assert.GreaterOrEqual(t, r.figures[roundTrip], milliseconds(r.row.distance), r.String())
		assert.Zero(t, r.figures[quietLate], r.String())
	}
	assert.Contains(t, out.String(), "| `replays`: ")
}

func checkStoredFilter(t *testing.T, b *bench) {
	t.Helper()
	w := scenario{name: "stored", hostile: oneTenant(1), filter: "message.data == 2", stored: true}
	stored := w.row()
	stored.method = func(ctx context.Context, r *run) error {
		c := &contest{scenario: w, r: r}
		require.NoError(t, c.prepareHostile(ctx))
		for _, data := range []string{"1", "2"} {
			require.NoError(t, r.client.Flood(ctx, w.hostile, traffic.Flood{Data: []byte(data), Requests: 1}, noRefusals))
		}
		require.NoError(t, r.awaitSink(ctx, func(status sink.Status) int { return status.Received }, 1))
		require.NoError(t, r.stopServer(ctx))
		r.abandon()
		return r.readSink(ctx)
	}
	found, err := b.execute(t.Context(), slot{stored, hookline, 1})
	require.NoError(t, err)
	assert.InDelta(t, 1, found.figures[sinkRequests], 0, "the filter passes one message of two")
}

func checkFilling(t *testing.T, b *bench) {
	t.Helper()
	_, err := b.execute(t.Context(), slot{system: hookline, round: 1, row: &row{name: "filled", method: func(ctx context.Context, r *run) error {
		_, err := r.createEndpoints(ctx, r.busy())
		require.NoError(t, err)
		require.NoError(t, r.addIdle(ctx, r.beyondBusy(20)))
		require.NoError(t, r.warmUp(ctx, r.beyondBusy(20), 0))
		verify := exec.CommandContext(ctx, b.options.Binary, "rebuild", "--verify")
		verify.Env = r.variables
		output, err := verify.CombinedOutput()
		assert.NoError(t, err, "%s", output)
		return nil
	}}})
	require.NoError(t, err)
}

func checkFaultyRun(t *testing.T, b *bench) {
	t.Helper()
	busy := scale(b.options.Scale).busy()
	_, err := b.execute(t.Context(), slot{system: relay, round: 1, row: &row{name: "faulty", method: func(ctx context.Context, r *run) error {
		if _, err := r.createEndpoints(ctx, busy); err != nil {
			return err
		}
		r.receiver.Expect(busy, 3, 1) // never published
		twice := r.receiver.Expect(busy, 2, 1)
		if err := r.client.Publish(ctx, twice, 1); err != nil {
			return err
		}
		return r.client.Publish(ctx, twice, 1)
	}}})
	require.ErrorContains(t, err, "3 missing, 2 repeated, 0 wrongly signed")
}

func checkProfiles(t *testing.T, o options) {
	t.Helper()
	_, err := benchmark(t.Context(), o, io.Discard, t.Output())
	require.NoError(t, err)

	assert.FileExists(t, filepath.Join(o.Profile, "single-hookline-1.cpu.pprof"))
	assert.FileExists(t, filepath.Join(o.Profile, "single-hookline-1.heap.pprof"))
	for name, want := range map[string]string{"single-hookline-1.statements.txt": "-- nested", "runs.csv": string(postgresCPU)} {
		text, err := os.ReadFile(filepath.Join(o.Profile, name))
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
	}
}

func TestAMissingReleaseNamesTheRemedy(t *testing.T) {
	clone := t.TempDir()
	folder := filepath.Join(clone, "test/e2e/testdata/release")
	require.NoError(t, os.MkdirAll(folder, 0o750))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "commit"), []byte(strings.Repeat("1", 40)+"\n"), 0o600))
	require.ErrorContains(t, rig.BuildRelease(t.Context(), clone, filepath.Join(clone, "release")), "git fetch --unshallow")
}
