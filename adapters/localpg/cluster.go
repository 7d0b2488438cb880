package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

const (
	superuser = "hookline"
	// noCluster is the major version of a folder that has no data yet.
	noCluster = 0
)

// dataMajor returns the major version of PostgreSQL that wrote the data.
func (f *folder) dataMajor() (int, error) {
	if _, err := os.Lstat(f.join(dataName)); errors.Is(err, fs.ErrNotExist) {
		return noCluster, nil
	}
	version, err := os.ReadFile(f.join(dataName, "PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("%w: run Hookline as the user who created this folder", err)
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	if major <= 0 {
		return 0, fmt.Errorf("%s has no readable PG_VERSION: restore it from a backup, or move it away to start empty", f.join(dataName))
	}
	return major, nil
}

// createCluster runs initdb aside and renames the result, so that an
// interrupted run never looks like data.
func createCluster(ctx context.Context, f *folder, binaries binaries, durable bool) error {
	staging := f.join(stagingName)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := f.account.mkdir(staging); err != nil {
		return err
	}
	arguments := []string{
		"--pgdata", f.childPath(stagingName), "--username", superuser,
		"--auth-local", "trust", "--auth-host", "scram-sha-256",
		// The C locale keeps indexes valid across upgrades of the C library.
		"--encoding", "UTF8", "--locale", "C", "--no-instructions",
	}
	if !durable {
		arguments = append(arguments, "--no-sync")
	}
	initdb, err := f.run(binaries.program("initdb"), arguments...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		_ = initdb.stop(fastShutdown) // It reports the interruption as a failure.
		return ctx.Err()
	case <-initdb.exited:
	}
	if initdb.err != nil {
		return f.explain("initdb", initdb.err)
	}
	if err := os.Rename(staging, f.join(dataName)); err != nil {
		return err
	}
	return f.handle.Sync()
}
