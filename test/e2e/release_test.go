package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// releaseFolder holds what the last release served and stored. Its README says how to renew it.
const releaseFolder = "testdata/release/"

var writeRelease = flag.Bool("write-release", false, "write "+releaseFolder+" with this version")

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func writeReleased(t *testing.T, name string, content []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(releaseFolder+name, content, 0o644))
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../../migrations/*.sql")
	require.NoError(t, err)
	var sums []string
	for _, path := range paths {
		sums = append(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(readText(t, path))), filepath.Base(path)))
	}
	if *writeRelease {
		writeReleased(t, "migrations.sha256", []byte(strings.Join(sums, "")))
	}
	released := slices.Collect(strings.Lines(readText(t, releaseFolder+"migrations.sha256")))
	require.NotEmpty(t, released)
	require.Equal(t, released, sums[:min(len(sums), len(released))], "a released migration is never edited: add a new one")
}

func TestReleasedAPIBreaksOnlyAsTheChangelogSays(t *testing.T) {
	t.Parallel()
	document := blackbox.Shared(t).Admin(t).Get("/openapi.json").Expect(http.StatusOK).Body
	if *writeRelease {
		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, document, "", " "))
		writeReleased(t, "openapi.json", indented.Bytes())
		writeReleased(t, "breaks.txt", nil)
	}
	found := breaksOfRelease(t, document)
	accepted := acceptedBreaks(t)
	assert.Empty(t, strings.Join(without(found, accepted), "\n"),
		"the API breaks: undo that, or give the upgrade step in CHANGELOG.md and add these lines to %sbreaks.txt", releaseFolder)
	assert.Empty(t, strings.Join(without(accepted, found), "\n"), "these lines of %sbreaks.txt are no breaks", releaseFolder)
}

func TestReleasedAPIIsMissedWhereItGoes(t *testing.T) {
	t.Parallel()
	released := readText(t, releaseFolder+"openapi.json")
	renamed := strings.NewReplacer(`"/v1/tenants":`, `"/v1/customers":`, `"external_id"`, `"foreign_id"`).Replace(released)
	found := strings.Join(breaksOfRelease(t, []byte(renamed)), "\n")
	require.Contains(t, found, "GET /v1/tenants: API path removed")
	require.Contains(t, found, "removed the request property `external_id`")
}

// breaksOfRelease returns how an OpenAPI document would break a client of the released one.
func breaksOfRelease(t *testing.T, document []byte) (breaks []string) {
	t.Helper()
	if _, err := exec.LookPath("oasdiff"); err != nil {
		pgtest.SkipOutsideCI(t, "oasdiff is not installed")
	}
	revision := filepath.Join(t.TempDir(), "openapi.json")
	require.NoError(t, os.WriteFile(revision, document, 0o600))
	oasdiff := exec.CommandContext(t.Context(), "oasdiff", "breaking", "--format=json",
		"--severity-levels="+releaseFolder+"levels.txt", releaseFolder+"openapi.json", revision)
	oasdiff.Stderr = t.Output()
	output, err := oasdiff.Output()
	require.NoError(t, err)
	var changes []struct{ Operation, Path, Text string }
	require.NoError(t, json.Unmarshal(output, &changes))
	for _, change := range changes {
		breaks = append(breaks, fmt.Sprintf("%s %s: %s", change.Operation, change.Path, change.Text))
	}
	return breaks
}

// acceptedBreaks requires that each break is listed under a quotation from the changelog.
func acceptedBreaks(t *testing.T) (breaks []string) {
	t.Helper()
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	quoted := false
	for line := range strings.Lines(readText(t, releaseFolder+"breaks.txt")) {
		line = strings.TrimSpace(line)
		switch quotation, isQuotation := strings.CutPrefix(line, "> "); {
		case line == "":
			quoted = false
		case isQuotation:
			quoted = true
			if !strings.Contains(oneLine(readText(t, "../../CHANGELOG.md")), oneLine(quotation)) {
				t.Errorf("CHANGELOG.md does not say %q", quotation)
			}
		default:
			assert.True(t, quoted, "no quotation from CHANGELOG.md stands above %q", line)
			breaks = append(breaks, line)
		}
	}
	return breaks
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
