package brokertest

import (
	"context"
	"net"
	"time"
)

// lingerTime is longer than a member of Hookline's waits for a rebalance.
const lingerTime = 20 * time.Second

// lingering hides from kfake for a while that a client has hung up. Kafka starts a member's session
// timer when it answers its join. kfake may not if the connection is gone, and the member then keeps its partitions for good.
type lingering struct{ net.Listener }

func (l lingering) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	open, end := context.WithCancel(context.Background())
	return &lingeringConn{Conn: conn, closed: open.Done(), end: end}, nil
}

type lingeringConn struct {
	net.Conn
	closed <-chan struct{}
	end    context.CancelFunc
}

func (c *lingeringConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.Conn.Close()
		select {
		case <-c.closed:
		case <-time.After(lingerTime):
		}
	}
	return n, err
}

func (c *lingeringConn) Close() error {
	c.end()
	return c.Conn.Close()
}
