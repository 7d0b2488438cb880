//go:build planted

package faults

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// A bug gets so many faults to show itself in.
	plantedRounds, plantedFaults = 6, 3
	plantedPatience              = 15 * time.Second
)

// edit replaces text in the files that some patterns match. It has to be in one at least.
type edit struct{ files, old, new string }

var (
	everyServerLooksTheSame = edit{"migrations/functions/*.sql eventstore/*/*.go eventstore/internal/pg/*.go", "pg_postmaster_start_time()", "to_timestamp(1)"}
	verdictsMayFall         = edit{"eventstore/journal/feed.go", "|| r.verdict < f.verdict", ""}
)

// bugs are each run against the kind of fault that should bring them out, to spare the time of the others.
var bugs = []struct {
	name   string
	edits  []edit
	kind   string
	breaks Guarantee
}{
	{"a replaced log is not noticed", []edit{everyServerLooksTheSame, verdictsMayFall}, lossOfABurst, NothingMissing},
	{"a loss of attempts is not noticed", []edit{everyServerLooksTheSame}, lossOfAttempts, ChangesHold},
	{"a reused verdict number is not noticed", []edit{everyServerLooksTheSame}, lossOfAVerdict, NothingMissing},
	{
		"a write that failed gets 202",
		[]edit{{"eventstore/journal/appender.go", "r.done(pg.Classify(err))", "r.done(nil)"}},
		"Postgres crashed", NothingMissing,
	},
	{
		"idempotency keys are not kept",
		[]edit{{"migrations/functions/append.sql", "IF check_keys THEN", "IF false THEN"}},
		"node killed and restarted at once", NothingInvented,
	},
	{
		"a payload that is read back loses a byte",
		[]edit{{"eventstore/journal/payloads.go", "m.Timestamp = m.Timestamp.UTC()", "m.Timestamp, m.Data = m.Timestamp.UTC(), m.Data[1:]"}},
		"node killed, others take over", BytesKept,
	},
	{
		"stored deliveries forget their ordering key",
		[]edit{{"migrations/functions/route_appended.sql", "m_lane[index]", "0"}},
		"node killed, others take over", OrderKept,
	},
	{
		"an actor runs ahead of its commits without a bound",
		[]edit{{"engine/*.go", "MaxUncommitted = 64", "MaxUncommitted = 6400"}},
		"node's connections stalled past its lease", RepeatsBounded,
	},
	{
		"a stop cancels what is in flight",
		[]edit{{"actors/lease_loop.go", "o.drain()", "o.abort()"}},
		"rolling restart", RepeatsBounded,
	},
	{
		"a busy actor ignores new settings",
		[]edit{{"actors/endpoint.go", "journal.HintChanged:\n\t\ta.outdated = true", "journal.HintChanged:"}},
		lossOfABurst, ChangesHold,
	},
}

// TestPlantedBugsAreFound builds Hookline with one bug at a time, and requires that the checker names what it breaks.
func TestPlantedBugsAreFound(t *testing.T) {
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			program := buildWith(t, bug.edits)
			suited := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.name != bug.kind })
			require.Len(t, suited, 1)
			var violations []string
			for round := uint64(0); round < plantedRounds && violations == nil && !t.Failed(); round++ {
				t.Run(fmt.Sprint("round ", round+1), func(t *testing.T) {
					r := newRig(t, program)
					r.load.patience = plantedPatience
					r.suffer(plan(suited, *seed+round, plantedFaults))
					r.load.stopProducers()
					r.load.awaitArrivals()
					if r.load.verdict == nil { // A broken server's backlog may never empty.
						r.load.judge()
					}
					violations = r.load.verdict.Violations[bug.breaks]
				})
			}
			require.NotEmpty(t, violations, "the bug was not found")
			t.Logf("found: %q was broken %d times, first at %s", bug.breaks, len(violations), violations[0])
		})
	}
}

// buildWith leaves the tree as it is: the compiler is given edited copies.
func buildWith(t *testing.T, edits []edit) (program string) {
	t.Helper()
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir, copies := t.TempDir(), map[string]string{}
	for _, e := range edits {
		applied := false
		for pattern := range strings.FieldsSeq(e.files) {
			paths, err := filepath.Glob(filepath.Join(root, pattern))
			require.NoError(t, err)
			for _, path := range paths {
				text, err := os.ReadFile(cmp.Or(copies[path], path))
				require.NoError(t, err)
				if !strings.Contains(string(text), e.old) {
					continue
				}
				copies[path], applied = cmp.Or(copies[path], filepath.Join(dir, fmt.Sprint(len(copies)))), true
				require.NoError(t, os.WriteFile(copies[path], []byte(strings.ReplaceAll(string(text), e.old, e.new)), 0o600))
			}
		}
		require.True(t, applied, "%s no longer has %q", e.files, e.old)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": copies})
	require.NoError(t, err)
	overlayFile, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "hookline")
	require.NoError(t, os.WriteFile(overlayFile, overlay, 0o600))
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", root, "-buildvcs=false", "-overlay", overlayFile, "-o", program, "./cmd/hookline").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}
