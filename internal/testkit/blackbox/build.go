package blackbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

const modulePath = "github.com/hookline/hookline"

// scratch holds the binary and the children's home folders.
var scratch = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "hookline-blackbox-")
	if err != nil {
		return "", err
	}
	// A private Postgres runs as another user under root, and has to reach its folder.
	if err = os.Chmod(dir, 0o755); err != nil {
		return "", err
	}
	sweeper, err = newWatchdog("rm", "-rf", dir)
	return dir, err
})

// sweeper is kept because the garbage collector would close its pipe, and so set it off.
var sweeper *watchdog //nolint:unused // See above.

// moduleFolder is Hookline's, also for the tests of another module.
var moduleFolder = sync.OnceValues(func() (string, error) {
	dir, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f={{.Dir}}", modulePath).Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	return strings.TrimSpace(string(dir)), nil
})

// build takes the binary from Go's build cache, which keeps what `go run` has linked and not what `go build` has.
var build = sync.OnceValues(func() (string, error) {
	dir, err := scratch()
	if err != nil {
		return "", err
	}
	module, err := moduleFolder()
	if err != nil {
		return "", err
	}
	if err = dependOnSources(module); err != nil {
		return "", err
	}
	// Of packages that start together, one links and the others find its work.
	turn := flock.New(module, flock.SetFlag(os.O_RDONLY))
	if err = turn.Lock(); err != nil {
		return "", err
	}
	defer turn.Close()

	path := filepath.Join(dir, "hookline")
	output, err := exec.CommandContext(context.Background(),
		"go", "-C", module, "run", "-buildvcs=false", fmt.Sprint("-race=", UnderRace()), "-exec=cp", "./cmd/hookline", path).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build hookline: %w\n%s", err, output)
	}
	return path, nil
})

// dependOnSources lists the module's folders. The test cache cannot see what the
// binary is built from, but it does notice a change in a folder that a test has read.
func dependOnSources(module string) error {
	return fs.WalkDir(os.DirFS(module), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

// Binary returns the path of the hookline binary, which the first call builds.
// BLACKBOX_BINARY names another, to see what a test makes of a release.
func Binary(tb testing.TB) string {
	tb.Helper()
	if other := os.Getenv("BLACKBOX_BINARY"); other != "" {
		return other
	}
	path, err := build()
	require.NoError(tb, err)
	return path
}

// UnderRace reports whether the tests, and so the binary, have the race detector.
func UnderRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
