package actors

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// retentionRest divides the time of a step into the rest that follows it: little, since removal has to keep up.
const retentionRest = 4

// removeOld paces the removal of what is past retention, until ctx ends.
func (n *Node) removeOld(ctx context.Context) {
	sweeper := n.store.Upkeep.Sweeper()
	if sweeper == nil {
		<-ctx.Done()
		return
	}
	for pause := time.Duration(0); wait.Sleep(ctx, pause); {
		started := time.Now()
		idle, err := sweeper.Step(ctx)
		n.store.Failures.Report(failures.Retention, err)
		if pause = max(idle, time.Since(started)/retentionRest); err != nil {
			pause = retryPause
		}
	}
	n.store.Failures.Report(failures.Retention, ctx.Err())
}
