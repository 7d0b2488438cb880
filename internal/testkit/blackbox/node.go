package blackbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// NodeProject returns the folder test/clients, in and below which a script can import the
// packages of its package.json. If they are not installed, the test skips, or fails in CI.
func NodeProject(tb testing.TB) string {
	tb.Helper()
	module, err := moduleFolder()
	require.NoError(tb, err)
	project := filepath.Join(module, "test", "clients")
	if _, err = os.Stat(filepath.Join(project, "node_modules")); err != nil {
		pgtest.SkipOutsideCI(tb, "the npm packages are missing: run npm ci in test/clients")
	}
	return project
}
