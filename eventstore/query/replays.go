package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// ReplayStatus says how far a replay is.
type ReplayStatus string

// The statuses of a replay.
const (
	ReplayRunning   ReplayStatus = "running"
	ReplayDone      ReplayStatus = "done"
	ReplayCancelled ReplayStatus = "cancelled"
)

// Replay is a replay's progress. When it is done, Matched is Queued plus Skipped.
type Replay struct {
	ID                       engine.ReplayID
	Status                   ReplayStatus
	CreatedAt                time.Time
	Select                   engine.Selection
	Since, Until             time.Time
	Matched, Queued, Skipped int64
	// Progress is the share of the range that has been looked at, from 0 to 1.
	Progress float64
	// RetainedSince is the time from which all messages were kept at the start, if the request reached further back.
	RetainedSince time.Time

	// Position is that of the request in the log.
	Position engine.Position
}

// selectReplays reads what scanReplay takes. The event is called e.
const selectReplays = `
	SELECT e.id, e.position, e.occurred_at, e.data -> 'replay', t.progress, t.queued, t.skipped, t.done,
	       hookline.is_cancelled(t.endpoint_id, t.position)
	FROM hookline.events e JOIN hookline.tasks t USING (position)
	WHERE e.kind > 'attempt.finished' AND e.kind = 'replay.requested' `

func scanReplay(row pgx.CollectableRow) (*Replay, error) {
	var (
		r               Replay
		plan            journal.ReplayPlan
		progress        engine.Position
		done, cancelled bool
	)
	if err := row.Scan(&r.ID, &r.Position, &r.CreatedAt, &plan, &progress, &r.Queued, &r.Skipped, &done, &cancelled); err != nil {
		return nil, err
	}
	r.Select, r.Since, r.Until, r.RetainedSince = plan.Select, plan.Since, plan.Until, plan.RetainedSince
	r.Status, r.Matched = ReplayRunning, max(plan.Expected, r.Queued+r.Skipped)
	r.Progress = min(1, float64(max(0, progress-plan.After))/float64(max(1, plan.End(r.Position)-plan.After)))
	switch {
	case cancelled:
		r.Status = ReplayCancelled
	case done:
		r.Status, r.Matched, r.Progress = ReplayDone, r.Queued+r.Skipped, 1
	}
	return &r, nil
}

// Replay returns one of an endpoint's replays.
func (s *Store) Replay(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID) (*Replay, error) {
	rows, _ := s.db.Queries.Query(ctx, selectReplays+`AND e.id = $1 AND e.tenant = $2 AND e.endpoint_id = $3
		AND e.position > (SELECT hookline.tenant_floor($2))`, id, tenant, endpoint)
	r, err := pgx.CollectOneRow(rows, scanReplay)
	return r, pg.Classify(err)
}

// Replays lists an endpoint's replays.
func (s *Store) Replays(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, paging engine.Paging) (*engine.List[*Replay], error) {
	if _, err := s.Endpoint(ctx, tenant, id); err != nil {
		return nil, err
	}
	// The inner query's condition is that of the index of changes, which leaves out the attempts.
	replays, err := pg.CollectByIndex(ctx, s.db, scanReplay, pg.Directed(paging, `
		SELECT found.* FROM (
			SELECT position, kind FROM hookline.events
			WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[$1::uuid]) AND position {past} $2
			ORDER BY endpoint_id {order}, position {order} OFFSET 0) change,
			LATERAL (`+selectReplays+`AND e.position = change.position LIMIT 1) found
		WHERE change.kind = 'replay.requested' LIMIT $3`), id, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, replays, func(r *Replay) engine.Cursor { return engine.Cursor{Major: int64(r.Position)} }), err
}
