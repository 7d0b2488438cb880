package eventstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
)

const (
	deferredPageSize = 1000
	// A step ends at the message that brings it to one of these.
	stepDeliveries = 2000
	stepTime       = 50 * time.Millisecond
)

// loggedMessage is a message without its payload.
type loggedMessage struct {
	Position    engine.Position
	AcceptedAt  time.Time
	ID          engine.MessageID
	Type        engine.MessageType
	Lane        engine.Lane
	Traceparent string
}

// deferredPage is what has been read of a tenant's log and not routed yet.
type deferredPage struct {
	messages []loggedMessage
	changes  []loggedChange
	// roster is nil, or has all changes through rosterAt.
	roster   *engine.Roster
	rosterAt engine.Position
}

// deliveryColumns are the arguments of a function that creates deliveries.
type deliveryColumns struct {
	endpoints, messageIDs [][16]byte
	messages, lanes       []int64
	queuedAt              []time.Time
	undecided             []bool
}

func (c *deliveryColumns) add(endpoint engine.EndpointID, m *loggedMessage, undecided bool) {
	c.endpoints, c.messageIDs = append(c.endpoints, endpoint), append(c.messageIDs, m.ID)
	c.messages, c.lanes = append(c.messages, int64(m.Position)), append(c.lanes, int64(m.Lane))
	c.queuedAt, c.undecided = append(c.queuedAt, m.AcceptedAt), append(c.undecided, undecided)
}

// RouteDeferred routes some of the deferred messages. It returns where those that still wait begin, or zero.
func (r *TenantRouter) RouteDeferred(ctx context.Context) (deferredFrom engine.Position, err error) {
	defer func() {
		if err != nil {
			r.deferred = deferredPage{} // it may be ahead of what was stored
		}
	}()
	if len(r.deferred.messages) == 0 {
		if err := r.readDeferred(ctx); err != nil || len(r.deferred.messages) == 0 {
			return 0, err
		}
	}
	p, err := r.matchDeferred(ctx)
	if err != nil {
		return 0, err
	}
	routed := r.deferred.messages[:len(p.ends)]
	r.deferred.messages = r.deferred.messages[len(routed):]
	return r.storeMatches(ctx, routed, p)
}

func (r *TenantRouter) readDeferred(ctx context.Context) error {
	page := &r.deferred
	known := page.rosterAt
	if page.roster == nil {
		known = -1
	}
	var (
		m           loggedMessage
		traceparent zeronull.Text
		since       *int64
	)
	err := r.store.router.inTurn(ctx, r.tenant, scanTimeout, func(ctx context.Context, db querier) error {
		rows, _ := db.Query(ctx, `SELECT * FROM hookline.read_deferred($1, $2, $3)`, string(r.tenant), int64(known), deferredPageSize)
		_, err := pgx.ForEachRow(rows, []any{
			(*int64)(&m.Position), &m.AcceptedAt, (*[16]byte)(&m.ID), (*string)(&m.Type), (*int64)(&m.Lane), &traceparent, &since, &page.changes,
		}, func() error {
			if m.Traceparent = string(traceparent); since == nil {
				page.messages = append(page.messages, m)
			}
			return nil
		})
		return err
	})
	if err != nil || since == nil || engine.Position(*since) == known {
		return err
	}
	page.rosterAt = engine.Position(*since)
	page.roster, err = r.readRoster(ctx, page.rosterAt)
	return err
}

// readRoster returns the tenant's endpoints that collected deliveries at a position of the log.
func (r *TenantRouter) readRoster(ctx context.Context, at engine.Position) (*engine.Roster, error) {
	var roster engine.Roster
	return &roster, r.store.router.inTurn(ctx, r.tenant, scanTimeout, func(ctx context.Context, db querier) error {
		rows, _ := db.Query(ctx, `
			SELECT id, settings -> 'event_types', coalesce(settings ->> 'filter', '') FROM (
				SELECT id, CASE WHEN version <= $2 THEN settings ELSE coalesce((
					SELECT data -> 'settings' FROM hookline.events
					WHERE endpoint_id = e.id AND position <= $2 AND kind > 'attempt.finished' AND data ? 'settings'
					ORDER BY position DESC LIMIT 1), (SELECT settings FROM hookline.endpoint_snapshots WHERE id = e.id)) END AS settings
				FROM hookline.endpoints e WHERE tenant = $1 AND created <= $2 OFFSET 0) e
			WHERE settings ->> 'status' IN ('active', 'paused')`, r.tenant, at)
		var s engine.Subscriber
		_, err := pgx.ForEachRow(rows, []any{&s.ID, &s.EventTypes, &s.Filter}, func() error {
			roster.Set(s)
			s = engine.Subscriber{}
			return nil
		})
		return err
	})
}

// matchDeferred matches the first of the page's messages, and more until the step is full.
func (r *TenantRouter) matchDeferred(ctx context.Context) (p *proposal, err error) {
	page, pass := &r.deferred, r.store.filterPass(r.tenant)
	defer pass.end()
	p = &proposal{matched: true, started: time.Now()}
	// Little work needs no turn, so that a tenant with plain filters never waits for the costly ones of others.
	budget := ownWork + ownWorkEach*engine.Work(len(page.messages))
	for i := 0; p.matched && i < len(page.messages) && (i == 0 || (len(p.matches) < stepDeliveries && time.Since(p.started) < stepTime)); i++ {
		m := &page.messages[i]
		for ; len(page.changes) > 0 && page.changes[0].Position < m.Position; page.changes = page.changes[1:] {
			page.changes[0].applyTo(page.roster)
		}
		page.rosterAt = m.Position
		var input *engine.FilterInput
		p.matches, p.matched = page.roster.Match(p.matches, m.Type, func(source string) (bool, error) {
			if input == nil {
				input, err = pass.input(ctx, page.messages[i:])
			}
			var result filterResult // an erased message passes no filter
			if input != nil {
				result, err = pass.matches(ctx, source, input, &budget)
			}
			if err != nil {
				return false, engine.ErrOverBudget
			}
			return result.passes, result.err
		})
		p.ends = append(p.ends, len(p.matches))
	}
	return p, err
}

func (r *TenantRouter) storeMatches(ctx context.Context, messages []loggedMessage, p *proposal) (deferredFrom engine.Position, err error) {
	var (
		c     deliveryColumns
		erred [][16]byte
	)
	for i := range messages {
		for _, match := range p.of(i) {
			if match.Delivers {
				c.add(match.Endpoint, &messages[i], match.Erred)
			}
			if match.Erred {
				erred = append(erred, match.Endpoint)
			}
		}
	}
	last := messages[len(messages)-1].Position
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.route_deferred($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, []any{
		string(r.tenant), int64(messages[0].Position), int64(last),
		notNull(c.endpoints), notNull(c.messages), c.messageIDs, c.lanes, c.queuedAt, c.undecided, erred,
	}, &deferredFrom)
	if err != nil {
		return 0, err
	}
	h := make(hints, 0, offerBytes*len(c.endpoints))
	for i := range messages {
		h = r.store.routed(h, stamp.number, r.tenant, &messages[i], p.of(i), messages[i].AcceptedAt)
	}
	r.store.feed.decided(stamp, h)
	r.store.admission.routed(r.tenant, last+1, time.Time{})
	return deferredFrom, nil
}

// routed adds the offers of a message whose deliveries are stored, and records that it has waited for that since some time.
func (s *Store) routed(h hints, verdict int64, tenant engine.Tenant, m *loggedMessage, matches []engine.Match, since time.Time) hints {
	deliveries := 0
	for _, match := range matches {
		if match.Delivers {
			h = h.offer(verdict, tenant, match, m)
			deliveries++
		}
	}
	s.instruments.routed(tenant, m, deliveries, since)
	return h
}
