package sender

import (
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/fair"
)

const (
	// sweepsPerTimeout makes an idle connection outlive its timeout by a quarter at most.
	sweepsPerTimeout = 4
	// maxCarried bounds the bodies that share an HTTP/2 connection. It is a common
	// size of the window that they share, which one that is left unread would fill.
	maxCarried = 1 << 20
	// keptApart is how many idle HTTP/1.1 connections to an origin are left to the endpoints that
	// used them last. A handler may answer and work on, and the next request on its connection then waits.
	keptApart = 16
)

// pool knows the idle connections, and the busy ones that have room for more.
// Closing may block, so it never happens under the lock.
type pool struct {
	timeout time.Duration
	// leastBytes makes the bound on bytes one on the count too.
	leastBytes int64

	mu sync.Mutex
	// idle has each origin's longest idle connection first.
	idle  map[origin][]*connection
	kept  *fair.Cache[*connection]
	open  map[route][]*connection
	dials map[route]*sharedDial
	// sweeper is set while there may be idle connections.
	sweeper *time.Timer
	closed  bool
}

func newPool(count int, bytes int64, timeout time.Duration) *pool {
	return &pool{
		timeout: timeout, leastBytes: bytes / int64(count), kept: fair.NewCache[*connection](bytes),
		idle: map[origin][]*connection{}, open: map[route][]*connection{}, dials: map[route]*sharedDial{},
	}
}

// need is what an attempt asks of a connection.
type need struct {
	route route
	bytes int
	// madeAfter, unless zero, rules out older connections.
	madeAfter time.Time
	// alone rules out all that there are.
	alone bool
}

// take returns a connection with room reserved, or nil. Each is answered by giveBack.
func (p *pool) take(n *need) *connection {
	for !n.alone {
		c, reserved := p.pick(n)
		if c == nil || reserved || c.Reserve() == nil {
			return c
		}
		p.giveBack(c, n.bytes, false)
	}
	return nil
}

// pick leaves it to the caller to reserve an idle connection, which takes a system call.
func (p *pool) pick(n *need) (_ *connection, reserved bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.open[n.route] {
		if c.made.After(n.madeAfter) && c.carried+n.bytes <= maxCarried && c.Reserve() == nil {
			c.users, c.carried = c.users+1, c.carried+n.bytes
			return c, true
		}
	}
	c := choose(p.idle[n.route.origin], n)
	if c == nil {
		return nil, false
	}
	p.kept.Remove(c.idle)
	p.unlist(c)
	c.route, c.users, c.carried = n.route, 1, n.bytes
	p.openUp(c)
	return c, false
}

// choose prefers the latest, so that spare ones expire. Of other endpoints' HTTP/1.1
// connections it takes one that has been idle for longer, whose handler is more likely to have returned.
func choose(idle []*connection, n *need) *connection {
	idle = idle[max(0, len(idle)-keptApart-1):]
	for _, c := range slices.Backward(idle) {
		if (c.multiplexes() || c.route.endpoint == n.route.endpoint) && c.made.After(n.madeAfter) {
			return c
		}
	}
	if len(idle) > keptApart && idle[0].made.After(n.madeAfter) {
		return idle[0]
	}
	return nil
}

// share lets other attempts join a new connection, once it is settled, unless its first is already done.
func (p *pool) share(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.users > 0 && !c.retired {
		p.openUp(c)
	}
}

func (p *pool) openUp(c *connection) {
	if c.multiplexes() && !c.open {
		c.open, p.open[c.route] = true, append(p.open[c.route], c)
	}
}

func (p *pool) closeOff(c *connection) {
	if c.open {
		c.open = false
		remove(p.open, c.route, c)
	}
}

func (p *pool) unlist(c *connection) {
	c.idle = nil
	remove(p.idle, c.route.origin, c)
}

func remove[K comparable](lists map[K][]*connection, key K, c *connection) {
	list := lists[key]
	if len(list) == 1 {
		delete(lists, key)
		return
	}
	index := len(list) - 1
	for list[index] != c { // it is mostly among the latest
		index--
	}
	lists[key] = slices.Delete(list, index, index+1)
}

// giveBack ends one attempt's use of a connection. Others that use it go on, whatever became of this one.
func (p *pool) giveBack(c *connection, bytes int, reusable bool) {
	p.mu.Lock()
	c.users, c.carried, c.retired = c.users-1, c.carried-bytes, c.retired || !reusable || p.closed
	if c.users == 0 || c.retired {
		p.closeOff(c)
	}
	spent := c.users == 0 && c.retired
	if c.users == 0 && !c.retired {
		p.keep(c)
	}
	p.mu.Unlock()
	if spent {
		c.discard()
	}
}

func (p *pool) keep(c *connection) {
	var evicted []*connection
	c.idleSince, p.idle[c.route.origin] = time.Now(), append(p.idle[c.route.origin], c)
	c.idle, evicted = p.kept.Add(c.route.origin.caller.Tenant, c, max(p.leastBytes, int64(c.bytes)))
	for _, surplus := range evicted {
		p.unlist(surplus)
		go surplus.Close()
	}
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(p.timeout/sweepsPerTimeout, p.sweep)
	}
}

// distrust is for a connection that has failed since the given time in a way that its
// siblings may too, as when a NAT has forgotten them all. Those that have been used since then stay.
func (p *pool) distrust(failed *connection, since time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	failed.retired = true
	p.closeOff(failed)
	for _, c := range slices.Clone(p.idle[failed.route.origin]) {
		if c.idleSince.Before(since) {
			p.kept.Remove(c.idle)
			p.unlist(c)
			go c.discard()
		}
	}
}

// sweep closes the connections that have expired or, once the pool is closed, all.
func (p *pool) sweep() {
	var closing sync.WaitGroup
	for _, c := range p.removeExpired() {
		closing.Go(func() { _ = c.Close() })
	}
	closing.Wait()
}

func (p *pool) removeExpired() (expired []*connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for item := p.kept.Oldest(); item != nil; item = p.kept.Oldest() {
		if !p.closed && time.Since(item.Value.idleSince) < p.timeout {
			p.sweeper.Reset(p.timeout / sweepsPerTimeout)
			return expired
		}
		p.kept.Remove(item)
		p.unlist(item.Value)
		expired = append(expired, item.Value)
	}
	if p.sweeper != nil {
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
