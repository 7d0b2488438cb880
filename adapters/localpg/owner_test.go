package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgbin"
)

// ownerVariable turns the test binary into a process that owns the server in that folder.
const ownerVariable = "LOCALPG_TEST_OWNER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerVariable); dir != "" {
		if err := own(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	pgbin.PutOnPath()
	m.Run()
	if blankData != "" {
		_ = os.RemoveAll(filepath.Dir(blankData))
	}
}

// own prints the URL, acknowledges Ctrl-C, and stops the server when its input ends.
func own(dir string) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	server, err := Start(context.Background(), unsynced(dir))
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	go func() { fmt.Println(<-interrupts) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
	return server.Stop()
}

type owner struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Scanner
}

func startOwner(t *testing.T, dir string) (owner, string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), ownerVariable+"="+dir)
	command.Stderr = os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Like a shell's foreground job.
	input, err := command.StdinPipe()
	require.NoError(t, err)
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	lines := bufio.NewScanner(output)
	require.True(t, lines.Scan())
	return owner{command, input, lines}, lines.Text()
}

func quiet(options Options) Options {
	options.Log = slog.New(slog.DiscardHandler)
	return options
}

func postgresLockHeld(dir string) bool {
	lock := flock.New(filepath.Join(dir, postgresLockName))
	defer lock.Close()
	taken, _ := lock.TryLock()
	return !taken
}

func replacePID(t *testing.T, path string, pid int) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(content), "\n")
	require.NoError(t, os.WriteFile(path, []byte(strconv.Itoa(pid)+"\n"+rest), 0o600))
}

func TestCtrlCLeavesTheServerUpForTheDrain(t *testing.T) {
	owner, url := startOwner(t, existingDir(t))
	require.NoError(t, syscall.Kill(-owner.Process.Pid, syscall.SIGINT))
	require.True(t, owner.output.Scan())

	writeNote(t, url)
	require.NoError(t, owner.input.Close())
	require.NoError(t, owner.Wait())
}

func TestStartRightAfterTheOwnerWasKilled(t *testing.T) {
	dir := existingDir(t)
	owner, url := startOwner(t, dir)
	writeNote(t, url)
	require.NoError(t, owner.Process.Kill())

	requireNote(t, start(t, unsynced(dir)).URL())
	require.Error(t, owner.Wait())
}

func TestServerEndsWithItsKilledOwner(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux signals a child when its parent dies")
	}
	dir := existingDir(t)
	owner, _ := startOwner(t, dir)
	require.True(t, postgresLockHeld(dir))
	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	require.Eventually(t, func() bool { return !postgresLockHeld(dir) }, timeLimit, pollInterval)
}

func TestStartStopsAnOrphan(t *testing.T) {
	options := unsynced(existingDir(t))
	orphan := start(t, options)
	writeNote(t, orphan.URL())
	// This is all that the owner's death does on macOS.
	require.NoError(t, orphan.folder.release())

	requireNote(t, start(t, options).URL())
	<-orphan.Exited()
}

func TestEverythingAlsoWorksForAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the tests already run as an ordinary user")
	}
	ordinary, err := systemAccount()
	require.NoError(t, err)
	home := tempDir(t)
	require.NoError(t, ordinary.own(home))
	// The test binary lies in a folder that only root can enter.
	binary, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)
	copied := filepath.Join(home, "localpg.test")
	require.NoError(t, os.WriteFile(copied, binary, 0o755))

	command := ordinary.command(t.Context(), copied, "-test.v")
	command.Env = append(command.Env, "HOME="+home)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: TestServerIsDurablePrivateAndKeepsItsData")
}
