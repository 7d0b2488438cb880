package engine

import (
	"cmp"
	"slices"
	"time"
)

// A ledger that has reached maxMarks is thinned to keptMarks.
const (
	maxMarks  = 64
	keptMarks = 40
)

// spent is time by what limited the endpoint. In the rest of the time, nothing did.
type spent struct{ queue, held, stalled time.Duration }

func spentUnder(limit Limit, length time.Duration) spent {
	switch limit {
	case LimitNone:
		return spent{}
	case LimitHookline:
		return spent{stalled: length}
	case LimitInFlight:
		return spent{queue: length}
	default:
		return spent{held: length}
	}
}

func (s spent) plus(o spent) spent {
	return spent{s.queue + o.queue, s.held + o.held, s.stalled + o.stalled}
}

func (s spent) minus(o spent) spent {
	return spent{s.queue - o.queue, s.held - o.held, s.stalled - o.stalled}
}

// mark is what had been spent by a time, which is counted from the ledger's origin.
type mark struct {
	at time.Duration
	spent
}

// between returns what had been spent at a time, as if it was spent evenly from one mark to the next.
func between(a, b *mark, at time.Duration) spent {
	share := float64(at-a.at) / float64(b.at-a.at)
	part := func(from, to time.Duration) time.Duration { return from + time.Duration(share*float64(to-from)) }
	return spent{part(a.queue, b.queue), part(a.held, b.held), part(a.stalled, b.stalled)}
}

// ledger remembers what limited an endpoint when, so that a delivery need not have been in
// the window while it waited. Its size is fixed: the longer ago, the less detail it keeps.
type ledger struct {
	origin time.Time
	marks  []mark
}

// book adds what was spent in a time that follows all that has been booked.
func (l *ledger) book(from, until time.Time, s spent) {
	begin, end := from.Sub(l.origin), until.Sub(l.origin)
	last := mark{at: begin}
	if len(l.marks) > 0 {
		last = l.marks[len(l.marks)-1]
	}
	if end <= max(begin, last.at) {
		return
	}
	if len(l.marks) == 0 || last.at < begin {
		l.marks = append(l.marks, mark{begin, last.spent})
	}
	if l.marks = append(l.marks, mark{end, last.plus(s)}); len(l.marks) >= maxMarks-1 {
		l.thin()
	}
}

// thin drops the marks without which the ledger errs least, for their age.
func (l *ledger) thin() {
	for tolerance := 1.0 / 128; len(l.marks) > keptMarks; tolerance *= 2 {
		last := l.marks[len(l.marks)-1]
		kept, dropped := l.marks[:1], false
		for i := 1; i < len(l.marks)-1; i++ {
			m := l.marks[i]
			if !dropped { // of two neighbours only one goes, or errors would add up unseen
				off := m.minus(between(&kept[len(kept)-1], &l.marks[i+1], m.at))
				if dropped = float64(off.queue.Abs()+off.held.Abs()+off.stalled.Abs()) <= tolerance*float64(last.at-m.at); dropped {
					continue
				}
			}
			kept, dropped = append(kept, m), false
		}
		kept = append(kept, last)
		l.marks = kept
	}
}

func (l *ledger) search(at time.Duration) (int, bool) {
	return slices.BinarySearchFunc(l.marks, at, func(m mark, at time.Duration) int { return cmp.Compare(m.at, at) })
}

// by returns all that was spent up to a time.
func (l *ledger) by(moment time.Time) spent {
	at := moment.Sub(l.origin)
	switch index, _ := l.search(at); index {
	case 0:
		return spent{}
	case len(l.marks):
		return l.marks[index-1].spent
	default:
		return between(&l.marks[index-1], &l.marks[index], at)
	}
}

// cut returns the index of a mark at the time, which it adds if need be.
func (l *ledger) cut(moment time.Time) int {
	at := moment.Sub(l.origin)
	index, found := l.search(at)
	if !found {
		l.marks = slices.Insert(l.marks, index, mark{at, l.by(moment)})
	}
	return index
}

// blame turns up to most of what was booked as queue within a time into a stall.
func (l *ledger) blame(from, until time.Time, most time.Duration) {
	queued := l.by(until).queue - l.by(from).queue
	if queued <= 0 {
		return
	}
	first := l.cut(from)
	last := l.cut(until)
	l.marks = slices.Delete(l.marks, first+1, last)
	moved := min(most, queued)
	for i := first + 1; i < len(l.marks); i++ {
		l.marks[i].queue -= moved
		l.marks[i].stalled += moved
	}
	if len(l.marks) >= maxMarks-1 {
		l.thin()
	}
}
