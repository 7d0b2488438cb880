package actors

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/eventstore"
)

const (
	// retentionRest divides the time of a step into the rest that follows it: little, since removal has to keep up.
	retentionRest = 4
	// retentionStuckAfter is how long retention may fail before the log says so.
	retentionStuckAfter = time.Minute
)

// retention paces the removal of what is old.
type retention struct {
	node    *Node
	sweeper *eventstore.Sweeper // nil if this process removes nothing
	next    time.Time
	// fineAt is the last success, or the last complaint.
	fineAt time.Time
}

func newRetention(n *Node) *retention {
	return &retention{node: n, sweeper: n.store.Sweeper(), fineAt: time.Now()}
}

// step does one step, if one is due. A failed one is tried again, and holds up no task.
func (r *retention) step(ctx context.Context) {
	started := time.Now()
	if r.sweeper == nil || started.Before(r.next) {
		return
	}
	idle, err := r.sweeper.Step(ctx)
	now := time.Now()
	r.next = now.Add(max(idle, now.Sub(started)/retentionRest))
	if err == nil || errors.Is(err, context.Canceled) {
		r.fineAt = now
		return
	}
	r.next = now.Add(retryPause)
	r.node.log.Debug("a step of retention failed; trying again", "error", err)
	if now.Sub(r.fineAt) >= retentionStuckAfter {
		r.fineAt = now
		r.node.log.Error("cannot remove what is past retention; trying again", "error", err)
	}
}

func (r *retention) due() <-chan time.Time {
	if r.sweeper == nil {
		return nil
	}
	return time.After(time.Until(r.next))
}
