package sender

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

// connect is the only source of connections, so one from the pool has passed every check.
// Dials and handshakes end with the attempt's context.
func (s *Sender) connect(a *attempt) (*connection, error) {
	host, err := s.host(a.target)
	if err != nil {
		return nil, err
	}
	if s.proxy != nil {
		return s.connectByProxy(a, host)
	}
	addresses, err := s.resolve(a, host)
	if err != nil {
		return nil, err
	}
	for {
		var socket *socket
		if socket, addresses, err = s.dial(a, addresses, portOf(a.target)); err != nil {
			return nil, err
		}
		if a.target.Scheme == "http" {
			return &connection{client: newInlineClient(socket, socket), socket: socket, bytes: http1Bytes}, nil
		}
		// An address may also accept, and then say nothing.
		var timeLimit time.Duration
		if len(addresses) > 0 {
			timeLimit = a.left() / 2
		}
		c, err := s.secure(a, socket, socket, host, timeLimit)
		if timeLimit <= 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			return c, err
		}
	}
}

func portOf(address *url.URL) string {
	if address.Scheme == "http" {
		return cmp.Or(address.Port(), "80")
	}
	return cmp.Or(address.Port(), "443")
}

// secure makes a connection of a stream that reaches the receiver, or closes the socket.
func (s *Sender) secure(a *attempt, socket *socket, stream net.Conn, host string, timeLimit time.Duration) (*connection, error) {
	origin := a.route.origin
	config := s.tlsConfig(host)
	own := s.identify(config, a)
	config.ClientSessionCache, config.NextProtos = sessionOf{s.memory, origin}, []string{"h2", "http/1.1"}
	// Servers do it to ask for an optional client certificate. Without a bound, one could keep us computing out of turn.
	config.Renegotiation = tls.RenegotiateOnceAsClient
	if time.Now().Before(s.memory.recall(origin).http1Until) {
		config.NextProtos = []string{"http/1.1"}
	}
	h := handshake{attempt: a, turns: &s.turns, timeLimit: timeLimit}
	secured, err := h.secure(socket, stream, config)
	a.askedForCertificate = own.asked.Load()
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	state := secured.ConnectionState()
	s.memory.note(origin, func(r *recollection) { r.choseHTTP1 = state.NegotiatedProtocol != "h2" })

	c := &connection{socket: socket, bytes: tlsBytes + h.received + own.bytes()}
	for _, certificate := range state.PeerCertificates {
		c.bytes += parsedPerByte * len(certificate.Raw)
	}
	if state.NegotiatedProtocol != "h2" {
		c.client, c.bytes = newInlineClient(socket, secured), c.bytes+http1Bytes
		return c, nil
	}
	frames := newSmallFrames(secured)
	c.settled, c.bytes = frames.settled, c.bytes+http2Bytes
	if c.client, err = speak(a.ctx, s.http2, frames); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return c, nil
}

func (s *Sender) tlsConfig(host string) *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: s.roots, ServerName: host}
}

// streamKey hands net/http a stream that is ready for requests, in place of a dial.
type streamKey struct{}

// newTransport returns a transport that only speaks: it makes no connections, knows nothing of TLS, and its pool stays empty.
func newTransport() *http.Transport {
	return &http.Transport{
		DisableCompression: true, MaxResponseHeaderBytes: maxResponseHeaderBytes,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return ctx.Value(streamKey{}).(net.Conn), nil
		},
	}
}

func newHTTP2Transport() *http.Transport {
	transport := newTransport()
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetUnencryptedHTTP2(true)
	// The window bounds what an answer can make us hold before it is read.
	transport.HTTP2 = &http.HTTP2Config{MaxReadFrameSize: defaultFrameBytes, MaxReceiveBufferPerStream: 2 * maxDrainBytes}
	return transport
}

func speak(ctx context.Context, transport *http.Transport, stream net.Conn) (client, error) {
	made, err := transport.NewClientConn(context.WithValue(ctx, streamKey{}, stream), "http", stream.RemoteAddr().String())
	if err != nil {
		return nil, err
	}
	// Otherwise those who join could take the last stream from the attempt that dialled. If this fails, so will its request.
	_ = made.Reserve()
	return stockClient{made}, nil
}
