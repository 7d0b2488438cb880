package actors

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// The rollup rests rollupRest times as long as it worked, within these bounds. A step costs
// most per attempt when many endpoints have few attempts each, and a longer rest gathers more.
const (
	minRollupPolls = 6
	maxRollupPause = 30 * time.Second
	rollupRest     = 50
)

// rollUpStats keeps the stored statistics close behind the log, and counts the backlog, until ctx ends.
// While both stand still it makes no query.
func (n *Node) rollUpStats(ctx context.Context) {
	minRollupPause := minRollupPolls * n.store.Nodes.Intervals().Poll
	rolledUp, backlogMoves := engine.Position(-1), false
	for pause := minRollupPause; wait.Sleep(ctx, pause); {
		pause = minRollupPause
		head := n.store.Journal.Head()
		if head == rolledUp && !backlogMoves {
			continue
		}
		started := time.Now()
		more, err := n.store.Upkeep.RollUpStats(ctx)
		if err == nil && !more {
			backlogMoves, err = n.store.Upkeep.SampleBacklog(ctx)
			backlogMoves = backlogMoves || err != nil || head != rolledUp // the router may act on an event later
		}
		n.store.Failures.Report(failures.Statistics, err)
		switch {
		case errors.Is(err, engine.ErrUnavailable):
		case err != nil:
			pause = maxRollupPause
		case more:
			pause = time.Since(started)
		default:
			rolledUp, pause = head, min(max(rollupRest*time.Since(started), minRollupPause), maxRollupPause)
		}
	}
	n.store.Failures.Report(failures.Statistics, ctx.Err())
}
