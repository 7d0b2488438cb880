package sender

import (
	"cmp"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/hookline/hookline/engine"
)

const (
	defaultUserAgent          = "Hookline"
	defaultMaxIdleConnections = 1024
	defaultMaxIdleBytes       = 128 << 20
	// defaultIdleTimeout is under the minute after which many load balancers drop a connection.
	defaultIdleTimeout     = 45 * time.Second
	maxResponseHeaderBytes = 64 << 10
	// idlePerSpareSocket derives the bound on second sockets from that on idle ones, which follows the open-file limit.
	idlePerSpareSocket = 4
)

// Options configure a Sender. The zero value sends to public HTTPS addresses only.
type Options struct {
	// AllowNetworks are exempt from the guard against private addresses.
	AllowNetworks []netip.Prefix
	// AllowHTTP permits plain HTTP to any host that the guard lets through.
	AllowHTTP bool
	// Proxy carries every request. Names are judged first, where they resolve here.
	Proxy *url.URL
	// UserAgent is sent unless the request has its own. The default is "Hookline".
	UserAgent string
	// MaxIdleConnections bounds the idle connections to all hosts together. The default is 1,024.
	MaxIdleConnections int
	// MaxIdleBytes bounds the memory that they hold, by an estimate. The default is 128 MiB.
	MaxIdleBytes int64
	// IdleTimeout is how long an idle connection is kept. The default is 45 seconds.
	IdleTimeout time.Duration
	// Resolver and RootCAs replace those of the system.
	Resolver *net.Resolver
	RootCAs  *x509.CertPool
}

// Sender sends requests. It is safe for concurrent use, and leaves it to the caller to bound how many are in flight.
type Sender struct {
	guard     guard
	userAgent string
	resolver  *net.Resolver
	dialer    net.Dialer
	roots     *x509.CertPool
	http2     *http.Transport
	turns     turns
	pool      *pool
	memory    *memory
	tokens    *tokens

	// These are nil unless requests go through a proxy.
	proxy      *proxyGuard
	proxyURL   *url.URL
	forwarding *http.Transport
}

// New returns a Sender, which must be closed.
func New(options Options) *Sender {
	idle := cmp.Or(options.MaxIdleConnections, defaultMaxIdleConnections)
	s := &Sender{
		guard:     guard{allowed: slices.Clone(options.AllowNetworks), allowHTTP: options.AllowHTTP},
		userAgent: cmp.Or(options.UserAgent, defaultUserAgent),
		resolver:  options.Resolver,
		roots:     options.RootCAs,
		http2:     newHTTP2Transport(),
		turns:     newTurns(idle / idlePerSpareSocket),
		pool:      newPool(idle, cmp.Or(options.MaxIdleBytes, defaultMaxIdleBytes), cmp.Or(options.IdleTimeout, defaultIdleTimeout)),
		memory:    newMemory(),
		tokens:    newTokens(maxTokensBytes),
	}
	if options.Proxy != nil { // only the proxy is dialled, and the operator chose it
		s.proxy, s.proxyURL, s.forwarding = newProxyGuard(s.guard, options.Resolver), options.Proxy, newForwardingTransport(*options.Proxy)
	} else {
		s.dialer.Control = s.guard.control
	}
	return s
}

// Close closes the idle connections. Attempts in flight go on, and close theirs as they end.
func (s *Sender) Close() { s.pool.close() }

// CheckURL returns a *engine.FieldError for a URL to which Send would refuse
// to connect, as far as can be told without DNS.
func (s *Sender) CheckURL(rawURL string) error {
	target, err := parseURL(rawURL)
	if err == nil {
		_, err = s.host(target)
	}
	if err != nil {
		return &engine.FieldError{Field: "url", Remedy: err.Error()}
	}
	return nil
}

func parseURL(rawURL string) (*url.URL, error) {
	target, err := url.Parse(rawURL)
	if err != nil || (target.Scheme != "https" && target.Scheme != "http") || target.Hostname() == "" {
		return nil, errBadURL
	}
	return target, nil
}

// host returns the host to connect to, if the guard has no objection so far.
func (s *Sender) host(target *url.URL) (string, error) {
	host := target.Hostname()
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		var err error
		if host, err = idna.Lookup.ToASCII(host); err != nil || host == "" {
			return "", errBadURL
		}
	}
	return host, s.guard.checkHost(target.Scheme, host)
}
