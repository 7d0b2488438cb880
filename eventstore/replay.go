package eventstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// countPatience is how long a replay's request counts ahead before it answers.
const countPatience = 2 * time.Second

// ReplayRequest says which of its tenant's messages an endpoint is sent again.
type ReplayRequest struct {
	Select engine.Selection
	// Since and Until bound the time of acceptance; zero is no bound.
	Since, Until time.Time
	// EventTypes narrows the endpoint's own subscription.
	EventTypes []engine.TypePattern
	MessageIDs []engine.MessageID
	// SubscribedOnly leaves out what the endpoint did not exist for, or subscribe to, when it was published.
	SubscribedOnly bool
	// Resume makes the endpoint active in the same step.
	Resume bool
	// SkipCatchUp is as in Resumption.
	SkipCatchUp bool
}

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

	position engine.Position
}

// PreviewReplay returns the Matched, Skipped and RetainedSince that a replay would have.
func (s *Store) PreviewReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*Replay, error) {
	planning, cancel := context.WithTimeout(ctx, statementTimeout) // the count may take long, and limits each of its steps
	defer cancel()
	e, err := s.Endpoint(planning, tenant, id)
	if err != nil {
		return nil, err
	}
	plan, err := s.planReplay(planning, e, request)
	if err != nil {
		return nil, err
	}
	matched, skipped, err := s.countReplay(ctx, e, plan, time.Time{})
	return &Replay{Matched: matched, Skipped: skipped, RetainedSince: plan.RetainedSince}, err
}

// StartReplay appends a replay. A small one is done by the time it returns.
func (s *Store) StartReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*Replay, error) {
	var requested *change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) ([]*change, error) {
		plan, err := s.planReplay(ctx, e, request)
		if err != nil {
			return nil, err
		}
		if plan.Expected, _, err = s.countReplay(ctx, e, plan, time.Now().Add(countPatience)); err != nil {
			return nil, err
		}
		requested = newChange(engine.EventReplayRequested, e)
		requested.ID, requested.Data.Replay, requested.skipsCatchUp = claimedID[uuid.UUID](ctx), plan, request.SkipCatchUp
		if !request.Resume {
			requested.Version = e.Version
			return []*change{requested}, nil
		}
		e.Status = engine.Active
		return append(settingsChange(engine.EventEndpointUpdated, e).resumption(e), requested), nil
	})
	if err != nil {
		return nil, err
	}
	s.awaitTask(ctx, requested.position)
	return s.Replay(ctx, tenant, id, engine.ReplayID(requested.ID))
}

// replayCancelled is true for the replay of the task t if a later task cancels its deliveries, all of them.
const replayCancelled = `hookline.is_cancelled(t.endpoint_id, t.position)`

// selectReplays reads what scanReplay takes. The event is called e.
const selectReplays = `
	SELECT e.id, e.position, e.occurred_at, e.data -> 'replay', t.progress, t.queued, t.skipped, t.done, ` + replayCancelled + `
	FROM hookline.events e JOIN hookline.tasks t USING (position)
	WHERE e.kind > 'attempt.finished' AND e.kind = 'replay.requested' `

func scanReplay(row pgx.CollectableRow) (*Replay, error) {
	var (
		r               Replay
		plan            replayPlan
		progress        engine.Position
		done, cancelled bool
	)
	if err := row.Scan(&r.ID, &r.position, &r.CreatedAt, &plan, &progress, &r.Queued, &r.Skipped, &done, &cancelled); err != nil {
		return nil, err
	}
	r.Select, r.Since, r.Until, r.RetainedSince = plan.Select, plan.Since, plan.Until, plan.RetainedSince
	r.Status, r.Matched = ReplayRunning, max(plan.Expected, r.Queued+r.Skipped)
	r.Progress = min(1, float64(max(0, progress-plan.After))/float64(max(1, plan.end(r.position)-plan.After)))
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
	rows, _ := s.queries.Query(ctx, selectReplays+`AND e.id = $1 AND e.tenant = $2 AND e.endpoint_id = $3
		AND e.position > (SELECT hookline.tenant_floor($2))`, id, tenant, endpoint)
	r, err := pgx.CollectOneRow(rows, scanReplay)
	return r, classify(err)
}

// CancelReplay stops a replay and cancels its pending deliveries.
func (s *Store) CancelReplay(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID) (*Replay, error) {
	r, err := s.Replay(ctx, tenant, endpoint, id)
	if err != nil || r.Status == ReplayCancelled {
		return r, err
	}
	c := newChange(engine.EventReplayCancelled, &engine.Endpoint{ID: endpoint, Tenant: tenant})
	c.Data.FirstCause, c.Data.LastCause = &r.position, &r.position
	if err := s.appender.appendChanges(ctx, c); err != nil {
		return nil, err
	}
	s.awaitTask(ctx, c.position)
	return s.Replay(ctx, tenant, endpoint, id)
}

// replayPlan is a request with all that it depends on, as the log keeps it: a stored format.
type replayPlan struct {
	Select engine.Selection `json:"select"`
	Since  time.Time        `json:"since,omitzero"`
	Until  time.Time        `json:"until,omitzero"`
	// After is the position at which the range starts, exclusive.
	After      engine.Position      `json:"after"`
	EventTypes []engine.TypePattern `json:"event_types,omitempty"`
	// Messages are the positions of those that were named, in order.
	Messages []engine.Position `json:"messages,omitempty"`
	// Subscribed and Filter are the endpoint's subscription at the time of the request.
	Subscribed     []engine.TypePattern `json:"subscribed"`
	Filter         string               `json:"filter,omitempty"`
	SubscribedOnly bool                 `json:"subscribed_only,omitempty"`
	// Before is the position at which the range ends, exclusive, if Until had passed; else zero.
	Before engine.Position `json:"before,omitempty"`
	// Expected is how many messages matched at the time, as far as they were counted.
	Expected int64 `json:"expected"`
	// RetainedSince is set if the range began before the oldest time that retention vouches for.
	RetainedSince time.Time `json:"retained_since,omitzero"`
}

func (p *replayPlan) end(requestedAt engine.Position) engine.Position {
	if p.Before != 0 {
		return p.Before
	}
	return requestedAt
}

func (s *Store) planReplay(ctx context.Context, e *engine.Endpoint, request *ReplayRequest) (*replayPlan, error) {
	plan := &replayPlan{
		Select: request.Select, Since: request.Since.UTC(), Until: request.Until.UTC(), EventTypes: request.EventTypes,
		Subscribed: e.EventTypes, Filter: e.Filter, SubscribedOnly: request.SubscribedOnly,
	}
	var newest, floor engine.Position
	err := s.queries.QueryRow(ctx, `
		SELECT coalesce((SELECT min(position) - 1 FROM hookline.events WHERE kind = 'message.published' AND tenant = $1
		                 AND position >= (SELECT hookline.position_at($2))), (SELECT hookline.position_at($2) - 1)),
		       CASE WHEN $4 AND $3 <= now() THEN greatest(1, hookline.position_at($3)) ELSE 0 END,
		       (SELECT coalesce(max(position), 0) FROM hookline.events WHERE kind = 'message.published' AND tenant = $1),
		       hookline.tenant_floor($1)`,
		e.Tenant, plan.Since, plan.Until, !plan.Until.IsZero()).Scan(&plan.After, &plan.Before, &newest, &floor)
	if err != nil {
		return nil, classify(err)
	}
	plan.After = max(plan.After, floor)
	if plan.RetainedSince, err = s.replayHorizon(ctx, e, request); err != nil {
		return nil, err
	}
	s.awaitRouted(ctx, e.Tenant, newest) // or the newest messages would count as missed
	plan.Messages, err = s.namedMessages(ctx, e.Tenant, request.MessageIDs)
	return plan, err
}

func (s *Store) namedMessages(ctx context.Context, tenant engine.Tenant, ids []engine.MessageID) ([]engine.Position, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	uuids := make([]uuid.UUID, len(ids))
	for i, id := range ids {
		uuids[i] = uuid.UUID(id)
	}
	rows, _ := s.queries.Query(ctx, `
		SELECT coalesce(m.position, 0), coalesce(m.erased, false) FROM unnest($1::uuid[]) WITH ORDINALITY AS named (id, ordinal)
		LEFT JOIN LATERAL (SELECT position, p.data IS NULL AS erased FROM hookline.payloads p JOIN hookline.events USING (position)
		                   WHERE message_id = named.id AND tenant = $2 AND position > (SELECT hookline.tenant_floor($2)) LIMIT 1) m ON true
		ORDER BY ordinal`, uuids, tenant)
	var (
		positions []engine.Position
		position  engine.Position
		erased    bool
	)
	_, err := pgx.ForEachRow(rows, []any{&position, &erased}, func() error {
		field, id := fmt.Sprintf("message_ids[%d]", len(positions)), ids[len(positions)]
		switch {
		case position == 0:
			return &engine.FieldError{Field: field, Remedy: fmt.Sprintf("this tenant has no message %s, or it is past retention: leave it out", id)}
		case erased:
			return &engine.FieldError{Field: field, Remedy: fmt.Sprintf("the payload of %s is erased: leave it out", id)}
		}
		positions = append(positions, position)
		return nil
	})
	if _, invalid := errors.AsType[*engine.FieldError](err); !invalid {
		err = classify(err)
	}
	slices.Sort(positions)
	return slices.Compact(positions), err
}
