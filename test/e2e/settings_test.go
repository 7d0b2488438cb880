package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestNoStartWithAMissingOrWrongKey(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	tenant.Endpoint(receiver)
	server.Stop()

	for name, c := range map[string]struct{ variable, value, remedy string }{
		"no admin key":             {"HOOKLINE_API_KEY", "", "openssl rand"},
		"short admin key":          {"HOOKLINE_API_KEY", "hunter2", "24"},
		"no encryption key":        {"HOOKLINE_ENCRYPTION_KEY", "", "openssl rand"},
		"malformed encryption key": {"HOOKLINE_ENCRYPTION_KEY", "bm90IDMyIGJ5dGVz", "32"},
		"another encryption key":   {"HOOKLINE_ENCRYPTION_KEY", blackbox.NewKey(), "add that key"},
	} {
		t.Run(name, func(t *testing.T) {
			start := blackbox.Command{Args: []string{"serve"}, Env: server.Env.With(Env{c.variable: c.value})}.Run(t)
			require.Positive(t, start.ExitCode())
			require.Contains(t, start.Stderr(), c.variable)
			require.Contains(t, start.Stderr(), c.remedy)
			require.NotContains(t, start.Stderr(), `"listening"`)
			if c.value != "" {
				require.NotContains(t, start.Output(), c.value)
			}
		})
	}

	server.Restart()
	receiver.WaitAccepted(publishOne(tenant))
}

func TestTheEncryptionKeyRotates(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	tenant.Endpoint(receiver, J{"headers": J{"X-Token": "sesame"}})
	oldKey, newKey := server.Env["HOOKLINE_ENCRYPTION_KEY"], blackbox.NewKey()
	for _, keys := range []string{newKey + "," + oldKey, newKey} {
		server.Stop()
		server.Restart(Env{"HOOKLINE_ENCRYPTION_KEY": keys})
		receiver.WaitAccepted(publishOne(tenant))
	}
	require.Equal(t, "sesame", receiver.Requests()[1].Header.Get("X-Token"))

	server.Stop()
	withOldKey := blackbox.Command{Args: []string{"serve"}, Env: server.Env.With(Env{"HOOKLINE_ENCRYPTION_KEY": oldKey})}
	require.Positive(t, withOldKey.Run(t).ExitCode())
}

func TestSecretsAreReadFromFiles(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	tenant.Endpoint(receiver)
	server.Stop()

	fromFiles := Env{}
	for _, name := range []string{"HOOKLINE_API_KEY", "HOOKLINE_ENCRYPTION_KEY", "HOOKLINE_DATABASE_URL"} {
		path := filepath.Join(t.TempDir(), "secret")
		require.NoError(t, os.WriteFile(path, []byte(server.Env[name]+"\n"), 0o600))
		fromFiles[name], fromFiles[name+"_FILE"] = "", path
	}
	server.Restart(fromFiles)
	receiver.WaitAccepted(publishOne(tenant))
}

func TestWithDeliveryOffMessagesAreAcceptedAndShownButNotSent(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_DELIVERY": "off"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver)
	ids := publishMany(tenant, 3)
	endpoint.WaitField("health.pending", "3")
	require.False(t, endpoint.Post("/test", J{}).Get("success").Bool())
	server.Stop()
	require.Zero(t, receiver.Connections())

	server.Restart(Env{"HOOKLINE_DELIVERY": "on"})
	receiver.WaitAccepted(ids...)
}

func TestAnEndpointThatOnlyFailsIsDisabledAfterTheSetTime(t *testing.T) {
	t.Parallel()
	tenant := blackbox.Start(t, Env{"HOOKLINE_DISABLE_AFTER": "1s"}).Tenant(t)
	receiver := blackbox.NewReceiver(t, broken)
	endpoint := tenant.Endpoint(receiver, noBreaker, retries(times(100, "100ms")...))
	publishOne(tenant)
	endpoint.WaitField("disabled_reason", "failing")
	attempts := endpoint.WaitDeliveries("disabled")[0].Attempts
	last := attempts[len(attempts)-1]
	require.GreaterOrEqual(t, last.StartedAt.Sub(attempts[0].StartedAt)+time.Duration(last.DurationMS+1)*time.Millisecond, time.Second)

	// Resuming forgets the past: one more failure does not disable it again.
	receiver.Script(broken, ok)
	endpoint.Update(active)
	endpoint.WaitDeliveries("succeeded")
}

func TestThePayloadLimitIsASetting(t *testing.T) {
	t.Parallel()
	checkPayloadLimit(t, blackbox.Start(t, Env{"HOOKLINE_MAX_PAYLOAD": "2048"}).Tenant(t), 2048)
}

// gauge answers 200 after a delay, and remembers the most requests that it held at once.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) answer(w http.ResponseWriter, r *blackbox.Request) {
	g.add(1)
	time.Sleep(20 * time.Millisecond)
	g.add(-1)
	ok(w, r)
}

func (g *gauge) add(change int) (peak int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += change
	g.peak = max(g.peak, g.now)
	return g.peak
}

func TestRequestsInFlightAreLimitedPerNode(t *testing.T) {
	const limit, endpoints, messages = 4, 8, 10
	t.Parallel()
	tenant := blackbox.Start(t, Env{"HOOKLINE_MAX_IN_FLIGHT": "4"}).Tenant(t)
	var inFlight gauge
	receiver := blackbox.NewReceiver(t, inFlight.answer)
	for range endpoints {
		tenant.Endpoint(receiver, J{"max_in_flight": 8})
	}
	publishMany(tenant, messages)
	receiver.WaitRequests(endpoints * messages)
	require.LessOrEqual(t, inFlight.add(0), limit)
	require.Greater(t, inFlight.add(0), 1)
}

func TestEndpointDefaultsApplyAtCreation(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_ENDPOINT_DEFAULTS": `{"format":"raw","timeout":"30s",` +
		`"retry":{"schedule":["1m","5m","15m","1h","4h"],"stop_on_4xx":true}}`})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t)
	endpoint := tenant.Endpoint(receiver, J{"timeout": "5s"})
	server.Stop()
	server.Restart(Env{"HOOKLINE_ENDPOINT_DEFAULTS": ""})

	stored := endpoint.Read()
	require.Equal(t, "5s", stored.Str("timeout"))
	require.JSONEq(t, `["1m","5m","15m","1h","4h"]`, stored.Get("retry.schedule").Raw)
	require.True(t, stored.Get("retry.stop_on_4xx").Bool())
	tenant.Publish("order.paid", `"bare"`)
	require.Equal(t, `"bare"`, string(receiver.WaitRequests(1)[0].Body))
	require.Equal(t, "standard", tenant.Endpoint(receiver).Read().Str("format"))
}

func TestTheGuardKeepsAttemptsFromPrivateAddresses(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	var endpoints []blackbox.Endpoint
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		endpoints = append(endpoints, tenant.Endpoint(receiver, retries(), J{"url": strings.Replace(receiver.URL, "127.0.0.1", host, 1)}))
	}
	server.Stop()
	server.Restart(Env{"HOOKLINE_ALLOW_NETWORKS": "", "HOOKLINE_ALLOW_HTTP": "true"})

	tenant.Post("/endpoints", J{"url": receiver.URL}).Expect(http.StatusUnprocessableEntity)
	publishOne(tenant)
	for _, endpoint := range endpoints {
		require.Contains(t, endpoint.WaitDeliveries("failed")[0].Attempts[0].Error, "HOOKLINE_ALLOW_NETWORKS")
		require.False(t, endpoint.Post("/test", J{}).Expect(http.StatusOK).Get("success").Bool())
	}
	require.Zero(t, receiver.Connections())
}

func TestTheVersionIsPrintedByCommandAndByFlag(t *testing.T) {
	t.Parallel()
	for _, argument := range []string{"version", "--version"} {
		require.Regexp(t, `^hookline \S+\n$`, blackbox.Command{Args: []string{argument}}.Run(t).Stdout())
	}
}
