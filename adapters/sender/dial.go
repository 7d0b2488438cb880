package sender

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	// headStart is how long a dial runs before the next address is tried beside it, as RFC 8305 advises.
	headStart = 250 * time.Millisecond
	// addressTimeout is how long an address may stay silent before it makes way for the next.
	addressTimeout = 2 * time.Second
)

// resolve returns the host's addresses in the order in which to try them.
func (s *Sender) resolve(a *attempt, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	endTurn, err := s.turns.lookUp(a)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	if s.turns.spareSockets.TryAcquire(a.tenant(), 1) {
		defer s.turns.spareSockets.Release(a.tenant(), 1)
		addresses, err := s.resolver.LookupNetIP(a.ctx, "ip", host)
		return alternate(addresses), err
	}
	four, err := s.resolver.LookupNetIP(a.ctx, "ip4", host)
	six, _ := s.resolver.LookupNetIP(a.ctx, "ip6", host)
	if len(four)+len(six) == 0 {
		return nil, err
	}
	return alternate(append(four, six...)), nil
}

// alternate lets IPv4 and IPv6 take turns, because a whole family is often out of reach.
func alternate(addresses []netip.Addr) []netip.Addr {
	var first, other, mixed []netip.Addr
	for _, address := range addresses {
		if address = address.Unmap(); len(first) == 0 || address.Is4() == first[0].Is4() {
			first = append(first, address)
		} else {
			other = append(other, address)
		}
	}
	for i := range max(len(first), len(other)) {
		if i < len(first) {
			mixed = append(mixed, first[i])
		}
		if i < len(other) {
			mixed = append(mixed, other[i])
		}
	}
	return mixed
}

type dialResult struct {
	address netip.Addr
	conn    net.Conn
	err     error
}

// dial connects to the first of the addresses that answers, and returns the others too.
func (s *Sender) dial(a *attempt, addresses []netip.Addr, port string) (_ *socket, others []netip.Addr, _ error) {
	dial := func(ctx context.Context, address netip.Addr) dialResult {
		conn, err := s.dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.String(), port))
		return dialResult{address, conn, err}
	}
	var won dialResult
	switch {
	case len(addresses) == 1:
		won = dial(a.ctx, addresses[0])
	case s.turns.spareSockets.TryAcquire(a.tenant(), 1):
		won = race(a, addresses, 2, dial)
		s.turns.spareSockets.Release(a.tenant(), 1)
	default:
		won = race(a, addresses, 1, dial)
	}
	if won.err != nil {
		return nil, nil, won.err
	}
	socket, err := newSocket(won.conn)
	return socket, slices.DeleteFunc(addresses, func(address netip.Addr) bool { return address == won.address }), err
}

// race dials up to width addresses at once. Go's own dialer gives each address two
// seconds or more, and needs a fixed deadline to move on at all.
func race(a *attempt, addresses []netip.Addr, width int, dial func(context.Context, netip.Addr) dialResult) dialResult {
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	over := make(chan struct{})
	defer close(over)
	results := make(chan dialResult)
	var failure error
	for running := 0; running > 0 || len(addresses) > 0; {
		var next <-chan time.Time
		if running < width && len(addresses) > 0 {
			address, timeLimit := addresses[0], a.left()
			if addresses, running = addresses[1:], running+1; len(addresses) >= width {
				timeLimit = min(addressTimeout, timeLimit/2)
			} else {
				timeLimit += time.Second // the attempt's own clock ends it
			}
			go func() {
				ctx, cancel := context.WithTimeout(ctx, timeLimit)
				defer cancel()
				result := dial(ctx, address)
				select {
				case results <- result:
				case <-over:
					if result.err == nil {
						_ = result.conn.Close()
					}
				}
			}()
			next = time.After(min(headStart, timeLimit/2))
		}
		select {
		case <-next:
		case result := <-results:
			if result.err == nil || ctx.Err() != nil {
				return result
			}
			running, failure = running-1, cmp.Or(failure, result.err)
		}
	}
	return dialResult{err: failure}
}
