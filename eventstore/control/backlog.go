package control

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
)

// CancelRequest chooses among an endpoint's pending deliveries. Zero fields narrow nothing.
type CancelRequest struct {
	// Period bounds the time at which their messages were accepted.
	engine.Period
	EventTypes []engine.TypePattern
	// One of these at most is set.
	MessageIDs  []engine.MessageID
	DeliveryIDs []engine.DeliveryID
}

// CountCancel counts what a cancellation would take. With until as its bound, it takes no message that comes later.
func (s *Store) CountCancel(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request CancelRequest) (matched int64, until time.Time, err error) {
	planning, cancel := context.WithTimeout(ctx, pg.StatementTimeout) // the count may take long, and limits each of its steps
	defer cancel()
	e, err := s.query.Endpoint(planning, tenant, id)
	if err != nil {
		return 0, until, err
	}
	if err := s.db.Queries.QueryRow(planning, `
		SELECT coalesce(least($1, (SELECT occurred_at + interval '1 microsecond' FROM hookline.events ORDER BY position DESC LIMIT 1)), now())`,
		pg.NullTime(request.Until)).Scan(&request.Until); err != nil {
		return 0, until, pg.Classify(err)
	}
	plan, err := s.planCancel(planning, e, &request)
	if err != nil {
		return 0, until, err
	}
	if err := s.journal.AwaitTenant(planning, tenant); err != nil {
		return 0, until, err
	}
	matched, err = s.dispatch.CountCancel(ctx, e, plan)
	return matched, plan.Until, err
}

// CancelDeliveries has pending deliveries cancelled. The endpoint starts nothing until they are.
func (s *Store) CancelDeliveries(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, request *CancelRequest) (*query.Task, error) {
	e, err := s.query.Endpoint(ctx, tenant, id)
	if err != nil {
		return nil, err
	}
	plan, err := s.planCancel(ctx, e, request)
	if err != nil {
		return nil, err
	}
	c := newTask(ctx, engine.EventBacklogCancelled, e)
	c.Data.Cancel = plan
	if err := s.journal.Append(ctx, c); err != nil {
		return nil, err
	}
	return s.awaitTask(ctx, c)
}

func (s *Store) planCancel(ctx context.Context, e *engine.Endpoint, request *CancelRequest) (*journal.CancelPlan, error) {
	plan := &journal.CancelPlan{Since: engine.Writable(request.Since), Until: engine.Writable(request.Until), EventTypes: request.EventTypes}
	err := s.db.Queries.QueryRow(ctx, `SELECT coalesce(hookline.position_at($1), 0), coalesce(hookline.position_at($2) - 1, $3)`,
		pg.NullTime(request.Since), pg.NullTime(request.Until), int64(math.MaxInt64)).Scan(&plan.First, &plan.Last)
	if err != nil {
		return nil, pg.Classify(err)
	}
	if plan.Messages, err = s.namedMessages(ctx, e.Tenant, request.MessageIDs); err != nil {
		return nil, err
	}
	for i, id := range request.DeliveryIDs {
		place, possible := engine.PlaceOf(id, e.ID)
		if !possible {
			return nil, &engine.FieldError{Field: fmt.Sprintf("delivery_ids[%d]", i), Remedy: fmt.Sprintf("this endpoint has no delivery %s: leave it out", id)}
		}
		plan.Deliveries, plan.Messages = append(plan.Deliveries, place), append(plan.Messages, place.Message)
	}
	slices.SortFunc(plan.Deliveries, engine.Place.Compare)
	slices.Sort(plan.Messages)
	plan.Messages = slices.Compact(plan.Messages)
	return plan, nil
}

// SendNow closes an endpoint's breaker, and has its retries made due.
func (s *Store) SendNow(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (*query.Task, error) {
	var c *journal.Change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) (decision, error) {
		c = newTask(ctx, engine.EventBacklogHastened, e)
		if e.Circuit.Cooldown == 0 {
			return decision{changes: []*journal.Change{c}}, nil
		}
		reset := journal.SettingsChange(engine.EventEndpointUpdated, e)
		reset.Announce(nil) // no setting changes
		changes := reset.Resumption(e)
		*reset.Data.Circuit = e.Circuit.Closed()
		return decision{changes: append(changes, c)}, nil
	})
	if err != nil {
		return nil, err
	}
	return s.awaitTask(ctx, c)
}

// CountErasure counts the messages that EraseMessages would take.
func (s *Store) CountErasure(ctx context.Context, tenant engine.Tenant, orderingKey string) (int64, error) {
	return s.dispatch.CountErasure(ctx, tenant, journal.NewErasurePlan(orderingKey))
}

// EraseMessages has all messages erased that a tenant has so far with an ordering key.
func (s *Store) EraseMessages(ctx context.Context, tenant engine.Tenant, orderingKey string) (*query.Task, error) {
	c := newTask(ctx, engine.EventErasureRequested, &engine.Endpoint{Tenant: tenant})
	c.Data.Erasure = journal.NewErasurePlan(orderingKey)
	if err := s.journal.Append(ctx, c); err != nil {
		return nil, err
	}
	return s.awaitTask(ctx, c)
}

func newTask(ctx context.Context, kind engine.EventKind, e *engine.Endpoint) *journal.Change {
	c := journal.NewChange(kind, e)
	c.ID = catalog.ClaimedID[uuid.UUID](ctx)
	return audited(ctx, c, map[string]string{"task_id": engine.TaskID(c.ID).String()})
}

// awaitTask returns a small task when it is done, and a large one while it runs.
func (s *Store) awaitTask(ctx context.Context, c *journal.Change) (*query.Task, error) {
	s.journal.AwaitTask(ctx, c.Position())
	return s.query.Task(ctx, c.Tenant, engine.TaskID(c.ID))
}
