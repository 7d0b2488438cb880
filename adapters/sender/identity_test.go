package sender_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/certs"
)

// postWith is a request as an endpoint with these credentials makes it.
func postWith(t *testing.T, endpoint byte, address string, oauth2 *engine.OAuth2, own *engine.TLS) engine.Request {
	t.Helper()
	e := &engine.Endpoint{ID: engine.EndpointID{endpoint}, Settings: engine.DefaultSettings()}
	e.Details, e.Timeout = engine.Details{URL: address, Secret: "a secret of some length", OAuth2: oauth2, TLS: own}, engine.Duration(timeLimit)
	target, err := engine.NewTarget(e)
	require.NoError(t, err)
	request := target.Request(&engine.Message{Type: "a", Data: []byte("{}")}, time.Now())
	request.Endpoint = e.ID
	return request
}

func showing(pair *certs.Pair, clients tls.ClientAuthType) func(*httptest.Server) {
	return func(s *httptest.Server) { s.TLS = pair.Server(clients) }
}

// startTunnel is a proxy to one address, whatever it is asked for.
func startTunnel(t *testing.T, to net.Addr) *url.URL {
	t.Helper()
	proxy := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", to.String())
		near, _, hijackErr := http.NewResponseController(w).Hijack()
		if err != nil || hijackErr != nil {
			return
		}
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
	})
	return &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()}
}

func TestNoEndpointRidesOnAnothersIdentityOrTrust(t *testing.T) {
	authority, stranger := certs.Issue(t, nil, "authority", certs.Year), certs.Issue(t, nil, "stranger", certs.Year)
	as := func(name string) *engine.TLS {
		pair := certs.Issue(t, authority, name, certs.Year)
		return &engine.TLS{CA: authority.PEM, Certificate: pair.PEM, Key: pair.KeyPEM}
	}
	alice, renewed := as("alice"), as("renewed")
	for _, p := range []protocol{http1OverTLS, http2} {
		for _, way := range []string{"pooled", "resumed", "tunnelled"} {
			t.Run(fmt.Sprint(p, " ", way), func(t *testing.T) {
				t.Parallel()
				var resumed atomic.Int64
				r := startReceiver(t, p, func(w http.ResponseWriter, r *http.Request) {
					if accept(w, r); way == "resumed" {
						w.Header().Set("Connection", "close")
					}
					if r.TLS.DidResume {
						resumed.Add(1)
					}
					for _, certificate := range r.TLS.PeerCertificates {
						_, _ = io.WriteString(w, certificate.Subject.CommonName)
					}
				}, showing(authority, tls.VerifyClientCertIfGiven))
				options := sender.Options{AllowNetworks: loopback}
				if way == "tunnelled" {
					options.Proxy = startTunnel(t, r.Listener.Addr())
				}
				s := newSender(t, options)
				send := func(endpoint byte, own *engine.TLS) engine.Answer {
					return s.Send(t.Context(), postWith(t, endpoint, r.URL, nil, own))
				}
				seenAs := func(name string, endpoint byte, own *engine.TLS) {
					t.Helper()
					answer := send(endpoint, own)
					requireOK(t, answer)
					assert.Equal(t, name, string(answer.Body))
				}
				seenAs("alice", 1, alice)
				seenAs("alice", 1, alice)
				if way == "resumed" {
					assert.EqualValues(t, 1, resumed.Load())
				} else {
					assert.EqualValues(t, 1, r.accepted.Load())
				}
				seenAs("", 2, &engine.TLS{CA: authority.PEM})
				requireFailure(t, "unknown authority", send(3, nil))
				requireFailure(t, "unknown authority", send(4, &engine.TLS{CA: stranger.PEM}))

				seenAs("renewed", 1, renewed)
				seenAs("", 1, &engine.TLS{CA: authority.PEM})
				requireFailure(t, "unknown authority", send(1, nil))
			})
		}
	}
}

func TestARefusedCertificateIsNamed(t *testing.T) {
	t.Parallel()
	authority := certs.Issue(t, nil, "authority", certs.Year)
	for _, p := range []protocol{http1OverTLS, http2} {
		r := startReceiver(t, p, accept, showing(authority, tls.RequireAndVerifyClientCert))
		s := r.sender(t, sender.Options{})
		for range 20 {
			requireFailure(t, "certificate", s.Send(t.Context(), postWith(t, 1, r.URL, nil, nil)))
		}
	}
}

func TestAPrivateAuthorityShutsOutThePublicOnesButForAnotherHostsTokens(t *testing.T) {
	t.Parallel()
	private := certs.Issue(t, nil, "private", certs.Year)
	own := &engine.TLS{CA: private.PEM, Certificate: private.PEM, Key: private.KeyPEM}
	public := startReceiver(t, http2, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"access_token":"for-%d"}`, len(r.TLS.PeerCertificates))
	}, showing(certs.Issue(t, nil, "public", certs.Year), tls.RequestClientCert))
	r := startReceiver(t, http2, func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer for-1", r.Header.Get("Authorization"))
	}, showing(private, tls.RequireAndVerifyClientCert))
	s, elsewhere := public.sender(t, sender.Options{}), strings.Replace(public.URL, "127.0.0.1", "localhost", 1)

	requireOK(t, s.Send(t.Context(), postWith(t, 1, r.URL, grantAt(elsewhere), own)))
	requireFailure(t, "unknown authority", s.Send(t.Context(), postWith(t, 1, elsewhere, nil, own)))
	requireFailure(t, "no OAuth2 token: TLS: the token server's certificate", s.Send(t.Context(), postWith(t, 1, r.URL, grantAt(public.URL), own)))
}
