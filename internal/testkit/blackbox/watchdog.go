package blackbox

import (
	"io"
	"os/exec"
	"syscall"
)

// watchdog runs a command when this process ends, even by a panic or kill -9:
// the kernel then closes the pipe that it reads.
type watchdog struct {
	shell    *exec.Cmd
	lifeline io.Writer
}

func newWatchdog(command ...string) (*watchdog, error) {
	args := append([]string{"-c", `read -r _ || "$@"`, "blackbox-watchdog"}, command...)
	shell := exec.Command("/bin/sh", args...) //nolint:noctx // It has to outlive this process.
	// In its own session it survives a signal to the tests' process group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watchdog{shell: shell, lifeline: lifeline}, shell.Start()
}

// dismiss ends the watchdog without running its command.
func (w *watchdog) dismiss() {
	_, _ = io.WriteString(w.lifeline, "\n")
	_ = w.shell.Wait()
}
