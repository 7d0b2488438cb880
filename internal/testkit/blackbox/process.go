package blackbox

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// shownOutput is how many of a child's last bytes a failed test shows.
const shownOutput = 6 << 10

// disaster matches the Go runtime's reports of a data race or a crash.
var disaster = regexp.MustCompile(`(?m)^(WARNING: DATA RACE|panic: |fatal error: )`)

// Env holds environment variables. An empty value unsets one.
type Env map[string]string

// With returns a copy in which later values replace earlier ones.
func (e Env) With(changes ...Env) Env {
	merged := Env{}
	maps.Copy(merged, e)
	for _, change := range changes {
		maps.Copy(merged, change)
	}
	return merged
}

// Command describes one run of the binary. The child inherits only PATH and TMPDIR.
type Command struct {
	Args  []string
	Env   Env
	Stdin string
	// Program, unless it is empty, is run in place of this tree's binary.
	Program string
	// OpenFiles, unless it is zero, is the child's open-file limit.
	OpenFiles int
}

// Process is a running or finished child. It is killed when its test ends.
type Process struct {
	tb             testing.TB
	cmd            *exec.Cmd
	stdout, stderr capture
	exited         chan struct{}
}

// Run runs the command to its end, whatever its exit code.
func (c Command) Run(tb testing.TB) *Process {
	tb.Helper()
	p := c.Start(tb)
	p.ExitCode()
	return p
}

// Start starts the command and returns at once.
func (c Command) Start(tb testing.TB) *Process {
	tb.Helper()
	if c.Program == "" {
		c.Program = Binary(tb)
	}
	p := &Process{tb: tb, cmd: exec.Command(c.Program, c.Args...), exited: make(chan struct{})} //nolint:noctx // The cleanup ends it.
	if c.OpenFiles > 0 {
		p.cmd.Path, p.cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n "$0" && exec "$@"`, strconv.Itoa(c.OpenFiles)}, p.cmd.Args...)
	}
	dir, err := scratch()
	require.NoError(tb, err)
	home, err := os.MkdirTemp(dir, "home-") //nolint:usetesting // The watchdog clears this folder even after a kill.
	require.NoError(tb, err)
	require.NoError(tb, os.Chmod(home, 0o755))
	// The race detector would sleep for a second at each exit.
	base := Env{"PATH": os.Getenv("PATH"), "TMPDIR": os.Getenv("TMPDIR"), "HOME": home, "GORACE": "atexit_sleep_ms=0"}
	for name, value := range base.With(c.Env) {
		if value != "" {
			p.cmd.Env = append(p.cmd.Env, name+"="+value)
		}
	}
	p.cmd.Dir, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = home, strings.NewReader(c.Stdin), &p.stdout, &p.stderr
	// Linux shares out processors by session, and each Postgres backend has its own. In the tests'
	// session, a server's heartbeat would wait behind the work of all the others.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.cmd.WaitDelay = time.Second // A grandchild may keep the pipes open.
	require.NoError(tb, p.cmd.Start())
	tb.Cleanup(p.finish)

	guard, err := newWatchdog("kill", "-KILL", strconv.Itoa(p.PID()))
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait()
		if err == nil {
			guard.dismiss()
		}
	}()
	require.NoError(tb, err)
	return p
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout returns what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Output returns Stdout followed by Stderr.
func (p *Process) Output() string { return p.Stdout() + p.Stderr() }

// WaitOutput waits for a regular expression to match the output, and returns the match and its groups.
func (p *Process) WaitOutput(pattern string) []string {
	p.tb.Helper()
	expression := regexp.MustCompile(pattern)
	poll(func() bool { return p.Exited() || expression.MatchString(p.Output()) })
	match := expression.FindStringSubmatch(p.Output())
	require.NotNil(p.tb, match, "hookline never printed %s (exited: %t)", pattern, p.Exited())
	return match
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// ExitCode waits for the process to end. The code is -1 if a signal ended it.
func (p *Process) ExitCode() int {
	p.tb.Helper()
	Wait(p.tb, "hookline to exit", p.Exited)
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends a signal and returns at once.
func (p *Process) Signal(signal os.Signal) {
	p.tb.Helper()
	require.NoError(p.tb, p.cmd.Process.Signal(signal))
}

// Kill sends SIGKILL and waits for the end.
func (p *Process) Kill() {
	p.tb.Helper()
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop sends SIGTERM and requires exit code 0.
func (p *Process) Stop() {
	p.tb.Helper()
	p.Signal(syscall.SIGTERM)
	require.Zero(p.tb, p.ExitCode(), "exit code after SIGTERM")
}

// Freeze sends SIGSTOP.
func (p *Process) Freeze() {
	p.tb.Helper()
	p.Signal(syscall.SIGSTOP)
	// Its threads run on until each has been scheduled and has seen the signal.
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
	require.NoError(p.tb, err)
	require.True(p.tb, status.Stopped())
}

// Thaw sends SIGCONT.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

func (p *Process) finish() {
	_ = p.cmd.Process.Kill()
	<-p.exited
	output := p.Output()
	name := "hookline " + strings.Join(p.cmd.Args[1:], " ")
	if at := disaster.FindStringIndex(output); at != nil {
		p.tb.Errorf("%s raced or crashed:\n%s", name, output[at[0]:min(len(output), at[0]+shownOutput)])
	} else if p.tb.Failed() {
		p.tb.Logf("last output of %s (pid %d):\n%s", name, p.PID(), output[max(0, len(output)-shownOutput):])
	}
}

// capture is a buffer that can be read while it is written.
type capture struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.buffer.Write(data)
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.buffer.String()
}
