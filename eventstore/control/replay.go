package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
)

// countTime is how long a replay's request counts ahead before it answers.
const countTime = 2 * time.Second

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

// PreviewReplay returns the Matched, Skipped and RetainedSince that a replay would have.
func (s *Store) PreviewReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*query.Replay, error) {
	planning, cancel := context.WithTimeout(ctx, pg.StatementTimeout) // the count may take long, and limits each of its steps
	defer cancel()
	e, err := s.query.Endpoint(planning, tenant, id)
	if err != nil {
		return nil, err
	}
	plan, err := s.planReplay(planning, e, request)
	if err != nil {
		return nil, err
	}
	matched, skipped, err := s.dispatch.CountReplay(ctx, e, plan, time.Time{})
	return &query.Replay{Matched: matched, Skipped: skipped, RetainedSince: plan.RetainedSince}, err
}

// StartReplay appends a replay. A small one is done by the time it returns.
func (s *Store) StartReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*query.Replay, error) {
	var requested *journal.Change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) (decision, error) {
		plan, err := s.planReplay(ctx, e, request)
		if err != nil {
			return decision{}, err
		}
		if plan.Expected, _, err = s.dispatch.CountReplay(ctx, e, plan, time.Now().Add(countTime)); err != nil {
			return decision{}, err
		}
		requested = journal.NewChange(engine.EventReplayRequested, e)
		requested.ID, requested.Data.Replay = catalog.ClaimedID[uuid.UUID](ctx), plan
		if !request.Resume {
			requested.Version = e.Version
			return decision{changes: []*journal.Change{requested}}, nil
		}
		e.Status = engine.Active
		return decision{append(journal.SettingsChange(engine.EventEndpointUpdated, e).Resumption(e), requested), request.SkipCatchUp}, nil
	})
	if err != nil {
		return nil, err
	}
	s.journal.AwaitTask(ctx, requested.Position())
	return s.query.Replay(ctx, tenant, id, engine.ReplayID(requested.ID))
}

// CancelReplay stops a replay and cancels its pending deliveries.
func (s *Store) CancelReplay(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID) (*query.Replay, error) {
	r, err := s.query.Replay(ctx, tenant, endpoint, id)
	if err != nil || r.Status == query.ReplayCancelled {
		return r, err
	}
	c := journal.NewChange(engine.EventReplayCancelled, &engine.Endpoint{ID: endpoint, Tenant: tenant})
	c.Data.FirstCause, c.Data.LastCause = &r.Position, &r.Position
	if err := s.journal.Append(ctx, c); err != nil {
		return nil, err
	}
	s.journal.AwaitTask(ctx, c.Position())
	return s.query.Replay(ctx, tenant, endpoint, id)
}

func (s *Store) planReplay(ctx context.Context, e *engine.Endpoint, request *ReplayRequest) (*journal.ReplayPlan, error) {
	plan := &journal.ReplayPlan{
		Select: request.Select, Since: request.Since.UTC(), Until: request.Until.UTC(), EventTypes: request.EventTypes,
		Subscribed: e.EventTypes, Filter: e.Filter, SubscribedOnly: request.SubscribedOnly,
	}
	var newest, floor engine.Position
	err := s.db.Queries.QueryRow(ctx, `
		SELECT coalesce((SELECT min(position) - 1 FROM hookline.events WHERE kind = 'message.published' AND tenant = $1
		                 AND position >= (SELECT hookline.position_at($2))), (SELECT hookline.position_at($2) - 1)),
		       CASE WHEN $4 THEN greatest(1, hookline.position_at($3)) ELSE 0 END,
		       (SELECT coalesce(max(position), 0) FROM hookline.events WHERE kind = 'message.published' AND tenant = $1),
		       hookline.tenant_floor($1)`,
		e.Tenant, plan.Since, plan.Until, !plan.Until.IsZero() && !plan.Until.After(s.db.Clock.Now())).Scan(&plan.After, &plan.Before, &newest, &floor)
	if err != nil {
		return nil, pg.Classify(err)
	}
	plan.After = max(plan.After, floor)
	if plan.RetainedSince, err = s.replayHorizon(ctx, e, request); err != nil {
		return nil, err
	}
	s.journal.AwaitRouted(ctx, e.Tenant, newest) // or the newest messages would count as missed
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
	rows, _ := s.db.Queries.Query(ctx, `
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
		err = pg.Classify(err)
	}
	slices.Sort(positions)
	return slices.Compact(positions), err
}

// replayHorizon returns the time from which all messages are kept, if the request reaches further back; else zero.
func (s *Store) replayHorizon(ctx context.Context, e *engine.Endpoint, request *ReplayRequest) (time.Time, error) {
	h, err := s.upkeep.Horizon(ctx)
	if err != nil || len(request.MessageIDs) > 0 || !request.Since.Before(h.Since) || (request.Since.IsZero() && !h.Swept) ||
		(request.SubscribedOnly && !e.CreatedAt.Before(h.Since)) {
		return time.Time{}, err
	}
	return h.Since, nil
}
