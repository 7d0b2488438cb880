package hookline_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newConfig(t *testing.T) hookline.Config {
	t.Helper()
	return hookline.Config{
		DatabaseURL: pgtest.NewMigratedDatabase(t), APIKey: blackbox.NewKey(), EncryptionKey: blackbox.NewKey(),
		AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		PollInterval:  50 * time.Millisecond, Logger: slog.New(slog.DiscardHandler),
	}
}

// embedded is an engine on the mux and the server of a program.
type embedded struct {
	*hookline.Engine
	url    string
	admin  blackbox.Client
	tenant blackbox.Tenant
}

// embed ends the context of Start at once, as the engine must outlive it.
func embed(t *testing.T, config hookline.Config) *embedded {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	engine, err := start(ctx, t, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close(context.WithoutCancel(t.Context()))) })

	mux := http.NewServeMux()
	mux.Handle("/", engine.Handler())
	mux.HandleFunc("/own", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &embedded{
		Engine: engine, url: server.URL,
		admin:  blackbox.ClientAt(t, server.URL).WithToken(engine.APIKey()),
		tenant: blackbox.TenantAt(t, server.URL, engine.APIKey(), "acme"),
	}
}

// start labels the goroutines of the engine with the test's name.
func start(ctx context.Context, t *testing.T, config hookline.Config) (engine *hookline.Engine, err error) {
	t.Helper()
	pprof.Do(ctx, pprof.Labels("engine", t.Name()), func(ctx context.Context) { engine, err = hookline.Start(ctx, config) })
	return engine, err
}

// goroutines returns the stacks of those that the test's engines run.
func goroutines(t *testing.T) (stacks string) {
	t.Helper()
	var all strings.Builder
	require.NoError(t, pprof.Lookup("goroutine").WriteTo(&all, 1))
	for stack := range strings.SplitSeq(all.String(), "\n\n") {
		if strings.Contains(stack, `"engine":"`+t.Name()+`"`) {
			stacks += stack + "\n\n"
		}
	}
	return stacks
}

func requireNothingLeft(t *testing.T, config hookline.Config) {
	t.Helper()
	blackbox.WaitEqual(t, "", "the goroutines to end", func() string { return goroutines(t) })
	blackbox.WaitEqual(t, "0", "the sessions to end", func() string {
		return query(t, config, `SELECT count(*)::text FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)
	})
	require.Equal(t, "0", query(t, config, `SELECT count(*)::text FROM hookline.nodes`))
}

func query(t *testing.T, config hookline.Config, statement string) (result string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), config.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.QueryRow(t.Context(), statement).Scan(&result))
	return result
}

func (e *embedded) publish() string { return e.tenant.Publish("invoice.paid", `{"amount":4200}`) }

// deliverOne returns the receiver, which has verified the signature.
func (e *embedded) deliverOne(t *testing.T) *blackbox.Receiver {
	t.Helper()
	receiver := blackbox.NewReceiver(t)
	e.tenant.Endpoint(receiver)
	receiver.WaitAccepted(e.publish())
	return receiver
}
