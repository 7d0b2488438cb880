package query

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// ReplayJob is a replay to many endpoints.
type ReplayJob struct {
	ID     engine.ReplayID
	Number int64
	// Tenant is empty for one that spans tenants.
	Tenant    engine.Tenant
	CreatedAt time.Time
	Plan      journal.ReplayJobPlan
	// Walked is the position of the last endpoint that it has dealt with.
	Walked engine.Position
	// Examined counts the endpoints that it has selected so far, and LeftOut those of them that could take no replay.
	Examined, LeftOut int64
	Cancelled         bool
	// Open says that it has replays left to request, or to cancel.
	Open bool
}

// ReplayJobProgress is a job with the sum of its replays.
type ReplayJobProgress struct {
	*ReplayJob
	Sum engine.ReplayProgress
	// Replayed counts the endpoints that have a replay.
	Replayed int64
}

const selectReplayJobs = `SELECT id, number, tenant, created_at, plan, walked, examined, left_out, cancelled, open FROM hookline.replay_jobs `

// AnyReplayJob returns a job of any tenant.
func (s *Store) AnyReplayJob(ctx context.Context, id engine.ReplayID) (*ReplayJob, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowToAddrOfStructByPos[ReplayJob], selectReplayJobs+`WHERE id = $1`, id)
}

func (s *Store) replayJob(ctx context.Context, tenant engine.Tenant, id engine.ReplayID) (*ReplayJob, error) {
	job, err := s.AnyReplayJob(ctx, id)
	if err == nil && job.Tenant != tenant {
		return nil, engine.ErrNotFound
	}
	return job, err
}

// ReplayJob returns a job of the tenant or, if that is empty, one that spans tenants.
func (s *Store) ReplayJob(ctx context.Context, tenant engine.Tenant, id engine.ReplayID) (*ReplayJobProgress, error) {
	job, err := s.replayJob(ctx, tenant, id)
	if err != nil {
		return nil, err
	}
	endpoints := map[engine.EndpointID]bool{}
	replays, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (engine.ReplayProgress, error) {
		r, err := s.scanReplay(row)
		if err != nil {
			return engine.ReplayProgress{}, err
		}
		endpoints[r.Endpoint] = true
		return r.ReplayProgress, nil
	}, pg.Directed(engine.Paging{Ascending: true}, selectReplaysOfJob), id, 0, math.MaxInt32)
	sum := engine.SumReplays(replays)
	switch {
	case job.Cancelled:
		sum.Phase, sum.EndsAt = engine.PhaseCancelled, time.Time{}
	case job.Open:
		sum.Phase, sum.EndsAt = engine.PhaseQueueing, time.Time{}
	}
	return &ReplayJobProgress{job, sum, int64(len(endpoints))}, err
}

const selectReplaysOfJob = `
	SELECT found.* FROM (
		SELECT position FROM hookline.replays WHERE job = ANY (ARRAY[$1::uuid]) AND position {past} $2
		ORDER BY job {order}, position {order} OFFSET 0) part,
		LATERAL (` + selectReplays + `AND e.position = part.position AND e.position > (SELECT hookline.tenant_floor(e.tenant)) LIMIT 1) found
	LIMIT $3`

// ReplaysOfJob lists the replays that a job has requested.
func (s *Store) ReplaysOfJob(ctx context.Context, tenant engine.Tenant, id engine.ReplayID, paging engine.Paging) (*engine.List[*Replay], error) {
	if _, err := s.replayJob(ctx, tenant, id); err != nil {
		return nil, err
	}
	replays, err := pg.CollectByIndex(ctx, s.db, s.scanReplay, pg.Directed(paging, selectReplaysOfJob), id, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, replays, replayCursor), err
}

// ReplayJobs lists the jobs of the tenant or, if that is empty, those that span tenants.
func (s *Store) ReplayJobs(ctx context.Context, tenant engine.Tenant, paging engine.Paging) (*engine.List[*ReplayJob], error) {
	jobs, err := pg.CollectByIndex(ctx, s.db, pgx.RowToAddrOfStructByPos[ReplayJob], pg.Directed(paging,
		selectReplayJobs+`WHERE tenant = $1 AND number {past} $2 ORDER BY number {order} LIMIT $3`), tenant, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, jobs, func(job *ReplayJob) engine.Cursor { return engine.Cursor{Major: job.Number} }), err
}
