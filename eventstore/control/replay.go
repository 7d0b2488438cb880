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
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
)

const (
	// countTime is how long a replay's request counts ahead before it answers.
	countTime = 2 * time.Second
	// maxBackgroundReplays bounds those of an endpoint that are retained: reading its backlog steps over each.
	maxBackgroundReplays = 1000
)

var (
	errSubscriptionMoved = &engine.FieldError{Field: "as_of", Remedy: "the endpoint's event_types or filter have changed since then: make a new dry run"}
	errBackgroundFull    = &engine.FieldError{Field: "background", Remedy: fmt.Sprintf(
		"the endpoint has had %d background replays within retention: replay without background and rate", maxBackgroundReplays)}
)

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
	// Background lets live messages pass. Rate, unless zero, then bounds the attempts a second.
	Background bool
	Rate       float64
	// AsOf, unless zero, leaves out the messages that were accepted, or attempted here, from then on.
	AsOf time.Time
}

// ReplayPreview is what a replay would do.
type ReplayPreview struct {
	dispatch.ReplayCount
	Tenant   engine.Tenant
	Endpoint engine.EndpointID
	// AsOf is that of a request which does no more than this.
	AsOf          time.Time
	RetainedSince time.Time
}

// PreviewReplay counts a replay.
func (s *Store) PreviewReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*ReplayPreview, error) {
	planning, cancel := context.WithTimeout(ctx, pg.StatementTimeout) // the count may take long, and limits each of its steps
	defer cancel()
	request, err := s.pinned(planning, request)
	if err != nil {
		return nil, err
	}
	e, err := s.query.Endpoint(planning, tenant, id)
	if err != nil {
		return nil, err
	}
	plan, err := s.planReplayTo(planning, e, request)
	if err != nil {
		return nil, err
	}
	count, err := s.dispatch.CountReplay(ctx, e, plan, nil)
	return &ReplayPreview{count, tenant, id, request.AsOf, plan.RetainedSince}, err
}

// pinned returns the request with an AsOf: by default just after the last event. The clock's time would not do, since an append has its time before it commits.
func (s *Store) pinned(ctx context.Context, request *ReplayRequest) (_ *ReplayRequest, err error) {
	pinned := *request
	if pinned.AsOf = engine.Writable(request.AsOf); pinned.AsOf.IsZero() {
		pinned.AsOf, err = pg.OneByIndex(ctx, s.db, pgx.RowTo[time.Time], `
			SELECT coalesce((SELECT occurred_at + interval '1 microsecond' FROM hookline.events ORDER BY position DESC LIMIT 1), $1)`, s.db.Clock.Now())
	}
	return &pinned, err
}

// StartReplay appends a replay. A small one is queued by the time it returns.
func (s *Store) StartReplay(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *ReplayRequest) (*query.Replay, error) {
	var requested *journal.Change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) (decision, error) {
		plan, err := s.planReplayTo(ctx, e, request)
		if err != nil {
			return decision{}, err
		}
		deadline := time.Now().Add(countTime)
		count, err := s.dispatch.CountReplay(ctx, e, plan, func(dispatch.ReplayCount) bool { return time.Now().After(deadline) })
		if err != nil {
			return decision{}, err
		}
		plan.Expected = count.Matched
		requested = replayChange(catalog.ClaimedID[uuid.UUID](ctx), e, plan)
		audited(ctx, requested, map[string]string{"replay_id": engine.ReplayID(requested.ID).String()})
		before := e.Status
		changes := resumingIf(request.Resume, e, requested)
		if e.Status != before {
			audited(ctx, changes[0], nil, "status")
		}
		return decision{changes: changes, skipCatchUp: request.SkipCatchUp}, nil
	})
	if err != nil {
		return nil, err
	}
	s.journal.AwaitTask(ctx, requested.Position())
	return s.query.Replay(ctx, tenant, id, engine.ReplayID(requested.ID))
}

func replayChange(id uuid.UUID, e *engine.Endpoint, plan *journal.ReplayPlan) *journal.Change {
	c := journal.NewChange(engine.EventReplayRequested, e)
	c.ID, c.Data.Replay = id, plan
	return c
}

// resumingIf puts the endpoint's resumption ahead of the changes, or not. Either way they hold only for this version of it.
func resumingIf(resume bool, e *engine.Endpoint, changes ...*journal.Change) []*journal.Change {
	if resume {
		e.Status = engine.Active
		return append(journal.SettingsChange(engine.EventEndpointUpdated, e).Resumption(e), changes...)
	}
	for _, c := range changes {
		c.Version = e.Version
	}
	return changes
}

func cancellation(e *engine.Endpoint, replay engine.Position) *journal.Change {
	c := journal.NewChange(engine.EventReplayCancelled, e)
	c.Data.FirstCause, c.Data.LastCause = &replay, &replay
	return c
}

// CancelReplay stops a replay and cancels its pending deliveries. One that has nothing to stop stays as it is:
// it has finished, or has only made due the deliveries that were pending before it.
func (s *Store) CancelReplay(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, id engine.ReplayID) (*query.Replay, error) {
	r, err := s.query.Replay(ctx, tenant, endpoint, id)
	if err != nil || r.Status == query.ReplayCancelled {
		return r, err
	}
	if r.Status == query.ReplayDone {
		pending, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `SELECT (
			SELECT true FROM hookline.backlog WHERE endpoint_id = $1 AND cause BETWEEN $2 AND $2 ORDER BY cause, message LIMIT 1) IS NOT NULL`, endpoint, r.Position)
		if err != nil {
			return nil, err
		}
		if !pending {
			return s.query.Replay(ctx, tenant, endpoint, id) // its last delivery may have ended just now
		}
	}
	c := cancellation(&engine.Endpoint{ID: endpoint, Tenant: tenant}, r.Position)
	if err := s.journal.Append(ctx, audited(ctx, c, map[string]string{"replay_id": id.String()})); err != nil {
		return nil, err
	}
	s.journal.AwaitTask(ctx, c.Position())
	return s.query.Replay(ctx, tenant, endpoint, id)
}

func (s *Store) planReplayTo(ctx context.Context, e *engine.Endpoint, request *ReplayRequest) (*journal.ReplayPlan, error) {
	plan, err := s.planReplay(ctx, e.Tenant, request)
	if err != nil {
		return nil, err
	}
	if plan.AsOf != 0 {
		then, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[*engine.Subscription], `SELECT * FROM hookline.subscriptions_at($1, ARRAY[$2::bigint])`, e.ID, plan.AsOf)
		if err != nil {
			return nil, err
		}
		if then != nil && !then.Describes(&e.Settings) {
			return nil, errSubscriptionMoved
		}
	}
	return plan.For(e), s.checkRoomFor(ctx, e, plan)
}

func (s *Store) checkRoomFor(ctx context.Context, e *engine.Endpoint, plan *journal.ReplayPlan) error {
	if !plan.Background {
		return nil
	}
	retained, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[int], `SELECT count(*) FROM hookline.background_of($1)`, e.ID)
	if retained >= maxBackgroundReplays {
		return errBackgroundFull
	}
	return err
}

// planReplay returns all of a plan that does not depend on the endpoint. The tenant is empty for a job that spans tenants.
func (s *Store) planReplay(ctx context.Context, tenant engine.Tenant, request *ReplayRequest) (*journal.ReplayPlan, error) {
	plan := &journal.ReplayPlan{
		Select: request.Select, Since: engine.Writable(request.Since), Until: engine.Writable(request.Until), EventTypes: request.EventTypes,
		SubscribedOnly: request.SubscribedOnly, Background: request.Background, Rate: request.Rate,
	}
	var newest, floor engine.Position
	err := s.db.Queries.QueryRow(ctx, `
		SELECT coalesce((SELECT min(position) - 1 FROM hookline.events WHERE kind = 'message.published' AND tenant = $1
		                 AND position >= (SELECT hookline.position_at($2))), (SELECT hookline.position_at($2) - 1)),
		       CASE WHEN $4 THEN greatest(1, hookline.position_at($3)) ELSE 0 END,
		       (SELECT coalesce(max(position), 0) FROM hookline.events WHERE kind = 'message.published' AND tenant = $1),
		       hookline.tenant_floor($1), CASE WHEN $5::timestamptz IS NULL THEN 0 ELSE greatest(1, hookline.position_at($5)) END`,
		tenant, plan.Since, plan.Until, !plan.Until.IsZero() && !plan.Until.After(s.db.Clock.Now()), pg.NullTime(request.AsOf),
	).Scan(&plan.After, &plan.Before, &newest, &floor, &plan.AsOf)
	if err != nil {
		return nil, pg.Classify(err)
	}
	plan.After = max(plan.After, floor)
	if plan.RetainedSince, err = s.replayHorizon(ctx, request); err != nil {
		return nil, err
	}
	s.journal.AwaitRouted(ctx, tenant, newest) // or the newest messages would count as missed
	plan.Messages, err = s.namedMessages(ctx, tenant, request.MessageIDs)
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
func (s *Store) replayHorizon(ctx context.Context, request *ReplayRequest) (time.Time, error) {
	h, err := s.upkeep.Horizon(ctx)
	if err != nil || len(request.MessageIDs) > 0 || !request.Since.Before(h.Since) || (request.Since.IsZero() && !h.Swept) {
		return time.Time{}, err
	}
	return h.Since, nil
}
