package engine

import (
	"slices"
	"time"
)

// queue is one line of an endpoint's deliveries. Background replays stand in one, and all
// else in the live one. Ordering holds within each, and neither waits for the other's
// retries. They share the receiver, and with it the limits and the breaker: the live one chooses first.
type queue struct {
	background bool
	window     window
	reader     reader
	account    account
	// nextStart is the earliest start that the rate of a replay allows.
	nextStart time.Time
	// keptPace says that the last start came as soon as that allowed.
	keptPace bool
}

func (q *queue) startable(now time.Time, newest bool) *entry {
	switch {
	case now.Before(q.nextStart):
		return nil
	case newest:
		return q.window.newestStartable()
	default:
		return q.window.oldestStartable()
	}
}

// release lets go of committed deliveries. Not during a load: its snapshot may
// still show them as they were, and only the window can tell that it is stale.
func (q *queue) release() {
	for q.reader.load == nil {
		index := slices.IndexFunc(q.window.entries, func(e *entry) bool { return e.committed })
		if index < 0 {
			return
		}
		e := q.window.entries[index]
		if e.state == deferred {
			q.window.dropWaitingAfter(e)
		}
		q.window.entries = slices.Delete(q.window.entries, index, index+1)
		q.reader.released(e, &q.window)
	}
}
