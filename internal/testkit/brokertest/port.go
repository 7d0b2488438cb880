package brokertest

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// port stays taken while its server is down, so that no other test gets it. It then hangs up at once.
type port struct {
	net.Listener
	mu      sync.Mutex
	current *opening
}

func newPort(tb testing.TB) *port {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { listener.Close() })
	p := &port{Listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.admit(conn)
		}
	}()
	return p
}

func (p *port) admit(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		conn.Close()
		return
	}
	p.current.admitted = append(p.current.admitted, conn)
	p.current.waiting <- conn
}

// open returns the listener for one life of the server.
func (p *port) open() net.Listener {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = &opening{port: p, waiting: make(chan net.Conn, 1024)}
	return p.current
}

type opening struct {
	*port
	waiting  chan net.Conn
	admitted []net.Conn
}

func (o *opening) Accept() (net.Conn, error) {
	if conn, open := <-o.waiting; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// Close cuts the connections too, as the death of a process does.
func (o *opening) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current == o {
		o.current = nil
		close(o.waiting)
		for _, conn := range o.admitted {
			conn.Close()
		}
	}
	return nil
}

func forward(listener net.Listener, address string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := net.Dial("tcp", address) //nolint:noctx // Loopback answers at once.
			if err != nil {
				return
			}
			go func() {
				defer server.Close()
				_, _ = io.Copy(server, client)
			}()
			_, _ = io.Copy(client, server)
		}()
	}
}
