package actors

import (
	"context"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// replayJobPolls is how many poll intervals pass between two looks for jobs that other processes have opened.
const replayJobPolls = 2

// findReplayJobs gives each open job a goroutine, until ctx ends. Their counts take turns by tenant.
func (r *router) findReplayJobs(ctx context.Context) {
	store := r.node.store
	var running sync.Map
	for ctx.Err() == nil {
		open, err := store.Control.OpenReplayJobs(ctx)
		store.Failures.ReportFor(failures.Tasks, "replay jobs", err)
		for _, id := range open {
			if _, runs := running.LoadOrStore(id, true); !runs {
				r.spawn(func(ctx context.Context) {
					defer running.Delete(id)
					r.runReplayJob(ctx, id)
				})
			}
		}
		select {
		case <-store.Control.JobOpened():
		case <-time.After(replayJobPolls * store.Nodes.Intervals().Poll):
		case <-ctx.Done():
		}
	}
}

// runReplayJob rests as long as it has worked, to leave the database to live traffic. After an error the job is found again.
func (r *router) runReplayJob(ctx context.Context, id engine.ReplayID) {
	for {
		started := time.Now()
		open, err := r.node.store.Control.StepReplayJob(ctx, r.ownership.lease.Server, id)
		r.node.store.Failures.ReportFor(failures.Tasks, "replay job "+id.String(), err)
		if err != nil || !open || !wait.Sleep(ctx, min(time.Since(started), retryPause)) {
			return
		}
	}
}
