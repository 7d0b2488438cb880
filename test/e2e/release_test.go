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
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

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
	found := breaksBetween(t, readText(t, releaseFolder+"openapi.json"), string(document))
	accepted := acceptedBreaks(t)
	assert.Empty(t, strings.Join(without(found, accepted), "\n"),
		"the API breaks: undo that, or give the upgrade step in CHANGELOG.md and add these lines to %sbreaks.txt", releaseFolder)
	assert.Empty(t, strings.Join(without(accepted, found), "\n"), "these lines of %sbreaks.txt are no breaks", releaseFolder)
}

func TestReleasedAPIIsMissedWhereItGoes(t *testing.T) {
	t.Parallel()
	present := string(blackbox.Shared(t).Admin(t).Get("/openapi.json").Expect(http.StatusOK).Body)
	renamed := strings.NewReplacer(`"/v1/tenants":`, `"/v1/customers":`, `"external_id"`, `"foreign_id"`,
		`"too_deep"`, `"too_nested"`, `"tenant.created":`, `"tenant.made":`).Replace(present)
	found := strings.Join(breaksBetween(t, present, renamed), "\n")
	require.Contains(t, found, "the code `too_deep` was removed")
	require.NotContains(t, found, "too_nested", "codes may be added")
	require.Regexp(t, "tenant.created.*removed", found)
	require.Contains(t, found, "GET /v1/tenants: API path removed")
	require.Contains(t, found, "removed the request property `external_id`")
}

// saveWithoutCodes writes a document in which a problem's code is any string, and returns the known codes.
// oasdiff would take each new one for a break of every operation, although the document allows for it.
func saveWithoutCodes(t *testing.T, text string) (path string, codes []string) {
	t.Helper()
	for _, code := range gjson.Get(text, "components.schemas.KnownCode.enum").Array() {
		codes = append(codes, code.Str)
	}
	text = regexp.MustCompile(`"anyOf":\s*\[\s*\{\s*"\$ref":\s*"#/components/schemas/KnownCode"[^]]*\],`).ReplaceAllString(text, "")
	path = filepath.Join(t.TempDir(), "openapi.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path, codes
}

// breaksBetween returns how a revision of an OpenAPI document would break a client of its base.
func breaksBetween(t *testing.T, base, revision string) (breaks []string) {
	t.Helper()
	if _, err := exec.LookPath("oasdiff"); err != nil {
		pgtest.SkipOutsideCI(t, "oasdiff is not installed")
	}
	basePath, baseCodes := saveWithoutCodes(t, base)
	revisionPath, revisionCodes := saveWithoutCodes(t, revision)
	for _, code := range without(baseCodes, revisionCodes) {
		breaks = append(breaks, "the code `"+code+"` was removed")
	}
	oasdiff := exec.CommandContext(t.Context(), "oasdiff", "breaking", "--format=json",
		"--severity-levels="+releaseFolder+"levels.txt", basePath, revisionPath)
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
