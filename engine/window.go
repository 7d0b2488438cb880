package engine

import "slices"

// laneDepth is how many deliveries of one ordering key a window holds.
const laneDepth = 32

type entryState int

const (
	waiting entryState = iota
	sending
	succeeded
	failed
	// deferred has failed and will be retried. Once that is committed it leaves
	// the window, and comes back from the store when due, unless cancelled.
	deferred
	vanished
)

type entry struct {
	Delivery
	state entryState
	// blocked says that the delivery ahead in the same lane may not be passed yet.
	blocked   bool
	probe     bool
	committed bool
	// rewound says that deliveries may have been put ahead of it since it was read.
	rewound bool
}

// passable reports whether the next delivery in the lane may start. A success
// may be passed before it is committed, because a crash can only repeat it. A
// failure may not: after a crash it could succeed, out of order.
func (e *entry) passable() bool {
	return e.state == succeeded || e.state == vanished || (e.state == failed && e.committed)
}

func (e *entry) startable() bool { return e.state == waiting && !e.blocked }

// window holds, in queue order, the deliveries that are due, in flight or not
// yet committed. Of each lane it holds a prefix: no delivery is in it while an
// earlier pending one of its lane is not.
type window struct {
	ordering Ordering
	entries  []*entry
}

func (w *window) sameLane(a, b *Delivery) bool {
	return w.ordering == Strict || (w.ordering == ByKey && a.Lane != 0 && a.Lane == b.Lane)
}

func (w *window) ordered(d *Delivery) bool { return w.sameLane(d, d) }

func (w *window) search(place Place) (int, bool) {
	return slices.BinarySearchFunc(w.entries, place, func(e *entry, p Place) int { return e.Place.Compare(p) })
}

func (w *window) find(place Place) *entry {
	if index, found := w.search(place); found {
		return w.entries[index]
	}
	return nil
}

// admit reports whether the delivery is in the window afterwards. Under key
// ordering, one that must wait for another is refused if that one is not in
// the window, or if the lane or the window, of the given capacity, is full.
func (w *window) admit(d Delivery, capacity int) bool {
	index, found := w.search(d.Place)
	if found {
		return true
	}
	if d.Previous != (Place{}) && w.find(d.Previous) == nil {
		return false
	}
	ahead, depth := w.laneAhead(&d, index)
	blocked := ahead != nil && !ahead.passable()
	if blocked && w.ordering == ByKey && (depth >= laneDepth || len(w.entries) >= capacity) {
		return false
	}
	w.entries = slices.Insert(w.entries, index, &entry{Delivery: d, blocked: blocked})
	return true
}

// laneAhead returns the nearest entry of d's lane before index, and how many of that lane wait there.
func (w *window) laneAhead(d *Delivery, index int) (nearest *entry, depth int) {
	if !w.ordered(d) {
		return nil, 0
	}
	for _, e := range w.entries[:index] {
		if w.sameLane(d, &e.Delivery) {
			nearest = e
			if e.state == waiting {
				depth++
			}
		}
	}
	return nearest, depth
}

// nextInLane returns the first entry behind d in its lane, or nil.
func (w *window) nextInLane(d *Delivery) *entry {
	if !w.ordered(d) {
		return nil
	}
	index, found := w.search(d.Place)
	if found {
		index++
	}
	for _, e := range w.entries[index:] {
		if w.sameLane(d, &e.Delivery) {
			return e
		}
	}
	return nil
}

func (w *window) unblockAfter(e *entry) {
	if next := w.nextInLane(&e.Delivery); next != nil {
		next.blocked = false
	}
}

func (w *window) dropWaitingAfter(ahead *entry) {
	w.entries = slices.DeleteFunc(w.entries, func(e *entry) bool {
		return e.state == waiting && w.sameLane(&ahead.Delivery, &e.Delivery)
	})
}

// dropUnstarted keeps only the entries for which a report is still to come, or that await release.
func (w *window) dropUnstarted() {
	w.entries = slices.DeleteFunc(w.entries, func(e *entry) bool { return e.state == waiting || e.state == vanished })
	for _, e := range w.entries {
		e.rewound = true
	}
}

func (w *window) oldestStartable() *entry {
	for _, e := range w.entries {
		if e.startable() {
			return e
		}
	}
	return nil
}

func (w *window) newestStartable() *entry {
	for _, e := range slices.Backward(w.entries) {
		if e.startable() {
			return e
		}
	}
	return nil
}

// supply counts what is at hand from the queue, and of the retries. What waits behind
// another delivery of its key does not count: it is of no use to a free slot.
func (w *window) supply() (fresh, retries int) {
	for _, e := range w.entries {
		switch {
		case e.state != waiting || (e.blocked && w.ordering == ByKey):
		case e.DueAt.IsZero() || w.ordering == Strict:
			fresh++
		default:
			retries++
		}
	}
	return fresh, retries
}
