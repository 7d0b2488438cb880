package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	dataName         = "data"
	stagingName      = "data.unfinished"
	socketName       = "socket"
	ownerLockName    = "owner.lock"
	postgresLockName = "postgres.lock"
	logName          = "postgres.log"

	// ownerGrace lets a process that was just killed finish dying.
	ownerGrace = time.Second
	// quotedLogLines is how much of the log an error repeats.
	quotedLogLines = 8
)

// folder is the server's folder, claimed by this process.
type folder struct {
	path      string
	account   account
	ownerLock *flock.Flock

	// PostgreSQL's processes inherit these.
	handle, postgresLock, log *os.File
}

// claimFolder locks dir and clears away what a killed owner left running.
func claimFolder(ctx context.Context, dir string, log *slog.Logger) (*folder, error) {
	if dir == "" {
		return nil, errors.New("the private Postgres needs a folder: set HOOKLINE_DATA_DIR")
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{path: path, ownerLock: flock.New(filepath.Join(path, ownerLockName))}
	if err := f.lock(ctx); err != nil {
		return nil, err
	}
	if err := f.prepare(ctx, log); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare %s for the private Postgres: %w", path, err), f.release())
	}
	return f, nil
}

func (f *folder) lock(ctx context.Context) error {
	const remedy = "set HOOKLINE_DATA_DIR to a folder that this user can write"
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return fmt.Errorf("%w: %s", err, remedy)
	}
	grace, cancel := context.WithTimeout(ctx, ownerGrace)
	defer cancel()
	_, err := f.ownerLock.TryLockContext(grace, pollInterval)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w in %s: stop it, or set another HOOKLINE_DATA_DIR", ErrInUse, f.path)
	default:
		return fmt.Errorf("%w: %s", err, remedy)
	}
}

func (f *folder) prepare(ctx context.Context, log *slog.Logger) error {
	var err error
	if f.postgresLock, err = os.OpenFile(f.join(postgresLockName), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if err := f.clearOrphans(ctx, log); err != nil {
		return err
	}
	if f.account, err = chooseAccount(f.join(dataName)); err != nil {
		return err
	}
	if f.account.switched() {
		// The account may pass through to the folders it owns, and read nothing else.
		if err := os.Chmod(f.path, 0o711); err != nil {
			return err
		}
	}
	if f.handle, err = os.Open(f.path); err != nil {
		return err
	}
	if err := os.Rename(f.join(logName), f.join(logName+".previous")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.log, err = os.OpenFile(f.join(logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

func (f *folder) release() error {
	var err error
	for _, file := range []*os.File{f.handle, f.postgresLock, f.log} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return errors.Join(err, f.ownerLock.Unlock())
}

func (f *folder) join(names ...string) string {
	return filepath.Join(f.path, filepath.Join(names...))
}

// childPath is how a program begun by run names an entry of the folder.
func (f *folder) childPath(name string) string {
	if f.account.switched() && runtime.GOOS == "linux" {
		// The first of ExtraFiles. A lookup starts at the open folder, so the
		// account needs no rights on the ones above, such as /root.
		return "/proc/self/fd/3/" + name
	}
	return f.join(name)
}

// run begins one of PostgreSQL's programs, which shares postgres.lock with all its children.
func (f *folder) run(program string, arguments ...string) (*process, error) {
	command := f.account.command(context.Background(), program, arguments...)
	command.ExtraFiles = []*os.File{f.handle, f.postgresLock}
	command.Stdout, command.Stderr = f.log, f.log
	return startProcess(command)
}

// explain adds the end of the log to a program's exit status.
func (f *folder) explain(program string, exit error) error {
	if exit == nil {
		exit = errors.New("it was told to shut down")
	}
	log, _ := os.ReadFile(f.join(logName)) // Without it, the status is still worth reporting.
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	lines = lines[max(0, len(lines)-quotedLogLines):]
	return fmt.Errorf("%s ended (%w); %s says:\n%s", program, exit, f.join(logName), strings.Join(lines, "\n"))
}
