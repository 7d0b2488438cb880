package hookline_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// buildOutside builds testdata/embedder as a module of its own. It starts from this
// module's requirements, so that all it needs is in the caches.
func buildOutside(t *testing.T) (program string) {
	t.Helper()
	const module = "github.com/hookline/hookline"
	checkout, err := os.Getwd()
	require.NoError(t, err)
	dir := t.TempDir()
	for _, path := range []string{"go.mod", "go.sum", "testdata/embedder/main.go"} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o600))
	}
	for _, arguments := range [][]string{
		{"mod", "edit", "-module=example.com/embedder", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + checkout},
		{"build", "-buildvcs=false", "-ldflags=-s -w"},
	} {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return filepath.Join(dir, "embedder")
}

func TestAModuleOutsideTheCheckoutDeliversASignedWebhook(t *testing.T) {
	t.Parallel()
	key := blackbox.NewKey()
	program := exec.CommandContext(t.Context(), buildOutside(t), pgtest.NewDatabase(t), key, blackbox.NewKey())
	program.Stderr = t.Output()
	_, err := program.StdinPipe()
	require.NoError(t, err)
	output, err := program.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, program.Start())
	t.Cleanup(func() { _ = program.Wait() })
	var address string
	_, err = fmt.Fscanln(output, &address)
	require.NoError(t, err)

	tenant, receiver := blackbox.TenantAt(t, "http://"+address, key, "acme"), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver)
	id := tenant.Publish("invoice.paid", `{"amount":4200}`)
	webhook := receiver.WaitRequests(1)[0]
	require.Equal(t, id, webhook.ID)
	require.NoError(t, webhook.Verify(receiver.Secret))
	require.JSONEq(t, `{"amount":4200}`, webhook.Get("data").Raw)

	require.NoError(t, program.Process.Signal(syscall.SIGTERM))
	require.EqualError(t, program.Wait(), "signal: terminated", "the engine must leave signals to the program")
}
