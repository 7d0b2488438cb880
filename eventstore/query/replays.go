package query

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// ReplayStatus says whether a replay has been queued.
type ReplayStatus string

// The statuses of a replay.
const (
	ReplayRunning   ReplayStatus = "running"
	ReplayDone      ReplayStatus = "done"
	ReplayCancelled ReplayStatus = "cancelled"
)

// Replay is a replay's progress.
type Replay struct {
	engine.ReplayProgress
	ID       engine.ReplayID
	Tenant   engine.Tenant
	Endpoint engine.EndpointID
	// Job is zero unless one requested it.
	Job          engine.ReplayID
	Status       ReplayStatus
	CreatedAt    time.Time
	Select       engine.Selection
	Since, Until time.Time
	Background   bool
	Rate         float64
	// Progress is the share of the range that has been looked at, from 0 to 1.
	Progress float64
	// RetainedSince is the time from which all messages were kept at the start, if the request reached further back.
	RetainedSince time.Time

	// Position is that of the request in the log.
	Position engine.Position
}

// selectReplays reads what scanReplay takes. The event is called e.
const selectReplays = `
	SELECT e.id, e.tenant, e.endpoint_id, e.position, e.occurred_at, e.data -> 'replay', t.progress, t.queued, t.skipped, t.done,
	       hookline.is_cancelled(e.endpoint_id, e.position),
	       coalesce((SELECT hookline.status_of(tenant, status) = 'active' FROM hookline.endpoints WHERE id = e.endpoint_id), false), o.*
	FROM hookline.events e, LATERAL (SELECT * FROM hookline.tasks WHERE position = e.position LIMIT 1) t,
	     hookline.replay_outcome(e.endpoint_id, t.position, e.data #> '{replay,messages}') o
	WHERE e.kind > 'attempt.finished' AND e.kind = 'replay.requested' `

func (s *Store) scanReplay(row pgx.CollectableRow) (*Replay, error) {
	var (
		r                       Replay
		plan                    journal.ReplayPlan
		pace                    engine.ReplayPace
		progress                engine.Position
		done, cancelled, active bool
	)
	if err := row.Scan(&r.ID, &r.Tenant, &r.Endpoint, &r.Position, &r.CreatedAt, &plan, &progress, &r.Queued, &r.Skipped, &done, &cancelled, &active,
		&r.Sent, &r.Failed, &r.Cancelled, &r.Pending, (*zeronull.Timestamptz)(&pace.LastDue), &pace.Recent, (*zeronull.Timestamptz)(&pace.RecentSince)); err != nil {
		return nil, err
	}
	r.Select, r.Since, r.Until, r.RetainedSince = plan.Select, plan.Since, plan.Until, plan.RetainedSince
	r.Job, r.Background, r.Rate, pace.Rate = engine.ReplayID(plan.Job), plan.Background, plan.Rate, plan.Rate
	r.Status, r.Phase, r.Matched = ReplayRunning, engine.PhaseQueueing, max(plan.Expected, r.Queued+r.Skipped)
	r.Progress = min(1, float64(max(0, progress-plan.After))/float64(max(1, plan.End(r.Position)-plan.After)))
	// A cancellation, or the endpoint's deletion, may have come when nothing was left to stop.
	complete := done && r.Queued+r.Skipped >= plan.Expected && r.Sent+r.Failed >= r.Queued
	switch {
	case cancelled && !complete:
		r.Status, r.Phase = ReplayCancelled, engine.PhaseCancelled
	case done:
		r.Status, r.Phase, r.Matched, r.Progress = ReplayDone, engine.PhaseFinished, r.Queued+r.Skipped, 1
		if r.Pending > 0 {
			r.Phase = engine.PhaseSending
		}
	}
	if active {
		r.Estimate(pace, s.db.Clock.Now())
	}
	return &r, nil
}

func replayCursor(r *Replay) engine.Cursor { return engine.Cursor{Major: int64(r.Position)} }

// replayByID is the condition for the replay $1 of the tenant $2 and the endpoint $3.
const replayByID = `e.id = $1 AND e.tenant = $2 AND e.endpoint_id = $3 AND e.position > (SELECT hookline.tenant_floor($2))`

// Replay returns one of an endpoint's replays.
func (s *Store) Replay(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID) (*Replay, error) {
	return pg.OneByIndex(ctx, s.db, s.scanReplay, selectReplays+`AND `+replayByID, id, tenant, endpoint)
}

// ReplayDeliveries lists the deliveries that a replay has made. They lie together in the endpoint's list.
func (s *Store) ReplayDeliveries(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID,
	status engine.DeliveryStatus, paging engine.Paging,
) (*engine.List[*Delivery], error) {
	position, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Position], `
		SELECT position FROM hookline.events e WHERE e.kind > 'attempt.finished' AND e.kind = 'replay.requested' AND `+replayByID, id, tenant, endpoint)
	if err != nil {
		return nil, err
	}
	if paging.After.Major != int64(position) {
		if paging.After = (engine.Cursor{Major: int64(position)}); !paging.Ascending {
			paging.After.Minor = math.MaxInt64
		}
	}
	wider := paging
	wider.Limit++ // to see whether the next is the replay's
	list, err := s.Deliveries(ctx, tenant, endpoint, DeliveryFilter{Status: status}, wider)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(list.Items, func(d *Delivery) bool { return d.Place.Cause != position })
	return engine.NewList(paging, own, deliveryCursor), nil
}

// Replays lists an endpoint's replays.
func (s *Store) Replays(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, paging engine.Paging) (*engine.List[*Replay], error) {
	if _, err := s.Endpoint(ctx, tenant, id); err != nil {
		return nil, err
	}
	// The inner query's condition is that of the index of changes, which leaves out the attempts.
	replays, err := pg.CollectByIndex(ctx, s.db, s.scanReplay, pg.Directed(paging, `
		SELECT found.* FROM (
			SELECT position, kind FROM hookline.events
			WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[$1::uuid]) AND position {past} $2
			ORDER BY endpoint_id {order}, position {order} OFFSET 0) change,
			LATERAL (`+selectReplays+`AND e.position = change.position LIMIT 1) found
		WHERE change.kind = 'replay.requested' LIMIT $3`), id, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, replays, replayCursor), err
}
