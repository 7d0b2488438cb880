package dispatch

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

const (
	deferredPageSize = 1000
	// A step ends at the message that brings it to one of these.
	stepDeliveries = 2000
	stepTime       = 50 * time.Millisecond
)

// deliveryColumns are the arguments of a function that creates deliveries.
type deliveryColumns struct {
	endpoints, messageIDs [][16]byte
	messages, lanes       []int64
	queuedAt              []time.Time
	undecided             []bool
}

func (c *deliveryColumns) add(endpoint engine.EndpointID, m *engine.LoggedMessage, undecided bool) {
	c.endpoints, c.messageIDs = append(c.endpoints, endpoint), append(c.messageIDs, m.ID)
	c.messages, c.lanes = append(c.messages, int64(m.Position)), append(c.lanes, int64(m.Lane))
	c.queuedAt, c.undecided = append(c.queuedAt, m.AcceptedAt), append(c.undecided, undecided)
}

// RouteDeferred routes some of the deferred messages. It returns where those that still wait begin, or zero.
func (r *TenantRouter) RouteDeferred(ctx context.Context) (deferredFrom engine.Position, err error) {
	defer func() {
		if err != nil {
			r.deferred = engine.DeferredLog{} // it may be ahead of what was stored
		}
	}()
	if r.deferred.Len() == 0 {
		if err := r.readDeferred(ctx); err != nil || r.deferred.Len() == 0 {
			return 0, err
		}
	}
	step, err := r.matchDeferred(ctx)
	if err != nil {
		return 0, err
	}
	return r.storeMatches(ctx, step)
}

func (r *TenantRouter) readDeferred(ctx context.Context) error {
	var (
		page        engine.DeferredPage
		m           engine.LoggedMessage
		traceparent zeronull.Text
		since       *int64
		terms       *engine.Terms
	)
	known := r.deferred.KnownThrough()
	err := r.store.db.Router.InTurn(ctx, r.tenant, pg.ScanTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `SELECT *, CASE WHEN since IS NOT NULL THEN hookline.terms_of($1) END FROM hookline.read_deferred($1, $2, $3)`,
			string(r.tenant), int64(known), deferredPageSize)
		_, err := pgx.ForEachRow(rows, []any{
			(*int64)(&m.Position), &m.AcceptedAt, (*[16]byte)(&m.ID), (*string)(&m.Type), &m.Channels, (*int64)(&m.Lane), &traceparent,
			&since, &page.Changes, &terms,
		}, func() error {
			if m.Traceparent = string(traceparent); since == nil {
				page.Messages = append(page.Messages, m)
			}
			return nil
		})
		return err
	})
	if err != nil || since == nil {
		return err
	}
	page.Allowed = r.store.db.Tenants.LimitsOf(r.tenant, terms).EventTypes
	if page.Since = engine.Position(*since); page.Since != known {
		page.Roster, err = r.readRoster(ctx, page.Since)
	}
	r.deferred.Continue(page)
	return err
}

// readRoster returns the tenant's endpoints that collected deliveries at a position of the log.
func (r *TenantRouter) readRoster(ctx context.Context, at engine.Position) (*engine.Roster, error) {
	var roster engine.Roster
	return &roster, r.store.db.Router.InTurn(ctx, r.tenant, pg.ScanTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `
			SELECT id, settings -> 'event_types', settings -> 'channels', coalesce(settings ->> 'filter', '') FROM (
				SELECT id, CASE WHEN version <= $2 THEN settings ELSE coalesce((
					SELECT data -> 'settings' FROM hookline.events
					WHERE endpoint_id = e.id AND position <= $2 AND kind > 'attempt.finished' AND data ? 'settings'
					ORDER BY position DESC LIMIT 1), (SELECT settings FROM hookline.endpoint_snapshots WHERE id = e.id)) END AS settings
				FROM hookline.endpoints e WHERE tenant = $1 AND created <= $2 OFFSET 0) e
			WHERE settings ->> 'status' IN ('active', 'paused')`, r.tenant, at)
		var s engine.Subscriber
		_, err := pgx.ForEachRow(rows, []any{&s.ID, &s.EventTypes, &s.Channels, &s.Filter}, func() error {
			roster.Set(s)
			s = engine.Subscriber{}
			return nil
		})
		return err
	})
}

func (r *TenantRouter) matchDeferred(ctx context.Context) (step []engine.MatchedMessage, err error) {
	pass, started := r.store.journal.BeginFilterPass(r.tenant, r.deferred.Len()), time.Now()
	defer pass.End()
	var (
		input   *engine.FilterInput
		inputOf engine.Position
	)
	inTime := func() bool { return time.Since(started) < stepTime }
	step = r.deferred.Step(stepDeliveries, inTime, func(ahead []engine.LoggedMessage, source string) (bool, error) {
		if inputOf != ahead[0].Position {
			inputOf = ahead[0].Position
			input, err = pass.Input(ctx, ahead)
		}
		var result journal.FilterResult // an erased message passes no filter
		if input != nil {
			result, err = pass.Matches(ctx, source, input)
		}
		if err != nil {
			return false, engine.ErrOverBudget
		}
		return result.Passes, result.Err
	})
	return step, err
}

func (r *TenantRouter) storeMatches(ctx context.Context, step []engine.MatchedMessage) (deferredFrom engine.Position, err error) {
	var (
		c     deliveryColumns
		erred [][16]byte
	)
	for _, m := range step {
		for _, match := range m.Matches {
			if match.Delivers {
				c.add(match.Endpoint, m.LoggedMessage, match.Erred)
			}
			if match.Erred {
				erred = append(erred, match.Endpoint)
			}
		}
	}
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.route_deferred($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, []any{
		string(r.tenant), int64(step[0].Position), int64(step[len(step)-1].Position),
		pg.NotNull(c.endpoints), pg.NotNull(c.messages), c.messageIDs, c.lanes, c.queuedAt, c.undecided, erred,
	}, &deferredFrom)
	if err != nil {
		return 0, err
	}
	r.store.journal.PassOnDeliveries(stamp, r.tenant, step)
	return deferredFrom, nil
}
