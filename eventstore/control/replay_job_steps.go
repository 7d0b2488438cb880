package control

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
)

// A job walks through the endpoints in the order of their creation, and notes how far it has come after
// each step. A step may be taken twice: a replay's id follows from the job and the endpoint, and the log takes it once.

const (
	endpointsPerJobStep = 200
	jobStepTime         = time.Second
)

var (
	errLeftOut      = errors.New("the endpoint can take no replay")
	errJobCancelled = errors.New("the job has been cancelled")
)

// target is an endpoint that a job may select. It has no Details.
type target struct {
	engine.Endpoint
	created engine.Position
	// promising is false if a glance shows that the replay would be empty.
	promising bool
}

func (s *Store) nextTargets(ctx context.Context, tenant engine.Tenant, plan *journal.ReplayJobPlan, after engine.Position) ([]*target, error) {
	scope, order := `$1 = ''`, `created`
	if tenant != "" {
		scope, order = `tenant = ANY (ARRAY[$1::text])`, `tenant, created`
	}
	replay := &plan.Replay
	return pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*target, error) {
		var t target
		err := row.Scan(&t.ID, &t.Tenant, &t.created, &t.CreatedAt, &t.Settings, &t.Terms, &t.promising)
		t.Terms = s.db.Tenants.InForce(t.Tenant, t.Terms)
		return &t, err
	}, `SELECT id, tenant, created, created_at, settings, coalesce(hookline.terms_of(tenant), '{}'),
		       coalesce((SELECT position < $5 FROM hookline.events WHERE kind = 'message.published' AND tenant = ANY (ARRAY[e.tenant]) AND position > $4
		                 ORDER BY tenant, position LIMIT 1), false)
		       AND (NOT $6 OR (SELECT true FROM hookline.finished WHERE endpoint_id = e.id AND status <> 'succeeded' AND status BETWEEN 'failed' AND 'failed'
		                       ORDER BY status, cause LIMIT 1) IS NOT NULL)
		FROM hookline.endpoints e WHERE `+scope+` AND created > $2 AND created < $3 AND status <> 'deleted' ORDER BY `+order+` LIMIT $7`,
		tenant, after, replay.AsOf, replay.After, replay.End(math.MaxInt64), replay.Select == engine.SelectFailed && len(replay.Messages) == 0, endpointsPerJobStep)
}

// countInJob returns the replay that a job has for an endpoint, or errLeftOut.
func (s *Store) countInJob(ctx context.Context, job *journal.ReplayJobPlan, t *target, enough func(dispatch.ReplayCount) bool) (
	plan *journal.ReplayPlan, count dispatch.ReplayCount, err error,
) {
	if job.LeavesOut(&t.Endpoint) {
		return nil, count, errLeftOut
	}
	if plan = job.Replay.For(&t.Endpoint); !t.promising {
		return plan, count, nil
	}
	if err := s.checkRoomFor(ctx, &t.Endpoint, plan); errors.Is(err, errBackgroundFull) {
		return nil, count, errLeftOut
	} else if err != nil {
		return nil, count, err
	}
	s.journal.AwaitRouted(ctx, t.Tenant, plan.AsOf-1)
	count, err = s.dispatch.CountReplay(ctx, &t.Endpoint, plan, enough)
	return plan, count, err
}

// StepReplayJob does a part of a job, and reports whether more is left. It notes its progress only on the
// given server: another may lack the replays that it has requested.
func (s *Store) StepReplayJob(ctx context.Context, server engine.Server, id engine.ReplayID) (open bool, err error) {
	job, err := s.query.AnyReplayJob(ctx, id)
	if errors.Is(err, engine.ErrNotFound) { // gone with its tenant
		return false, nil
	} else if err != nil || !job.Open {
		return false, err
	}
	from := job.Walked
	if job.Cancelled {
		err = s.cancelReplaysOf(ctx, id)
	} else {
		open, err = s.walk(ctx, job)
	}
	if err != nil {
		return true, err
	}
	open, err = pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `
		UPDATE hookline.replay_jobs SET walked = $3, examined = $4, left_out = $5, open = $6 OR cancelled <> $7
		WHERE id = $1 AND walked = $2 AND pg_postmaster_start_time() = $8 RETURNING open`,
		id, from, job.Walked, job.Examined, job.LeftOut, open, job.Cancelled, pg.Started(server))
	if errors.Is(err, engine.ErrNotFound) { // overtaken; it is found again if it is still open
		return false, nil
	}
	return open, err
}

// walk moves the job past its next endpoints, and reports whether there may be more.
func (s *Store) walk(ctx context.Context, job *query.ReplayJob) (more bool, err error) {
	targets, err := s.nextTargets(ctx, job.Tenant, &job.Plan, job.Walked)
	started := time.Now()
	for _, t := range targets {
		if job.Plan.Endpoints.Matches(&t.Endpoint) {
			switch err := s.replayInJob(ctx, job, t); {
			case errors.Is(err, errJobCancelled):
				return true, nil
			case errors.Is(err, errLeftOut):
				job.LeftOut++
			case err != nil && !errors.Is(err, engine.ErrNotFound): // or it was deleted meanwhile
				return true, err
			}
			job.Examined++
		}
		if job.Walked = t.created; time.Since(started) > jobStepTime {
			return true, nil
		}
	}
	return len(targets) == endpointsPerJobStep, err
}

func (s *Store) replayInJob(ctx context.Context, job *query.ReplayJob, t *target) error {
	if !t.promising && !job.Plan.Resume && !job.Plan.LeavesOut(&t.Endpoint) {
		return nil
	}
	return s.changeEndpoint(ctx, t.Tenant, t.ID, func(e *engine.Endpoint) (decision, error) {
		// A long count goes on until it has found something, since only its end shows that there is nothing.
		deadline, cancelled := time.Now().Add(countTime), false
		plan, count, err := s.countInJob(ctx, &job.Plan, &target{Endpoint: *e, promising: t.promising}, func(count dispatch.ReplayCount) bool {
			if time.Now().Before(deadline) {
				return false
			}
			latest, err := s.query.AnyReplayJob(ctx, job.ID)
			cancelled = err == nil && latest.Cancelled
			return cancelled || !count.Empty()
		})
		if cancelled {
			return decision{}, errJobCancelled
		} else if err != nil {
			return decision{}, err
		}
		var requested []*journal.Change
		if plan.Job, plan.Expected = uuid.UUID(job.ID), count.Matched; !count.Empty() {
			requested = append(requested, replayChange(uuid.NewSHA1(plan.Job, e.ID[:]), e, plan))
		}
		// Resuming an active endpoint closes its breaker.
		resume := job.Plan.Resume && (e.Status == engine.Disabled || (e.Status == engine.Active && e.Circuit.Cooldown != 0))
		changes := resumingIf(resume, e, requested...)
		for _, c := range changes {
			c.Data.Actor = job.Plan.Actor
		}
		return decision{changes: changes, skipCatchUp: job.Plan.SkipCatchUp, job: plan.Job}, nil
	})
}

// cancelReplaysOf cancels those of a job's replays that have not finished.
func (s *Store) cancelReplaysOf(ctx context.Context, id engine.ReplayID) error {
	for after := engine.Position(0); ; {
		var last engine.Position
		changes, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*journal.Change, error) {
			var e engine.Endpoint
			err := row.Scan(&last, &e.ID, &e.Tenant)
			return cancellation(&e, last), err
		}, `SELECT r.position, r.endpoint_id, e.tenant
			FROM (SELECT * FROM hookline.replays WHERE job = ANY (ARRAY[$1::uuid]) AND position > $2 ORDER BY job, position OFFSET 0) r,
			     LATERAL (SELECT tenant, status FROM hookline.endpoints WHERE id = r.endpoint_id LIMIT 1) e
			WHERE e.status <> 'deleted' AND NOT hookline.is_cancelled(r.endpoint_id, r.position) AND (
			    (SELECT NOT done FROM hookline.tasks WHERE position = r.position) OR
			    (SELECT true FROM hookline.backlog WHERE endpoint_id = r.endpoint_id AND cause BETWEEN r.position AND r.position ORDER BY cause, message LIMIT 1))
			LIMIT $3`, id, after, endpointsPerJobStep)
		if err != nil || len(changes) == 0 {
			return err
		}
		if err := s.journal.Append(ctx, changes...); err == nil {
			after = last
		} else if !journal.ChangedMeanwhile(err) { // or one was deleted, and held up those behind it
			return err
		}
	}
}
