package svix

import (
	"context"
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
)

// plainOperations are those for which the Go SDK has no method.
var plainOperations = []string{
	"GET /api/v1/health", "HEAD /api/v1/health", "GET /api/v1/health/ping", "HEAD /api/v1/health/ping",
	"GET /api/v1/app/{app_id}/msg/{msg_id}/attempt",
}

// Svix's own server does not implement this one, and no SDK calls it.
const generateExample = "POST /api/v1/event-type/schema/generate-example"

// assertWalkedAll fails unless each of the document's operations has succeeded, but for those left to other tests.
func (d *dialect) assertWalkedAll(t *testing.T, others ...string) {
	t.Helper()
	walked := slices.Concat(d.Succeeded(), plainOperations, others, []string{generateExample})
	for _, o := range svixDocument(t).operations {
		if !slices.Contains(walked, o.name) {
			t.Errorf("%s was not exercised", o.name)
		}
	}
}

func TestOperationsThatTheGoSDKLacks(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	app := newApp(t, d)
	paths := strings.NewReplacer("/api/v1", "", "{app_id}", app.ID, "{msg_id}", app.send("a", nil))
	for _, name := range plainOperations {
		method, path, _ := strings.Cut(name, " ")
		d.Do(method, paths.Replace(path), nil)
	}
	assert.Subset(t, d.Succeeded(), plainOperations)
	d.Post("/event-type/schema/generate-example", "{}").Expect(http.StatusNotFound)
}

func TestTheNodeSDKsWalkThroughEveryOperation(t *testing.T) {
	t.Parallel()
	const attemptsAtEndpoint = "GET /api/v1/app/{app_id}/msg/{msg_id}/endpoint/{endpoint_id}/attempt"
	for name, lacks := range map[string][]string{
		"svix-1": {attemptsAtEndpoint},
		"svix-2": {attemptsAtEndpoint, "POST /api/v1/auth/dashboard-access/{app_id}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := filepath.Join(blackbox.NodeProject(t), "svix", "walk.mjs")
			d := newDialect(t)
			ctx, cancel := context.WithTimeout(t.Context(), blackbox.Timeout)
			defer cancel()
			node := exec.CommandContext(ctx, "node", script, name)
			node.Env = append(os.Environ(), "SVIX_URL="+d.URL, "SVIX_TOKEN="+d.Key)
			output, err := node.CombinedOutput()
			require.NoError(t, err, "%s", output)
			d.assertWalkedAll(t, lacks...)
		})
	}
}

// must turns a call's results into a function that requires its success.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}
