package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/localpg"
	"github.com/hookline/hookline/internal/testkit/pgbin"
)

// timeLimit bounds each start and statement; it is long for the sake of overloaded machines.
const timeLimit = 3 * time.Minute

var (
	usual = installationAt(os.Getenv(pgbin.Variable))
	// installations maps a bin folder to its *installation.
	installations sync.Map
)

// installation is one PostgreSQL's programs, and the server of theirs that tests share.
type installation struct {
	// binaries is empty for the one that a private Postgres would take.
	binaries string

	once   sync.Once
	server *localpg.Server
	// byFiles ends a CREATE DATABASE so that it copies files, at half the cost of copying through the log.
	byFiles string
	err     error
}

func installationAt(binaries string) *installation {
	found, _ := installations.LoadOrStore(binaries, &installation{binaries: binaries})
	return found.(*installation)
}

// Binaries returns the bin folder of one major version of PostgreSQL, which a variable
// such as PGTEST_BIN_18 names. Without that the test skips, or fails in CI.
func Binaries(tb testing.TB, major int) string {
	tb.Helper()
	variable := fmt.Sprint(pgbin.Variable, "_", major)
	binaries := os.Getenv(variable)
	if binaries == "" {
		SkipOutsideCI(tb, fmt.Sprintf("set %s to the bin folder of PostgreSQL %d", variable, major))
	}
	version, err := exec.CommandContext(tb.Context(), filepath.Join(binaries, "postgres"), "--version").Output()
	require.NoError(tb, err, variable)
	require.Regexp(tb, fmt.Sprintf(`\(PostgreSQL\) %d\D`, major), string(version), "%s names another version", variable)
	return binaries
}

// shared starts its server with the first call, so tests that need none pay nothing.
func (i *installation) shared() (*localpg.Server, error) {
	i.once.Do(func() { i.err = i.startShared() })
	return i.server, i.err
}

func (i *installation) startShared() error {
	dir, err := scratch.newServerDir()
	if err != nil {
		return err
	}
	if i.server, err = i.startIn(dir); err != nil {
		return err
	}
	major, err := os.ReadFile(filepath.Join(dir, "data", "PG_VERSION"))
	if string(major) != "14\n" { // which knows no other way
		i.byFiles = " STRATEGY FILE_COPY"
	}
	return err
}

func (i *installation) startIn(dir string) (*localpg.Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	return localpg.Start(ctx, localpg.Options{Dir: dir, Binaries: i.binaries, Settings: map[string]string{
		"fsync":            "off",
		"full_page_writes": "off",
		"max_connections":  "1000",
		"shared_buffers":   "128MB",
		// Each of the many connections and databases would pay for these.
		"shared_preload_libraries": "plpgsql",
		"autovacuum_naptime":       "1min",
	}})
}

// abortShared is for when all tests have ended.
func abortShared() (err error) {
	for _, found := range installations.Range {
		if server := found.(*installation).server; server != nil {
			err = errors.Join(err, server.Abort())
		}
	}
	return err
}
