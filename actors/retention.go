package actors

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/internal/wait"
)

const (
	// retentionRest divides the time of a step into the rest that follows it: little, since removal has to keep up.
	retentionRest = 4
	// retentionStuckAfter is how long retention may fail before the log says so.
	retentionStuckAfter = time.Minute
)

// removeOld paces the removal of what is past retention, until ctx ends.
func (n *Node) removeOld(ctx context.Context) {
	sweeper := n.store.Upkeep.Sweeper()
	if sweeper == nil {
		<-ctx.Done()
		return
	}
	// fineAt is the last success, or the last complaint.
	for pause, fineAt := time.Duration(0), time.Now(); wait.Sleep(ctx, pause); {
		started := time.Now()
		idle, err := sweeper.Step(ctx)
		if err == nil || errors.Is(err, context.Canceled) {
			pause, fineAt = max(idle, time.Since(started)/retentionRest), time.Now()
			continue
		}
		pause = retryPause
		n.log.Debug("a step of retention failed; trying again", "error", err)
		if time.Since(fineAt) >= retentionStuckAfter {
			fineAt = time.Now()
			n.log.Error("cannot remove what is past retention; trying again", "error", err)
		}
	}
}
