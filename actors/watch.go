package actors

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// The watch rests watchRest times as long as it worked, but not so long that news of a backlog would come late.
const watchRest = 50

// watchBacklogs has endpoints announced that fall behind or catch up, until ctx ends. While nothing happens it makes no query.
func (n *Node) watchBacklogs(ctx context.Context) {
	patience := n.store.Nodes.Intervals().Patience()
	var (
		since  time.Time
		seen   = engine.Position(-1)
		atRest bool
	)
	for pause := patience.Brief(); wait.Sleep(ctx, pause); {
		head := n.store.Journal.Head()
		if atRest && head == seen {
			continue
		}
		started, now := time.Now(), n.store.Nodes.Now()
		found, err := n.store.Upkeep.WatchBacklogs(ctx, since)
		n.store.Failures.Report(failures.Watch, err)
		if err == nil {
			since, seen, atRest = now, head, !found && head == seen
		}
		pause = min(max(watchRest*time.Since(started), patience.Brief()), patience.Late())
	}
	n.store.Failures.Report(failures.Watch, ctx.Err())
}
