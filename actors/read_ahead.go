package actors

import "github.com/hookline/hookline/engine"

const maxReadAhead = 256

// readAhead decides how many upcoming messages an actor reads with one that is
// not in the cache. It goes by how many of the last ones were there when their
// turn came: with many backlogs at once, deep reads would only evict each other.
type readAhead struct {
	// used counts the sends since the last read began.
	used int
	// done is closed when that read has ended.
	done chan struct{}
}

// fetch is one send's part in reading ahead: it either leads a read, or waits for the one under way.
type fetch struct {
	upcoming []engine.Delivery
	done     chan struct{}
	leads    bool
}

func (r *readAhead) hit() { r.used++ }

func (r *readAhead) miss(machine *engine.Machine) fetch {
	if r.done != nil {
		select {
		case <-r.done:
		default:
			r.used++
			return fetch{done: r.done}
		}
	}
	depth := min(maxReadAhead, 2*r.used+machine.Allowance())
	r.used, r.done = 0, make(chan struct{})
	return fetch{upcoming: machine.Upcoming(depth), done: r.done, leads: true}
}
