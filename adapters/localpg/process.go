package localpg

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// The postmaster's names for these signals.
const (
	fastShutdown      = syscall.SIGINT
	immediateShutdown = syscall.SIGQUIT
)

// process is a running child.
type process struct {
	command *exec.Cmd
	exited  chan struct{}
	err     error // set before exited is closed
}

func startProcess(command *exec.Cmd) (*process, error) {
	p := &process{command: command, exited: make(chan struct{})}
	endWithParent(command.SysProcAttr)
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that forked, so it has to outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			p.err = command.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("run %s: %w", command.Path, err)
	}
	return p, nil
}

func (p *process) pid() int { return p.command.Process.Pid }

// stop signals the process, more firmly each time it overstays, and returns its exit status.
func (p *process) stop(first syscall.Signal) error {
	for _, signal := range []syscall.Signal{first, immediateShutdown, syscall.SIGKILL} {
		_ = p.command.Process.Signal(signal) // It fails only if the process has ended.
		select {
		case <-p.exited:
			return p.err
		case <-time.After(shutdownLimit):
		}
	}
	return fmt.Errorf("process %d outlived SIGKILL", p.pid())
}
