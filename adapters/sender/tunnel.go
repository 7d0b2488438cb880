package sender

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"github.com/hookline/hookline/engine"
)

// connectByProxy returns a connection to the proxy for plain HTTP, and one through it for HTTPS.
func (s *Sender) connectByProxy(a *attempt, host string) (*connection, error) {
	if !s.forwards(a.target) {
		if err := s.checkForProxy(a); err != nil {
			return nil, err
		}
	}
	socket, stream, err := s.reachProxy(a)
	if err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Err: err}
	}
	c := &connection{socket: socket, bytes: http2Bytes} // net/http's HTTP/1.1 holds no more than that
	if s.forwards(a.target) {
		c.client, err = speak(a.ctx, s.forwarding, stream)
	} else if err = s.openTunnel(a.ctx, socket, stream, net.JoinHostPort(host, portOf(a.target))); err == nil {
		return s.secure(a, socket, stream, host, 0)
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	return c, nil
}

func (s *Sender) reachProxy(a *attempt) (*socket, net.Conn, error) {
	addresses, err := s.resolve(a, s.proxyURL.Hostname())
	if err != nil {
		return nil, nil, err
	}
	socket, _, err := s.dial(a, addresses, portOf(s.proxyURL))
	if err != nil || s.proxyURL.Scheme == "http" {
		return socket, socket, err
	}
	h := handshake{attempt: a, turns: &s.turns}
	secured, err := h.secure(socket, socket, s.tlsConfig(s.proxyURL.Hostname()))
	if err != nil {
		_ = socket.Close()
		return nil, nil, err
	}
	return socket, secured, nil
}

// newForwardingTransport speaks to the proxy over a stream that is already secured, if it has to be.
func newForwardingTransport(proxy url.URL) *http.Transport {
	transport := newTransport()
	proxy.Scheme = "http"
	transport.Proxy = http.ProxyURL(&proxy)
	return transport
}

// openTunnel may buffer what it reads: a TLS server says nothing before it is greeted.
func (s *Sender) openTunnel(ctx context.Context, socket *socket, stream net.Conn, address string) error {
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{userAgent: {s.userAgent}}}
	if user := s.proxyURL.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(stream); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(stream, maxResponseHeaderBytes)), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return proxyRefusal(response.StatusCode)
	}
	return err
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
