package journal

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
)

// What a publish may spend on routing its own messages. Each is a part for the request and one for each message.
const (
	// Deliveries are stored while the log is locked, so a request makes few more than it has messages.
	ownDeliveries, ownDeliveriesEach = 256, 2
	ownWork, ownWorkEach             = 1000 * engine.WorkMicrosecond, 50 * engine.WorkMicrosecond
	patternWork                      = engine.WorkMicrosecond / 20
)

// proposal is what a publisher has found out about routing its messages.
type proposal struct {
	started time.Time
	// deliveries is how many they will make at most.
	deliveries int

	// matched says that all were matched, against the endpoints as of basis on that server.
	matched bool
	basis   engine.Position
	server  engine.Server
	// matches has those of each message in turn, up to its index in ends.
	matches []engine.Match
	ends    []int
}

// of returns the matches of the message at an index.
func (p *proposal) of(index int) []engine.Match {
	switch {
	case !p.matched:
		return nil
	case index == 0:
		return p.matches[:p.ends[0]]
	default:
		return p.matches[p.ends[index-1]:p.ends[index]]
	}
}

// propose matches messages, once their tenants have been read.
func (d *directory) propose(ctx context.Context, messages []*engine.Message) *proposal {
	p, listed := d.match(messages)
	if started := p.started; !listed {
		ctx, cancel := context.WithTimeout(ctx, AdmissionWait)
		defer cancel()
		for _, l := range d.request(messages) {
			select {
			case <-l.loaded:
			case <-ctx.Done():
			}
		}
		p, _ = d.match(messages)
		p.started = started
	}
	return p
}

// proposeNow is propose for a caller that cannot wait.
func (d *directory) proposeNow(messages ...*engine.Message) *proposal {
	p, listed := d.match(messages)
	if !listed {
		d.request(messages)
	}
	return p
}

// match also reports whether the directory had all the tenants.
func (d *directory) match(messages []*engine.Message) (p *proposal, listed bool) {
	p = &proposal{started: time.Now(), matched: !d.store.nodes.Upgrading(), ends: make([]int, len(messages))}
	budget := ownWork + ownWorkEach*engine.Work(len(messages))
	listed = true
	for i, m := range messages {
		// The lock is taken for each message, so that a large request does not hold up a change, and all behind that.
		d.mu.RLock()
		l := d.current(m.Tenant)
		switch {
		case l == nil:
			listed, p.matched, p.deliveries = false, false, p.deliveries+1
		case l.large():
			p.matched, p.deliveries = false, p.deliveries+ownDeliveries
		default:
			if basis := max(d.through, l.readAt); i == 0 {
				p.basis, p.server = basis, d.server
			} else {
				p.basis = min(p.basis, basis)
			}
			d.matchOne(p, l, m, &budget)
		}
		d.mu.RUnlock()
		p.ends[i] = len(p.matches)
		p.matched = p.matched && len(p.matches) <= ownDeliveries+ownDeliveriesEach*len(messages)
	}
	if !p.matched {
		p.matches = nil
	}
	return p, listed
}

func (d *directory) matchOne(p *proposal, l *listing, m *engine.Message, budget *engine.Work) {
	if !l.limits.EventTypes.Allow(m.Type) {
		return
	}
	subscribers, patterns := l.roster.Candidates(m.Topic())
	if *budget -= patternWork * engine.Work(patterns); *budget < 0 || !p.matched {
		p.matched, p.deliveries = false, p.deliveries+subscribers
		return
	}
	var input *engine.FilterInput
	before := len(p.matches)
	p.matches, p.matched = l.roster.Match(p.matches, m.Topic(), func(source string) (bool, error) {
		filter, compiled := d.store.filters.cached(source)
		if !compiled {
			d.compileLater(m.Tenant, l)
			return false, engine.ErrOverBudget
		}
		if input == nil {
			input = engine.NewFilterInput(m)
		}
		return filter.matchesWithin(input, budget)
	})
	if p.matched {
		subscribers = len(p.matches) - before
	}
	p.deliveries += subscribers
}

// compileLater readies a tenant's filters for its next messages. The caller holds the lock.
func (d *directory) compileLater(tenant engine.Tenant, l *listing) {
	if !l.compiling.TryLock() {
		return
	}
	sources := l.roster.Filters()
	go func() {
		defer l.compiling.Unlock()
		turn := d.store.filters.turn(tenant)
		defer turn.end()
		for _, source := range sources {
			if _, err := d.store.filters.compiled(d.store.nodes.Lifetime(), turn, expression{source: source}); err != nil {
				return
			}
		}
	}()
}
