package sender

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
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
	// defaultIdleTimeout is under the minute after which many load balancers drop a connection.
	defaultIdleTimeout     = 45 * time.Second
	maxResponseHeaderBytes = 64 << 10
	maxTLSSessions         = 1024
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
	// IdleTimeout is how long an idle connection is kept. The default is 45 seconds.
	IdleTimeout time.Duration
	// Resolver and RootCAs replace those of the system.
	Resolver *net.Resolver
	RootCAs  *x509.CertPool
}

// Sender sends requests. It is safe for concurrent use, and leaves it to the caller to bound how many are in flight.
type Sender struct {
	guard     guard
	userAgent []string
	dialer    net.Dialer
	tls       *tls.Config
	// proxy is nil unless requests go through one.
	proxy *proxyGuard
	// transport only makes connections; its own pool stays empty.
	transport *http.Transport
	pool      pool
}

// New returns a Sender, which must be closed.
func New(options Options) *Sender {
	s := &Sender{
		guard:     guard{allowed: slices.Clone(options.AllowNetworks), allowHTTP: options.AllowHTTP},
		userAgent: []string{cmp.Or(options.UserAgent, defaultUserAgent)},
		tls: &tls.Config{
			MinVersion:         tls.VersionTLS12,
			NextProtos:         []string{"h2", "http/1.1"},
			RootCAs:            options.RootCAs,
			ClientSessionCache: tls.NewLRUClientSessionCache(maxTLSSessions),
		},
		pool: pool{
			limit:   cmp.Or(options.MaxIdleConnections, defaultMaxIdleConnections),
			timeout: cmp.Or(options.IdleTimeout, defaultIdleTimeout),
			idle:    map[origin][]idleConnection{},
		},
	}
	s.transport = &http.Transport{ForceAttemptHTTP2: true, DisableCompression: true, MaxResponseHeaderBytes: maxResponseHeaderBytes}
	if options.Proxy != nil {
		s.proxy = newProxyGuard(s.guard, options.Resolver)
		// Only the proxy is dialled, and the operator chose it.
		s.transport.DialContext, s.transport.TLSClientConfig = (&net.Dialer{Resolver: options.Resolver}).DialContext, s.tls
		s.transport.Proxy, s.transport.OnProxyConnectResponse = http.ProxyURL(options.Proxy), checkTunnel
	} else {
		s.dialer = net.Dialer{Resolver: options.Resolver, Control: s.guard.control}
		s.transport.DialTLSContext = takeSecured
	}
	return s
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return proxyRefusal(response.StatusCode)
	}
	return nil
}

func proxyRefusal(status int) error {
	return failure(fmt.Sprintf("the egress proxy answered %d and did not connect to the receiver", status))
}

// proxyCredentials finds where a proxy's error page starts to quote the header that holds its password.
var proxyCredentials = regexp.MustCompile(`(?is)proxy(-|%2d)authorization.*`)

// screenProxyAnswer is for plain HTTP, where the proxy's own answers look like the receiver's, which tenants may read.
func screenProxyAnswer(answer engine.Answer) engine.Answer {
	if answer.StatusCode == http.StatusProxyAuthRequired {
		return engine.Answer{Error: describe(proxyRefusal(answer.StatusCode))}
	}
	answer.Body = proxyCredentials.ReplaceAll(answer.Body, nil)
	return answer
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
