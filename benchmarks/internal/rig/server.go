package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	startLimit   = time.Minute
	stopLimit    = time.Minute
	startPoll    = 5 * time.Millisecond
	logTailBytes = 2000
)

// A Server is a process of Hookline, of a baseline or of the sink.
type Server struct {
	URL string
	// ReadyAfter is the time from starting the process to the first 200 from /readyz.
	ReadyAfter time.Duration

	command *exec.Cmd
	logPath string
	exited  chan struct{}
	exitErr error
}

// StartServer runs a command and waits until it is ready. The process inherits the
// Go runtime's variables, but none of Hookline's or OpenTelemetry's: it has only those given.
func StartServer(ctx context.Context, command, variables []string, logPath string) (*Server, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := &Server{logPath: logPath, exited: make(chan struct{})}
	s.command = exec.Command(command[0], command[1:]...) //nolint:gosec,noctx // The harness built it, and Stop ends it.
	s.command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "HOOKLINE_") || strings.HasPrefix(variable, "OTEL_")
	}), variables...)
	s.command.Env = append(s.command.Env, "HOOKLINE_UNREADY_PERIOD=0") // the rig polls /readyz, and is no balancer
	s.command.Stdout, s.command.Stderr = log, log
	s.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started := time.Now()
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		s.exitErr = s.command.Wait()
		close(s.exited)
	}()
	if err := s.awaitReady(ctx); err != nil {
		s.Kill()
		return nil, s.Explain(err)
	}
	s.ReadyAfter = time.Since(started)
	return s, nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		if s.URL == "" {
			s.URL = s.loggedURL()
		}
		if s.URL != "" {
			if _, err := get(ctx, s.URL+"/readyz"); err == nil {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for the server to be ready: %w", ctx.Err())
		case <-s.exited:
			return errors.Join(errors.New("the server ended before it was ready"), s.exitErr)
		case <-time.After(startPoll):
		}
	}
}

func (s *Server) loggedURL() string {
	log, _ := os.ReadFile(s.logPath) // Without a log, the start times out.
	for line := range bytes.Lines(log) {
		var entry struct{ Msg, URL string }
		if json.Unmarshal(line, &entry) == nil && entry.Msg == "listening" {
			return entry.URL
		}
	}
	return ""
}

// Explain adds the end of the server's log to an error.
func (s *Server) Explain(err error) error {
	log, _ := os.ReadFile(s.logPath) // The error matters more than the log.
	return fmt.Errorf("%w\nthe server's log ends:\n%s", err, log[max(0, len(log)-logTailBytes):])
}

// CPU is the processor time used so far.
func (s *Server) CPU() (time.Duration, error) { return ProcessCPU(s.command.Process.Pid) }

// PeakMemory is the largest resident size since the process started, in bytes.
func (s *Server) PeakMemory() (uint64, error) {
	process, err := procfs.NewProc(s.command.Process.Pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return status.VmHWM, err
}

// Stop sends SIGTERM and expects a clean exit.
func (s *Server) Stop(ctx context.Context) error {
	defer s.Kill()
	if err := s.command.Process.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("stop the server: %w", err)
	}
	select {
	case <-s.exited:
		return s.exitErr
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(stopLimit):
		return fmt.Errorf("the server still ran %s after SIGTERM", stopLimit)
	}
}

// Kill ends the process if it still runs.
func (s *Server) Kill() {
	_ = s.command.Process.Kill() // It fails only if the process has ended.
	<-s.exited
}

var oneShot = http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := oneShot.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s answered %d", url, response.StatusCode)
	}
	return io.ReadAll(response.Body)
}
