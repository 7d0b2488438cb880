package httpapi

import (
	linked "container/list"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// quietGrace is how long a connection may go without a request before it can lose its place.
// It spares those whose next request is about to arrive.
const quietGrace = time.Second

// connectionLimit is a listener that keeps a bounded number of connections open.
// While a newcomer waits, quiet connections are closed and busy ones end with
// their next reply, so no client keeps a place that another needs.
type connectionLimit struct {
	net.Listener
	limit int
	// crowded says that a newcomer is waiting.
	crowded atomic.Bool
	changed chan struct{}
	closed  chan struct{}
	closing sync.Once

	mu sync.Mutex
	// open holds each connection's element of quiet, or nil while it is busy.
	open map[net.Conn]*linked.Element
	// quiet lists quietConnections, the longest quiet first.
	quiet linked.List
}

type quietConnection struct {
	net.Conn
	since time.Time
}

// LimitConnections returns the listener from which the server is to serve, so
// that it has at most limit connections, and one more that waits for a place.
func LimitConnections(server *http.Server, listener net.Listener, limit int) net.Listener {
	l := &connectionLimit{
		Listener: listener, limit: limit, open: map[net.Conn]*linked.Element{},
		changed: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	handler := server.Handler
	server.ConnState = l.follow
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.crowded.Load() {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
	return l
}

func (l *connectionLimit) Accept() (net.Conn, error) {
	newcomer, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	defer l.crowded.Store(false)
	for {
		admitted, retryIn := l.admit(newcomer)
		if admitted {
			return newcomer, nil
		}
		l.crowded.Store(true)
		select {
		case <-l.changed:
		case <-time.After(retryIn):
		case <-l.closed:
			_ = newcomer.Close()
			return nil, net.ErrClosed
		}
	}
}

func (l *connectionLimit) admit(newcomer net.Conn) (admitted bool, retryIn time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.limit {
		if l.quiet.Len() == 0 {
			return false, quietGrace
		}
		longest, _ := l.quiet.Front().Value.(quietConnection)
		if left := quietGrace - time.Since(longest.since); left > 0 {
			return false, left
		}
		l.quiet.Remove(l.open[longest.Conn])
		delete(l.open, longest.Conn)
		_ = longest.Close()
	}
	l.open[newcomer] = nil
	return true, 0
}

// follow hears of each change of state. A connection is active only once a request's head has arrived whole.
func (l *connectionLimit) follow(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	element, counted := l.open[conn]
	if !counted {
		return
	}
	if element != nil {
		l.quiet.Remove(element)
	}
	switch state {
	case http.StateNew, http.StateIdle:
		l.open[conn] = l.quiet.PushBack(quietConnection{conn, time.Now()})
	case http.StateActive:
		l.open[conn] = nil
	case http.StateClosed, http.StateHijacked:
		delete(l.open, conn)
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
}

func (l *connectionLimit) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return l.Listener.Close()
}
