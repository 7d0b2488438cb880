package pgtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript waits for its input to close, which the kernel sees to however the tests end.
const watchdogScript = `
read -r _
for pidfile in "$1"/*/data/postmaster.pid; do
	[ -f "$pidfile" ] && read -r pid <"$pidfile" && kill -QUIT "$pid"
	for _ in 1 2 3 4 5 6 7 8 9 10; do [ -f "$pidfile" ] && sleep 1; done
done
for link in "$1"/*/socket; do [ -L "$link" ] && rmdir "$(readlink "$link")"; done
rm -rf "$1" || { sleep 2; rm -rf "$1"; }
`

// scratch is the folder of all this process's servers.
var scratch scratchFolder

type scratchFolder struct {
	mu       sync.Mutex
	path     string
	watchdog *exec.Cmd
	lifeline io.Closer
}

// newServerDir returns an empty folder that the watchdog will clear away.
func (s *scratchFolder) newServerDir() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchdog == nil {
		if err := s.create(); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.path, "")
}

func (s *scratchFolder) create() error {
	path, err := os.MkdirTemp(memoryFolder(), "hookline-pgtest-")
	if err != nil {
		return err
	}
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "pgtest-watchdog", path) //nolint:noctx // It has to outlive this process.
	// In its own session it survives a signal to the tests' process group.
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.path, s.watchdog, s.lifeline = path, watchdog, lifeline
	return nil
}

// remove has the watchdog do its work now, and waits for it.
func (s *scratchFolder) remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchdog == nil {
		return nil
	}
	return errors.Join(s.lifeline.Close(), s.watchdog.Wait())
}

// memoryFolder returns a roomy file system in memory, where a database's hundreds
// of files are cheaper. Without one, or if TMPDIR makes the choice, it returns "".
func memoryFolder() string {
	const folder, room = "/dev/shm", 6 << 30
	var status syscall.Statfs_t
	if os.Getenv("TMPDIR") != "" || syscall.Statfs(folder, &status) != nil || status.Bavail*uint64(status.Bsize) < room {
		return ""
	}
	return folder
}
