package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const pidFileName = "postmaster.pid"

// clearOrphans takes postgres.lock, stopping the server of a killed owner if
// one still holds it, and then removes the stale pid file. PostgreSQL would
// refuse to start if that pid had gone to a zombie or to another process.
func (f *folder) clearOrphans(ctx context.Context, log *slog.Logger) error {
	recorded := readPID(f.join(postgresLockName))
	if err := f.awaitPostgresLock(ctx, log); err != nil {
		return err
	}
	// A pid that was not recorded here belongs to a server started by hand.
	pidFile := f.join(dataName, pidFileName)
	if recorded != 0 && recorded == readPID(pidFile) {
		if err := os.Remove(pidFile); err != nil {
			return err
		}
	}
	return f.postgresLock.Truncate(0)
}

func (f *folder) awaitPostgresLock(ctx context.Context, log *slog.Logger) error {
	began := time.Now()
	var sent syscall.Signal
	for {
		// Not gofrs/flock: the children have to inherit this descriptor.
		err := syscall.Flock(int(f.postgresLock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		waited := time.Since(began)
		if waited > 2*shutdownLimit {
			return fmt.Errorf("postgres processes of an earlier run do not end: kill those that hold %s open", f.join(postgresLockName))
		}
		signal := fastShutdown
		if waited > shutdownLimit {
			signal = immediateShutdown
		}
		if pid := readPID(f.join(dataName, pidFileName)); pid != 0 && signal != sent {
			log.InfoContext(ctx, "stopping the private Postgres of an earlier run", "pid", pid)
			_ = syscall.Kill(pid, signal) // It may have ended by itself; the lock will tell.
			sent = signal
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (f *folder) recordPostmaster(pid int) error {
	if _, err := f.postgresLock.WriteAt([]byte(strconv.Itoa(pid)+"\n"), 0); err != nil {
		return err
	}
	return f.postgresLock.Sync()
}

// readPID returns the pid on a file's first line, or 0 if there is none.
func readPID(path string) int {
	content, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(content), "\n")
	pid, _ := strconv.Atoi(line)
	return max(pid, 0)
}
