package sender

import "time"

// maxDialsAwaited is how many of its endpoint's dials an attempt waits for. If all of those
// connections were full at once, the receiver takes few streams, and the attempt dials for itself.
const maxDialsAwaited = 3

// sharedDial is a dial that may give HTTP/2, so that the route's other attempts wait for it.
type sharedDial struct {
	done chan struct{}
	// The rest is set when done is closed. took leaves out the waits for a turn.
	took        time.Duration
	multiplexes bool
}

// obtain gives the attempt a connection with room reserved: one that there is, one that another attempt is making, or a new one.
func (s *Sender) obtain(a *attempt, n *need) (_ *connection, dialled bool, _ error) {
	if c := s.pool.take(n); c != nil {
		return c, false, nil
	}
	mayShare := !n.alone && a.target.Scheme == "https" && n.bytes <= maxCarried/2 && !s.memory.recall(n.route.origin).choseHTTP1
	for awaited := 0; mayShare && awaited < maxDialsAwaited; awaited++ {
		dial, leads := s.pool.joinDial(n.route)
		if leads {
			return s.lead(a, n, dial)
		}
		a.offTheClock(func() time.Duration {
			select {
			case <-dial.done:
				mayShare = dial.multiplexes
				return dial.took
			case <-a.ctx.Done():
				return 0
			}
		})
		if err := a.ctx.Err(); err != nil {
			return nil, false, err
		}
		if c := s.pool.take(n); c != nil {
			return c, false, nil
		}
	}
	return s.connectInTurn(a, n)
}

// lead makes a connection for which others wait.
func (s *Sender) lead(a *attempt, n *need, dial *sharedDial) (_ *connection, dialled bool, _ error) {
	// The attempt may have ended by the time that end runs.
	route, before := n.route, a.spent()
	c, dialled, err := s.connectInTurn(a, n)
	took, connected := a.spent()-before, time.Now()
	end := func() {
		dial.took, dial.multiplexes = took+time.Since(connected), err == nil && c.multiplexes()
		s.pool.endDial(route, dial)
	}
	if dialled && c.multiplexes() {
		go func() {
			<-c.settled
			s.pool.share(c)
			end()
		}()
	} else {
		end()
	}
	return c, dialled, err
}

func (s *Sender) connectInTurn(a *attempt, n *need) (_ *connection, dialled bool, _ error) {
	if c, err := s.turns.begin(a, func() *connection { return s.pool.take(n) }); c != nil || err != nil {
		return c, false, err
	}
	c, err := s.connect(a)
	if err != nil {
		return nil, false, err
	}
	c.made, c.route, c.users, c.carried = time.Now(), n.route, 1, n.bytes
	return c, true, nil
}

// joinDial returns the route's dial, and whether the caller has to make it and then call endDial.
func (p *pool) joinDial(of route) (_ *sharedDial, leads bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if dial := p.dials[of]; dial != nil {
		return dial, false
	}
	p.dials[of] = &sharedDial{done: make(chan struct{})}
	return p.dials[of], true
}

func (p *pool) endDial(of route, dial *sharedDial) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.dials, of)
	close(dial.done)
}
