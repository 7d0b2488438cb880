package control

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// MaxOpenJobs bounds the jobs of a tenant, or of none, that are still requesting their replays.
	MaxOpenJobs = 8
	// maxPreviewedReplays bounds those that a job's dry run shows one by one.
	maxPreviewedReplays = 10_000
)

// ErrTooManyJobs means that MaxOpenJobs are open.
var ErrTooManyJobs = errors.New("too many replay jobs are open")

// ReplayJobPreview is what a job would do.
type ReplayJobPreview struct {
	dispatch.ReplayCount
	Examined, Replayed, LeftOut int64
	AsOf, RetainedSince         time.Time
	// Replays has the first of those that it would request.
	Replays []*ReplayPreview
}

// planJob pins the request, so that an endpoint whose turn comes late is sent no more than the first.
func (s *Store) planJob(ctx context.Context, tenant engine.Tenant, request *ReplayRequest, endpoints journal.EndpointSelector) (
	_ *journal.ReplayJobPlan, asOf time.Time, err error,
) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	if request, err = s.pinned(ctx, request); err != nil {
		return nil, asOf, err
	}
	request.SubscribedOnly = true
	replay, err := s.planReplay(ctx, tenant, request)
	if err != nil {
		return nil, asOf, err
	}
	plan := &journal.ReplayJobPlan{
		Replay: *replay, Endpoints: endpoints, Resume: request.Resume, SkipCatchUp: request.SkipCatchUp, ByToken: !catalog.CallOf(ctx).ByAdmin(),
	}
	oldest, err := s.nextTargets(ctx, tenant, plan, 0)
	if len(oldest) == 0 || replay.For(&oldest[0].Endpoint).RetainedSince.IsZero() {
		plan.Replay.RetainedSince = time.Time{}
	}
	return plan, request.AsOf, err
}

// PreviewReplayJob counts a job over the endpoints of the tenant or, if that is empty, of all.
func (s *Store) PreviewReplayJob(ctx context.Context, tenant engine.Tenant, request *ReplayRequest, endpoints journal.EndpointSelector) (*ReplayJobPreview, error) {
	plan, asOf, err := s.planJob(ctx, tenant, request, endpoints)
	if err != nil {
		return nil, err
	}
	preview := &ReplayJobPreview{AsOf: asOf, RetainedSince: plan.Replay.RetainedSince}
	for walked := engine.Position(0); ; {
		targets, err := s.nextTargets(ctx, tenant, plan, walked)
		if err != nil || len(targets) == 0 {
			return preview, err
		}
		for _, t := range targets {
			if walked = t.created; !plan.Endpoints.Matches(&t.Endpoint) {
				continue
			}
			preview.Examined++
			switch replay, count, err := s.countInJob(ctx, plan, t, nil); {
			case errors.Is(err, errLeftOut):
				preview.LeftOut++
			case err != nil:
				return nil, err
			case !count.Empty():
				preview.Replayed, preview.Matched, preview.Skipped = preview.Replayed+1, preview.Matched+count.Matched, preview.Skipped+count.Skipped
				if len(preview.Replays) < maxPreviewedReplays {
					preview.Replays = append(preview.Replays, &ReplayPreview{count, t.Tenant, t.ID, asOf, replay.RetainedSince})
				}
			}
		}
	}
}

// StartReplayJob stores a job, for the holder of the router's lease to work off.
func (s *Store) StartReplayJob(ctx context.Context, tenant engine.Tenant, request *ReplayRequest, endpoints journal.EndpointSelector) (*query.ReplayJobProgress, error) {
	plan, _, err := s.planJob(ctx, tenant, request, endpoints)
	if err != nil {
		return nil, err
	}
	id := catalog.ClaimedID[engine.ReplayID](ctx)
	entry := catalog.Entry(ctx, engine.Deed{Action: engine.AuditJobStarted, Tenant: tenant, Object: id.String()})
	if entry != nil {
		plan.Actor = &entry.Actor
	}
	if err := s.db.Exec(ctx, `
		INSERT INTO hookline.replay_jobs (id, tenant, created_at, plan) SELECT $1::uuid, $2::text, $3::timestamptz, $4::jsonb
		WHERE (SELECT count(*) FROM hookline.replay_jobs WHERE tenant = $2 AND open) < $5 ON CONFLICT DO NOTHING RETURNING hookline.audit($6)`,
		id, tenant, s.db.Clock.Now(), plan, MaxOpenJobs, entry); err != nil {
		return nil, err
	}
	wait.Nudge(s.jobOpened)
	job, err := s.query.ReplayJob(ctx, tenant, id)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, ErrTooManyJobs
	}
	return job, err
}

// CancelReplayJob stops a job, and has its replays cancelled. One that has finished stays so.
func (s *Store) CancelReplayJob(ctx context.Context, tenant engine.Tenant, id engine.ReplayID) (*query.ReplayJobProgress, error) {
	if job, err := s.query.ReplayJob(ctx, tenant, id); err != nil || !job.Sum.Unfinished() {
		return job, err
	}
	if err := s.db.Exec(ctx, `UPDATE hookline.replay_jobs SET cancelled = true, open = true WHERE id = $1 AND tenant = $2 AND NOT cancelled
		RETURNING hookline.audit($3)`, id, tenant, catalog.Entry(ctx, engine.Deed{Action: engine.AuditJobCancelled, Tenant: tenant, Object: id.String()})); err != nil {
		return nil, err
	}
	wait.Nudge(s.jobOpened)
	return s.query.ReplayJob(ctx, tenant, id)
}

// OpenReplayJobs returns the jobs that StepReplayJob has work in.
func (s *Store) OpenReplayJobs(ctx context.Context) ([]engine.ReplayID, error) {
	return pg.CollectByIndex(ctx, s.db, pgx.RowTo[engine.ReplayID], `SELECT id FROM hookline.replay_jobs WHERE open`)
}

// JobOpened is nudged when this process has opened a job. Those of others have to be polled for.
func (s *Store) JobOpened() <-chan struct{} { return s.jobOpened }
