package intake

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

func TestAnOperatorRunsABrokerSourceFromTheCommandLine(t *testing.T) {
	t.Parallel()
	const password = "the-password-of-the-broker"
	nats := brokertest.NATS(t, brokertest.Options{Credentials: broker.Credentials{Username: "ops", Password: password}})
	nats.CreateTopic("orders", 1)
	nats.Publish("orders", broker.Record{Body: []byte(`{"type":"paid"}`)}, broker.Record{Body: []byte(`{"kind":"sent"}`)}, broker.Record{Body: []byte("\x1b[2J")})
	server, receiver := blackbox.Start(t, Env{"HOOKLINE_POLL_INTERVAL": "50ms"}), blackbox.NewReceiver(t)
	tenant := server.TenantNamed(t, "acme")
	tenant.Endpoint(receiver)
	sources := func(args ...string) string {
		command := server.Command(append([]string{"sources", args[0], "-t", "acme"}, args[1:]...)...).Run(t)
		require.Zero(t, command.ExitCode(), command.Output())
		return strings.TrimSpace(command.Stdout())
	}
	id := sources("create", `{"type_pointer": "/type"}`, "--broker", strings.Replace(nats.URL(), "//", "//ops:wrong-"+password+"@", 1), "--topic", "orders")
	await := func(field, want string) {
		blackbox.WaitEqual(t, want, "the source's "+field, func() string { return tenant.Get("/sources/" + id).Str("consumption." + field) })
	}
	await("state", "failing")
	require.NotContains(t, sources("list")+sources("get", id), password)
	blackbox.Wait(t, "doctor to learn of it", func() bool {
		return strings.Contains(blackbox.Command{Args: []string{"doctor"}, Env: server.Env}.Run(t).Stdout(), id+` of tenant "acme" cannot consume`)
	})

	file := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte(password+"\n"), 0o600))
	sources("set", id, "--password-file", file)
	require.Equal(t, "paid", receiver.WaitRequests(1)[0].Get("type").Str)
	await("parked", "2")
	require.Regexp(t, `2 +.*one JSON value\n1 +.*nothing at /type`, sources("parked", id))
	require.Contains(t, sources("parked", id, "2"), `"\u001b[2J"`)
	require.Equal(t, "Discarded 1 parked record.", sources("discard", id, "2"))
	sources("set", id, `{"type_pointer": "/kind"}`, "--paused")
	diagnose(t, server.Env, 1, `warning +brokers .* is paused`, `problem +brokers .* has 1 parked record`, `ok +sources`)

	sources("set", id, "--no-paused")
	await("state", "consuming")
	require.Equal(t, "Queued 1 parked record.", sources("retry", id, "--all"))
	require.Equal(t, "sent", receiver.WaitRequests(2)[1].Get("type").Str)
	require.NotContains(t, server.Output(), password)
}
