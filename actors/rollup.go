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

// rollUpStats keeps the stored statistics close behind the log, counts the backlog and ranks the tenants, until ctx ends.
// While log and backlog stand still it queries only when an hour has ended, which ages the tenants' figures.
func (n *Node) rollUpStats(ctx context.Context) {
	minRollupPause := minRollupPolls * n.store.Nodes.Intervals().Poll
	rolledUp, backlogMoves := engine.Position(-1), false
	var rankedHour time.Time
	for pause := minRollupPause; wait.Sleep(ctx, pause); {
		pause = minRollupPause
		head, hour := n.store.Journal.Head(), n.store.Nodes.Now().Truncate(time.Hour)
		if head == rolledUp && !backlogMoves && hour.Equal(rankedHour) {
			continue
		}
		started := time.Now()
		more, err := n.store.Upkeep.RollUpStats(ctx)
		if err == nil && !more {
			backlogMoves, err = n.store.Upkeep.SampleBacklog(ctx)
			backlogMoves = backlogMoves || err != nil || head != rolledUp // the router may act on an event later
		}
		if err == nil && !more {
			err = n.store.Upkeep.RankTenants(ctx)
			backlogMoves = backlogMoves || err != nil
		}
		n.store.Failures.Report(failures.Statistics, err)
		switch {
		case errors.Is(err, engine.ErrUnavailable):
		case err != nil:
			pause = maxRollupPause
		case more:
			pause = time.Since(started)
		default:
			rolledUp, rankedHour, pause = head, hour, min(max(rollupRest*time.Since(started), minRollupPause), maxRollupPause)
		}
	}
	n.store.Failures.Report(failures.Statistics, ctx.Err())
}
