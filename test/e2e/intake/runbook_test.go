package intake

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// pause stands for the moment that a person takes between two blocks: a running server finishes what it has.
const pause = `
while kill -0 "${SERVER:-}" 2>/dev/null && {
  [ "$(app -At -c 'SELECT count(*) FROM hookline_outbox.messages WHERE parked_reason IS NULL')" != 0 ] ||
  api /endpoints | jq -e 'any(.data[]; .health.pending > 0)' >/dev/null; }; do sleep 0.05; done
`

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestTheRunbookWorksAsWritten(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "psql", "curl", "jq", "openssl"} {
		if _, err := exec.LookPath(program); err != nil {
			pgtest.SkipOutsideCI(t, program+" is not installed")
		}
	}
	app := connect(t, pgtest.NewDatabase(t))
	app.run(`DROP ROLE IF EXISTS app; CREATE ROLE app; CREATE TABLE orders (id bigint PRIMARY KEY, status text, card text);
		INSERT INTO orders SELECT generate_series(1, 3), 'new', '4242'`)
	receiver, slack := blackbox.NewReceiver(t).SkipVerifying(), blackbox.NewReceiver(t).SkipVerifying()
	address := fmt.Sprintf("127.0.0.1:%d", freePort(t))

	ctx, cancel := context.WithTimeout(t.Context(), 3*blackbox.Timeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-euc", `trap 'kill -KILL "${SERVER:-}" 2>/dev/null || true' EXIT; `+strings.Join(codeBlocks(t, "runbook.md", "sh"), pause))
	shell.Dir, shell.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	for name, value := range blackbox.ServerEnv(t, Env{
		"PATH": filepath.Dir(blackbox.Binary(t)) + ":" + os.Getenv("PATH"), "HOOKLINE_LISTEN": address, "HOOKLINE_URL": "http://" + address,
		"APP_DATABASE_URL": app.url, "RECEIVER_URL": receiver.URL, "SLACK_URL": slack.URL,
	}) {
		shell.Env = append(shell.Env, name+"="+value)
	}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, want := range []string{
		`{"type":"orders.check","status":"succeeded"`, `"record":{"id":1,"status":"paid"}`, "2 rows are parked",
		"Queued 1 parked row.", "Discarded 1 parked row.", "no node is delivering", "1 row waits", `"matched":0`, "DELETE 1",
	} {
		require.Contains(t, string(output), want)
	}
	var types []string
	for _, request := range receiver.Requests() {
		types = append(types, request.Get("type").String())
	}
	require.ElementsMatch(t, slices.Concat([]string{"orders.check", "orders.update"}, slices.Repeat([]string{"orders.backfill"}, 3),
		[]string{"orders.refunded", "orders.update"}), types)
	require.Equal(t, 2, slack.Count())
	require.Equal(t, "deploy.failed", slack.Requests()[1].Get("text").String())
	app.run(`UPDATE orders SET status = 'still writable'`)
}
