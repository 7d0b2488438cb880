package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// balancer takes its servers in turn, over connections that it keeps alive, and never tries a request twice.
// It drops a server after three failed polls of /readyz.
type balancer struct {
	url      string
	servers  []*blackbox.Server
	failures []atomic.Int64
	turn     atomic.Int64
}

func startBalancer(t *testing.T, servers ...*blackbox.Server) *balancer {
	t.Helper()
	b := &balancer{servers: servers, failures: make([]atomic.Int64, len(servers))}
	front := httptest.NewServer(&httputil.ReverseProxy{Transport: &http.Transport{}, Rewrite: b.choose})
	t.Cleanup(front.Close)
	b.url = front.URL
	for i, server := range servers {
		poller := server.Admin(t)
		t.Cleanup(repeat(50*time.Millisecond, func() {
			if reply, err := poller.Try(http.MethodGet, "/readyz", nil); err == nil && reply.Status == http.StatusOK {
				b.failures[i].Store(0)
			} else {
				b.failures[i].Add(1)
			}
		}))
	}
	return b
}

func (b *balancer) uses(server int) bool { return b.failures[server].Load() < 3 }

func (b *balancer) choose(r *httputil.ProxyRequest) {
	first := int(b.turn.Add(1))
	for i := range b.servers {
		if next := (first + i) % len(b.servers); b.uses(next) {
			target, _ := url.Parse(b.servers[next].URL())
			r.SetURL(target)
			return
		}
	}
}

// repeat runs step, with a pause after each time, until it is stopped.
func repeat(pause time.Duration, step func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pause) {
			step()
		}
	})
	return func() { cancel(); running.Wait() }
}

func TestARollingRestartBehindABalancerRefusesNothing(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) { // the servers would inherit a nohup of the tests
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	first := blackbox.Start(t, Env{"HOOKLINE_UNREADY_PERIOD": "", "HOOKLINE_SHUTDOWN_TIMEOUT": "10s"})
	b := startBalancer(t, first, first.Peer())
	tenant, receiver := blackbox.TenantAt(t, b.url, first.Env["HOOKLINE_API_KEY"], "acme"), blackbox.NewReceiver(t)
	tenant.Endpoint(receiver)
	var accepted []string
	stopPublishing := repeat(10*time.Millisecond, func() {
		reply, err := tenant.Try(http.MethodPost, "/messages", `{"type":"order.paid","data":1}`)
		if assert.NoError(t, err) && assert.Equal(t, http.StatusAccepted, reply.Status) {
			accepted = append(accepted, reply.Str("id"))
		}
	})
	defer stopPublishing()

	for i, stop := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		b.servers[i].Signal(stop)
		b.servers[i].WaitOutput(`"msg":"stopping"`)
		b.servers[i].Signal(syscall.SIGHUP) // as from a terminal that closes
		require.Zero(t, b.servers[i].ExitCode())
		b.servers[i].Restart()
		blackbox.Wait(t, "the balancer to take the server back", func() bool { return b.uses(i) })
	}
	stopPublishing()
	receiver.WaitAccepted(accepted...)
	require.Equal(t, slices.Sorted(slices.Values(accepted)), slices.Sorted(slices.Values(receiver.IDs())))
}

// Each of these servers would wait for twelve minutes.
func TestAStopDoesNotWaitWithoutABalancer(t *testing.T) {
	t.Parallel()
	env := blackbox.ServerEnv(t, Env{"HOOKLINE_UNREADY_PERIOD": "", "HOOKLINE_SHUTDOWN_TIMEOUT": "1h"})
	start := func(program string, args ...string) (*blackbox.Process, *url.URL) {
		process := blackbox.Command{Program: program, Args: args, Env: env}.Start(t)
		address, err := url.Parse(process.WaitOutput(`"msg":"listening".*?"url":"([^"]+)"`)[1])
		require.NoError(t, err)
		return process, address
	}

	server, address := start("nohup", blackbox.Binary(t), "serve")
	server.Signal(syscall.SIGHUP)
	require.Zero(t, blackbox.Command{Args: []string{"ready", "--listen", address.Host}}.Run(t).ExitCode())
	require.NotContains(t, server.Stderr(), "stopping", "under nohup")
	server.Stop()

	for command, stop := range map[string]syscall.Signal{"serve": syscall.SIGINT, "dev": syscall.SIGTERM} {
		server, address := start("", command)
		blackbox.ClientAt(t, address.String()).Get("/readyz").Expect(http.StatusOK)
		server.Signal(stop)
		require.Zero(t, server.ExitCode(), command)
	}
}
