package clients

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

func TestAProgramOnAGeneratedClientCompilesStrictlyAndRuns(t *testing.T) {
	t.Parallel()
	project, dir := blackbox.NodeProject(t), t.TempDir()
	at := func(path string) string { return filepath.Join(dir, path) }
	require.NoError(t, os.CopyFS(at("typescript"), os.DirFS("typescript")))
	for _, name := range []string{"package.json", "node_modules"} {
		require.NoError(t, os.Symlink(filepath.Join(project, name), at(name)))
	}
	server := blackbox.Start(t)
	require.NoError(t, os.WriteFile(at("openapi.json"), server.Admin(t).Get("/openapi.json").Expect(http.StatusOK).Body, 0o600))

	node := func(script string, args ...string) string {
		t.Helper()
		run := blackbox.Command{Program: "node", Args: append([]string{at(script)}, args...), Env: blackbox.Env{
			"HOOKLINE_URL": server.URL(), "HOOKLINE_API_KEY": server.Env["HOOKLINE_API_KEY"],
		}}.Run(t)
		require.Zero(t, run.ExitCode(), run.Output())
		return run.Output()
	}
	node("node_modules/.bin/openapi-typescript", at("openapi.json"), "--output", at("generated/hookline.ts"))
	node("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023", "--lib", "es2023",
		"--typeRoots", at("node_modules/@types"), "--types", "node", at("typescript/program.ts"))
	require.Equal(t, "done\n", node("typescript/program.js"))
}
