package sender_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

func TestConnectionsBelongToOneTenant(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.RemoteAddr) })
			s := r.sender(t, sender.Options{})
			from := func(tenant engine.Tenant) string { return string(s.Send(t.Context(), postAs(tenant, 1, r.URL)).Body) }
			first, second := from("a"), from("b")
			assert.NotEqual(t, first, second)
			assert.Equal(t, []string{first, second}, []string{from("a"), from("b")})
		})
	}
}

func TestASessionIsResumedByItsTenantAlone(t *testing.T) {
	r := startReceiver(t, http1OverTLS, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		_, _ = fmt.Fprint(w, r.TLS.DidResume)
	})
	s := r.sender(t, sender.Options{})
	var resumed []string
	for endpoint, tenant := range []engine.Tenant{"a", "b", "a", "b"} {
		resumed = append(resumed, string(s.Send(t.Context(), postAs(tenant, byte(endpoint), r.URL)).Body))
	}
	assert.Equal(t, []string{"false", "false", "true", "true"}, resumed)
}

func TestAHandlerThatAnswersAndWorksOnHoldsUpNoOtherEndpoint(t *testing.T) {
	for _, p := range versionOne {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, func(w http.ResponseWriter, r *http.Request) {
				if accept(w, r); r.URL.Path == "/works" {
					w.Header().Set("Content-Length", "0")
					_ = http.NewResponseController(w).Flush()
					<-t.Context().Done()
				}
			})
			s := r.sender(t, sender.Options{})
			requireOK(t, s.Send(t.Context(), postAs("a", 1, r.URL+"/works")))
			requireOK(t, s.Send(t.Context(), postAs("b", 2, r.URL)))
			requireOK(t, s.Send(t.Context(), postAs("a", 3, r.URL)))
		})
	}
}

func TestManyEndpointsOnOneHostNeedFewConnections(t *testing.T) {
	for p, most := range map[protocol]int64{http1: 17, http2: 1} {
		r := startReceiver(t, p, accept)
		s := r.sender(t, sender.Options{})
		for endpoint := range byte(100) {
			requireOK(t, s.Send(t.Context(), postAs("a", endpoint, r.URL)))
		}
		assert.Equal(t, most, r.accepted.Load(), p)
	}
}

func TestATenantWithManyHostsEvictsItsOwnConnections(t *testing.T) {
	for name, options := range map[string]sender.Options{"count": {MaxIdleConnections: 16}, "bytes": {MaxIdleBytes: 128 << 10}} {
		quiet, loud := startReceiver(t, http1, accept), startReceiver(t, http1, accept)
		options.AllowHTTP, options.Resolver = true, stubResolver(dnsmessage.RCodeSuccess)
		s := quiet.sender(t, options)
		requireOK(t, s.Send(t.Context(), postAs("quiet", 1, quiet.URL)))
		for host := range 40 {
			requireOK(t, s.Send(t.Context(), postAs("loud", 2, "http://h"+strconv.Itoa(host)+".test:"+loud.port())))
		}
		requireOK(t, s.Send(t.Context(), postAs("quiet", 1, quiet.URL)))
		assert.Equal(t, int64(1), quiet.accepted.Load(), name)
		eventually(t, func() bool { return loud.open.Load() == 15 })
	}
}

func TestWaitingForATurnIsTheTenantsOwnAndNotTheReceiversTime(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	r := startReceiver(t, http2, accept)
	s := r.sender(t, sender.Options{})
	release := s.TakeAllTurns("loud")
	answers := make(chan engine.Answer, 2)
	for range cap(answers) { // one dials, and one waits for that
		request := postAs("loud", 1, r.URL)
		request.Timeout = timeout
		go func() { answers <- s.Send(t.Context(), request) }()
	}
	requireOK(t, s.Send(t.Context(), postAs("quiet", 2, r.URL)))
	require.Never(t, func() bool { return len(answers) > 0 }, timeout+timeout/10, timeout/10)
	release()
	for range cap(answers) {
		answer := <-answers
		requireOK(t, answer)
		assert.Greater(t, answer.Queued, timeout/2)
	}
}

func TestSilentHostsAndNameServersHoldNoTurn(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	var asked atomic.Int64
	r := startReceiver(t, http2, accept)
	s := r.sender(t, sender.Options{Resolver: &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		asked.Add(1)
		<-ctx.Done()
		return nil, ctx.Err()
	}}})
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	send := func(n int, url string) {
		request := postAs("a", 0, url)
		request.Endpoint, request.Timeout = engine.EndpointID{1, byte(n), byte(n >> 8)}, time.Hour
		group.Go(func() { s.Send(ctx, request) })
	}

	for n := range 16*runtime.GOMAXPROCS(0) + 1 {
		send(n, "https://"+silent.Addr().String())
		connection, err := silent.Accept()
		require.NoError(t, err)
		t.Cleanup(func() { _ = connection.Close() })
		_, err = connection.Read(make([]byte, 1))
		require.NoError(t, err, "its handshake has begun")
	}
	const names = 300
	for n := range names {
		send(n, "https://h"+strconv.Itoa(n)+".test.")
	}
	eventually(t, func() bool { return asked.Load() >= names })
	requireOK(t, s.Send(t.Context(), postAs("a", 2, r.URL)))
}
