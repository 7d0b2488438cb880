package sender_test

import (
	"context"
	"crypto/x509"
	"encoding/binary"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

const (
	timeLimit = 30 * time.Second
	// marker is in the URL and a header of every request, and must be in no error.
	marker = "s3cr3t-marker"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

type protocol string

const (
	http1        protocol = "HTTP/1.1"
	http1OverTLS protocol = "HTTP/1.1 over TLS"
	http2        protocol = "HTTP/2.0"
)

var protocols = []protocol{http1, http1OverTLS, http2}

// receiver is a loopback server that counts its connections.
type receiver struct {
	*httptest.Server
	accepted, open atomic.Int64
}

func startReceiver(t testing.TB, p protocol, handler http.HandlerFunc, changes ...func(*httptest.Server)) *receiver {
	t.Helper()
	r := &receiver{Server: httptest.NewUnstartedServer(handler)}
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 4}
	r.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			r.accepted.Add(1)
			r.open.Add(1)
		case http.StateClosed, http.StateHijacked:
			r.open.Add(-1)
		default:
		}
	}
	for _, change := range changes {
		change(r.Server)
	}
	if r.EnableHTTP2 = p == http2; p != http1 {
		r.StartTLS()
	} else {
		r.Start()
	}
	t.Cleanup(r.Close)
	return r
}

// sender returns a Sender that may reach the receiver and trusts it.
func (r *receiver) sender(t testing.TB, options sender.Options) *sender.Sender {
	t.Helper()
	options.AllowNetworks, options.RootCAs = loopback, r.roots()
	return newSender(t, options)
}

func (r *receiver) roots() *x509.CertPool {
	roots := x509.NewCertPool()
	if r.TLS != nil {
		roots.AddCert(r.Certificate())
	}
	return roots
}

func newSender(t testing.TB, options sender.Options) *sender.Sender {
	t.Helper()
	s := sender.New(options)
	t.Cleanup(s.Close)
	return s
}

func (r *receiver) port() string {
	_, port, _ := net.SplitHostPort(r.Listener.Addr().String())
	return port
}

func accept(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }

func hang(w http.ResponseWriter, r *http.Request) {
	accept(w, r)
	<-r.Context().Done()
}

// answerRaw writes bytes in place of a response and closes the connection.
func answerRaw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		accept(w, r)
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(connection, text)
			_ = connection.Close()
		}
	}
}

func post(url string) engine.Request {
	return engine.Request{
		URL: url + "?key=" + marker, Body: []byte(`{"a": 1}`), Timeout: timeLimit,
		Headers: []engine.Header{{Name: "x-key", Value: marker}},
	}
}

// postAs is a request of one of a tenant's endpoints.
func postAs(tenant engine.Tenant, endpoint byte, url string) engine.Request {
	request := post(url)
	request.Caller.Tenant, request.Endpoint = tenant, engine.EndpointID{endpoint}
	return request
}

func untimed(answer engine.Answer) engine.Answer {
	answer.Queued = 0
	return answer
}

func requireFailure(t *testing.T, cause string, answer engine.Answer) {
	t.Helper()
	require.Zero(t, answer.StatusCode)
	require.Contains(t, answer.Error, cause)
	require.NotContains(t, answer.Error, marker)
	require.NotContains(t, answer.Error, "127.0.0.1")
}

func requireOK(t *testing.T, answer engine.Answer) {
	t.Helper()
	require.Equal(t, http.StatusOK, answer.StatusCode, answer.Error)
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, timeLimit, time.Millisecond)
}

// stubResolver answers in memory: with the addresses, or else 127.0.0.1, for every name, or with the given failure.
func stubResolver(code dnsmessage.RCode, addresses ...[4]byte) *net.Resolver {
	if addresses == nil {
		addresses = [][4]byte{{127, 0, 0, 1}}
	}
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			defer func() { _ = server.Close() }()
			query := make([]byte, 512)
			n, err := server.Read(query)
			var message dnsmessage.Message
			if err != nil || message.Unpack(query[2:n]) != nil {
				return
			}
			message.Response, message.Authoritative, message.RCode = true, true, code
			if question := message.Questions[0]; question.Type == dnsmessage.TypeA && code == dnsmessage.RCodeSuccess {
				for _, address := range addresses {
					message.Answers = append(message.Answers, dnsmessage.Resource{
						Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
						Body:   &dnsmessage.AResource{A: address},
					})
				}
			}
			reply, _ := message.Pack()
			_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
		}()
		return client, nil
	}}
}
