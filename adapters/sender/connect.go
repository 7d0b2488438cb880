package sender

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
)

// connection carries one attempt at a time. It is an *inlineConnection or, for HTTP/2 and proxies, an *http.ClientConn.
type connection interface {
	http.RoundTripper
	io.Closer
	// Available is positive if it can carry another attempt.
	Available() int
}

// connect is the only source of connections, so one from the pool has passed every check.
// Dials and handshakes need no limits of their own: they end with the attempt's context.
func (s *Sender) connect(ctx context.Context, target *url.URL) (connection, error) {
	host, err := s.host(target)
	if err != nil {
		return nil, err
	}
	defaultPort := "443"
	if target.Scheme == "http" {
		defaultPort = "80"
	}
	address := net.JoinHostPort(host, cmp.Or(target.Port(), defaultPort))
	if s.proxy != nil {
		if !s.forwards(target) {
			if err := s.proxy.check(ctx, host); err != nil {
				return nil, err
			}
		}
		return s.newClientConn(ctx, target.Scheme, address)
	}
	socket, err := s.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	if target.Scheme == "http" {
		return newInlineConnection(socket, socket), nil
	}

	config := s.tls.Clone()
	config.ServerName = host
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	if secured.ConnectionState().NegotiatedProtocol == "h2" {
		return s.newClientConn(context.WithValue(ctx, securedKey{}, secured), target.Scheme, address)
	}
	return newInlineConnection(socket, secured), nil
}

func (s *Sender) dial(ctx context.Context, address string) (*socket, error) {
	dialled, err := s.dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	raw, err := dialled.(syscall.Conn).SyscallConn()
	if err != nil {
		_ = dialled.Close()
		return nil, err
	}
	return &socket{Conn: dialled, raw: raw}, nil
}

// newClientConn returns a nil interface with an error, not one that holds a nil pointer.
func (s *Sender) newClientConn(ctx context.Context, scheme, address string) (connection, error) {
	made, err := s.transport.NewClientConn(ctx, scheme, address)
	if err != nil {
		return nil, err
	}
	return made, nil
}

// securedKey hands net/http a connection that has agreed on HTTP/2, in place of a dial.
type securedKey struct{}

func takeSecured(ctx context.Context, _, _ string) (net.Conn, error) {
	return ctx.Value(securedKey{}).(*tls.Conn), nil
}
