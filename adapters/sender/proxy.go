package sender

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// Where only the proxy can reach DNS, lookups may get no answer at all. After
	// waiting lookupTimeout for a name, attempts do without it for silenceMemory.
	lookupTimeout = 2 * time.Second
	silenceMemory = 30 * time.Second
	maxNamesKept  = 4096
)

// proxyGuard judges the names that an egress proxy is about to resolve.
type proxyGuard struct {
	guard    guard
	resolver *net.Resolver
	timeout  time.Duration
	names    *lru.Cache[string, lastLookup]
}

type lastLookup struct {
	// private holds until DNS says otherwise, or trying often enough would find a lookup that fails.
	private bool
	givenUp time.Time
}

func newProxyGuard(g guard, resolver *net.Resolver) *proxyGuard {
	names, _ := lru.New[string, lastLookup](maxNamesKept) // fails only for a size below 1
	return &proxyGuard{guard: g, resolver: resolver, timeout: lookupTimeout, names: names}
}

// check takes a host that has passed checkHost, which has judged addresses and localhost.
func (p *proxyGuard) check(ctx context.Context, host string) error {
	host = strings.ToLower(host)
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return nil
	}
	if last, _ := p.names.Get(host); time.Since(last.givenUp) < silenceMemory {
		return nil
	}
	// The lookup may outlast the attempt: a tenant chooses that timeout, and must not cut the check short with it.
	lookup, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.timeout)
	verdict := make(chan error, 1)
	go func() {
		defer cancel()
		verdict <- p.lookUp(lookup, host)
	}()
	select {
	case err := <-verdict:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lookUp refuses a name with any private address, because the proxy may choose that one.
func (p *proxyGuard) lookUp(ctx context.Context, host string) error {
	addresses, err := p.resolver.LookupNetIP(ctx, "ip", host)
	failure, _ := errors.AsType[*net.DNSError](err)
	last, _ := p.names.Get(host)
	switch {
	case slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !p.guard.permits(address) }):
		p.names.Add(host, lastLookup{private: true})
		return errPrivateAddress
	case err == nil, failure != nil && failure.IsNotFound: // the proxy may know a name that is unknown here
		p.names.Remove(host)
	case last.private:
		return errPrivateAddress
	case ctx.Err() != nil:
		p.names.Add(host, lastLookup{givenUp: time.Now()})
	}
	return nil
}

// forwards reports whether a proxy gets the request itself, not a tunnel. It then resolves the name for each request anew.
func (s *Sender) forwards(target *url.URL) bool { return s.proxy != nil && target.Scheme == "http" }

func (s *Sender) checkForProxy(a *attempt) error {
	host, err := s.host(a.target)
	if err != nil {
		return err
	}
	endTurn, err := s.turns.lookUp(a)
	if err != nil {
		return err
	}
	defer endTurn()
	return s.proxy.check(a.ctx, host)
}
