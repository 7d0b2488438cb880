package sender

import (
	"io"
	"net/http"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// About what an idle connection holds in memory, with its goroutines.
const (
	http1Bytes = 8 << 10
	http2Bytes = 64 << 10
	tlsBytes   = 16 << 10
	// parsedPerByte is for certificates, which are kept both as they came and parsed.
	parsedPerByte = 3
)

// origin says which requests a connection or a TLS session can serve. The host may have a port.
type origin struct {
	caller       engine.Caller
	scheme, host string
}

// route says which requests a connection can carry at the same time.
type route struct {
	origin   origin
	endpoint engine.EndpointID
}

// client speaks HTTP over one connection.
type client interface {
	post(*attempt) (*http.Response, error)
	io.Closer
	// Reserve makes room for one post, or says that there is none.
	Reserve() error
}

type connection struct {
	client
	socket *socket
	made   time.Time
	bytes  int
	// settled is nil under HTTP/1.1. Otherwise it is closed once the receiver has said how many streams it takes.
	settled <-chan struct{}

	// The rest is guarded by the pool's mutex.

	// route is that of the attempts that use it, or used it last.
	route route
	users int
	// carried adds up the bodies of those attempts.
	carried int
	// open says that the route's other attempts may join them.
	open bool
	// retired says that it takes no more attempts, and is closed after the last.
	retired   bool
	idle      *fair.Item[*connection]
	idleSince time.Time
}

func (c *connection) multiplexes() bool { return c.settled != nil }

// discard does not say goodbye under TLS, which could wait for a receiver that does not read.
func (c *connection) discard() {
	_ = c.socket.Close()
	_ = c.Close()
}
