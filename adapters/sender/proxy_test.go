package sender_test

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

// proxied is a Sender behind a proxy that forwards nothing: it answers 200 itself, and refuses tunnels.
type proxied struct {
	*sender.Sender
	asked atomic.Int64
	// dns answers for now. While it is nil, nothing does.
	dns atomic.Pointer[net.Resolver]
}

func newProxied(t *testing.T, allowed ...netip.Prefix) *proxied {
	t.Helper()
	t.Parallel()
	p := new(proxied)
	proxy := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		if p.asked.Add(1); r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	p.Sender = newSender(t, sender.Options{
		AllowHTTP: true, AllowNetworks: allowed, Proxy: &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()},
		Resolver: &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if dns := p.dns.Load(); dns != nil {
				return dns.Dial(ctx, network, address)
			}
			<-ctx.Done()
			return nil, ctx.Err()
		}},
	})
	return p
}

func TestAProxyIsNotAskedForANameThatIsPrivateHere(t *testing.T) {
	p := newProxied(t)
	p.dns.Store(stubResolver(dnsmessage.RCodeNameError))
	requireOK(t, p.Send(t.Context(), post("http://receiver.test"))) // which leaves a connection to the proxy open

	for _, code := range []dnsmessage.RCode{dnsmessage.RCodeSuccess, dnsmessage.RCodeServerFailure} {
		p.dns.Store(stubResolver(code))
		for _, address := range []string{"http://receiver.test", "https://receiver.test", "https://RECEIVER.test:8443", "http://bücher.test"} {
			requireFailure(t, "private", p.Send(t.Context(), post(address)))
		}
	}
	assert.Equal(t, int64(1), p.asked.Load())
	requireOK(t, p.Send(t.Context(), post("http://never-resolved.test")))
}

func TestAProxyIsAskedForANameInAnAllowedNetwork(t *testing.T) {
	p := newProxied(t, loopback...)
	p.dns.Store(stubResolver(dnsmessage.RCodeSuccess))
	requireOK(t, p.Send(t.Context(), post("http://receiver.test")))
	requireOK(t, p.Send(t.Context(), post("http://localhost")))
	requireFailure(t, "proxy answered 403", p.Send(t.Context(), post("https://receiver.test")))
}

func TestAProxyStillWorksWhereDNSIsSilent(t *testing.T) {
	p := newProxied(t)
	p.GiveUpLookupsAfter(time.Hour)
	hurried := post("http://other.test")
	hurried.Timeout = 10 * time.Millisecond
	requireFailure(t, "timeout", p.Send(t.Context(), hurried))
	assert.Zero(t, p.asked.Load(), "a short timeout does not skip the check")

	p.GiveUpLookupsAfter(time.Millisecond)
	requireOK(t, p.Send(t.Context(), post("http://receiver.test")))
	p.GiveUpLookupsAfter(time.Hour)
	requireOK(t, p.Send(t.Context(), post("http://receiver.test"))) // without waiting again
}

func TestConnectionsThroughAProxyThatSpeaksTLSAreKeptForTheirTenant(t *testing.T) {
	for _, p := range protocols {
		r := startReceiver(t, p, accept)
		proxy := startReceiver(t, http1OverTLS, func(w http.ResponseWriter, request *http.Request) {
			if accept(w, request); request.Method == http.MethodConnect {
				_ = tunnel(t.Context(), w, r.Listener.Addr().String())
			}
		})
		s := proxy.sender(t, sender.Options{Proxy: &url.URL{Scheme: "https", Host: proxy.Listener.Addr().String()}})
		for _, tenant := range []engine.Tenant{"a", "b", "a", "b"} {
			requireOK(t, s.Send(t.Context(), postAs(tenant, 1, r.URL)))
		}
		assert.Equal(t, int64(2), proxy.accepted.Load(), p)
	}
}
