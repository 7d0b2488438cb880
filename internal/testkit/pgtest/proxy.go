package pgtest

import (
	"context"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// Proxy is a network between clients and a database that fails on request.
// Its methods are safe for concurrent use.
type Proxy struct {
	url     string
	workers sync.WaitGroup

	mu               sync.Mutex
	changed          *sync.Cond // a stall has ended, or a link has closed
	network, address string
	links            map[*link]struct{}
	stalled          bool
	traps            []trap
}

// trap waits for a statement whose reply is to be lost.
type trap struct {
	text   []byte
	sprung chan struct{}
}

// NewProxy listens on loopback TCP in front of a database until the test ends.
func NewProxy(tb testing.TB, databaseURL string) *Proxy {
	tb.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	require.NoError(tb, err)
	address, err := url.Parse(databaseURL)
	require.NoError(tb, err)
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)

	query := address.Query()
	query.Del("host")
	query.Del("port")
	query.Set("sslmode", "disable") // The proxy has to read the statements.
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()

	p := &Proxy{url: address.String(), links: map[*link]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	p.pointAt(config)

	var accepting sync.WaitGroup
	accepting.Go(func() { p.accept(listener) })
	tb.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		p.Cut()
		p.workers.Wait()
	})
	return p
}

// URL names the same database, through the proxy.
func (p *Proxy) URL() string { return p.url }

// Cut closes every open connection at both ends. New ones are accepted.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.closeLocked()
	}
}

// Stall holds all traffic until Resume, on open and new connections alike.
// Neither end hears anything, not even that the other has closed.
func (p *Proxy) Stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = true
}

// Resume ends a Stall and passes on what was held.
func (p *Proxy) Resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = false
	p.changed.Broadcast()
}

// Strand stalls the open connections for good and lets new ones through, as a
// firewall does that has forgotten its state. Only Cut ends them.
func (p *Proxy) Strand() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.stranded = true
	}
}

// SwallowReply lets the next statement whose SQL or parameters contain text run
// to its end, drops the reply and closes that connection; then it closes the
// returned channel. Preparing a statement does not count, and executing one
// that was prepared earlier does. Inside a transaction, wait for "commit".
func (p *Proxy) SwallowReply(text string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	sprung := make(chan struct{})
	p.traps = append(p.traps, trap{text: []byte(text), sprung: sprung})
	return sprung
}

func (p *Proxy) pointAt(config *pgconn.Config) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.network, p.address = pgconn.NetworkAddress(config.Host, config.Port)
}

func (p *Proxy) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		network, address := p.network, p.address
		p.mu.Unlock()
		server, err := (&net.Dialer{Timeout: timeLimit}).DialContext(context.Background(), network, address)
		if err != nil {
			_ = client.Close()
			continue
		}
		l := &link{proxy: p, client: client, server: server, prepared: map[string][]byte{}}
		p.mu.Lock()
		p.links[l] = struct{}{}
		p.mu.Unlock()
		p.workers.Go(l.carryRequests)
		p.workers.Go(l.carryReplies)
	}
}
