package sender

import (
	"slices"
	"sync"
	"time"
)

// sweepsPerTimeout makes an idle connection outlive its timeout by a quarter at most.
const sweepsPerTimeout = 4

// origin says which requests a connection can carry. The host may have a port.
type origin struct{ scheme, host string }

type idleConnection struct {
	connection
	since time.Time
}

// pool holds idle connections. When it is full, the longest idle is closed.
// Closing may block, so it never happens under the lock.
type pool struct {
	limit   int
	timeout time.Duration

	mu sync.Mutex
	// idle has each origin's longest idle connection first.
	idle  map[origin][]idleConnection
	count int
	// sweeper is set only while idle has entries.
	sweeper *time.Timer
	closed  bool
}

// take returns a usable connection, or nil. It prefers the latest, so that spare ones expire.
func (p *pool) take(to origin) connection {
	for {
		connection := p.pop(to)
		if connection == nil || connection.Available() > 0 {
			return connection
		}
		_ = connection.Close()
	}
}

func (p *pool) pop(to origin) connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	stack := p.idle[to]
	last := len(stack) - 1
	if last < 0 {
		return nil
	}
	connection := stack[last].connection
	p.idle[to] = slices.Delete(stack, last, last+1)
	p.count--
	return connection
}

func (p *pool) put(to origin, connection connection) {
	if surplus := p.push(to, connection); surplus != nil {
		// It is another receiver's, and this attempt does not wait for it.
		go surplus.Close()
	}
}

// push returns the connection for which there is no room, if any.
func (p *pool) push(to origin, connection connection) connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return connection
	}
	p.idle[to] = append(p.idle[to], idleConnection{connection, time.Now()})
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(p.timeout/sweepsPerTimeout, p.sweep)
	}
	if p.count < p.limit {
		p.count++
		return nil
	}
	// A scan will do: the pool overflows only after a dial, which costs far more.
	oldest := to
	for candidate, stack := range p.idle {
		if len(stack) == 0 {
			delete(p.idle, candidate)
		} else if stack[0].since.Before(p.idle[oldest][0].since) {
			oldest = candidate
		}
	}
	surplus := p.idle[oldest][0].connection
	p.idle[oldest] = slices.Delete(p.idle[oldest], 0, 1)
	return surplus
}

// sweep closes the connections that have expired or, once the pool is closed, all.
func (p *pool) sweep() {
	for _, connection := range p.removeExpired() {
		_ = connection.Close()
	}
}

func (p *pool) removeExpired() (expired []idleConnection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for to, stack := range p.idle {
		fresh := slices.IndexFunc(stack, func(c idleConnection) bool { return time.Since(c.since) < p.timeout })
		if fresh < 0 || p.closed {
			expired = append(expired, stack...)
			delete(p.idle, to)
			continue
		}
		expired = append(expired, stack[:fresh]...)
		p.idle[to] = slices.Delete(stack, 0, fresh)
	}
	p.count -= len(expired)
	if len(p.idle) > 0 {
		p.sweeper.Reset(p.timeout / sweepsPerTimeout)
	} else if p.sweeper != nil {
		p.sweeper.Stop()
		p.sweeper = nil
	}
	return expired
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.sweep()
}
