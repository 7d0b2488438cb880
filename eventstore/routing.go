package eventstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// ErrOffsetMoved means that the router's offset is not where its user thought: another router has been at work.
var ErrOffsetMoved = errors.New("the router's offset has moved")

// Routing is one router's hold on the offset. Pages and tasks share it, and their verdicts take turns.
type Routing struct {
	store *Store

	mu sync.Mutex
	// known is false after an error, when the last verdict may or may not have been stored.
	known   bool
	verdict int64
	through engine.Position

	// purges belongs to whoever calls Step.
	purges map[engine.Position]purgeCursor
}

// Routing returns a hold on the router's offset.
func (s *Store) Routing() *Routing {
	return &Routing{store: s, purges: map[engine.Position]purgeCursor{}}
}

// Offset returns the position through which the log is routed.
func (r *Routing) Offset(ctx context.Context) (engine.Position, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.refresh(ctx)
	return r.through, err
}

func (r *Routing) refresh(ctx context.Context) error {
	if r.known {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	err := r.store.spine.QueryRow(ctx, `SELECT number, through FROM hookline.verdicts ORDER BY number DESC LIMIT 1`).Scan(&r.verdict, &r.through)
	r.known = err == nil
	return classify(err)
}

// Verdict is what the router decided about a stretch of the log.
type Verdict struct {
	// After is the offset that the decision started from, and Through the new one.
	After, Through engine.Position
	// FilterErrors counts the messages on which an endpoint's filter failed.
	FilterErrors map[engine.EndpointID]int
	// FanOut is the cost of one of a tenant's messages, in deliveries, where that is much more than one.
	FanOut map[engine.Tenant]int

	offered map[engine.EndpointID][]engine.Delivery
	woken   []engine.EndpointID

	endpoints, messageIDs   [][16]byte
	causes, messages, lanes []int64
	queuedAt                []time.Time
	undecided               []bool
}

// Deliver adds a delivery to the verdict.
func (v *Verdict) Deliver(endpoint engine.EndpointID, d engine.Delivery) {
	if v.offered == nil {
		v.offered = map[engine.EndpointID][]engine.Delivery{}
	}
	v.offered[endpoint] = append(v.offered[endpoint], d)
	v.endpoints, v.messageIDs = append(v.endpoints, endpoint), append(v.messageIDs, d.MessageID)
	v.causes, v.messages = append(v.causes, int64(d.Place.Cause)), append(v.messages, int64(d.Place.Message))
	v.lanes, v.queuedAt = append(v.lanes, int64(d.Lane)), append(v.queuedAt, d.QueuedAt)
	v.undecided = append(v.undecided, d.Undecided)
}

// Wake has the endpoint's actor ask the store for its deliveries instead of being offered them.
func (v *Verdict) Wake(endpoint engine.EndpointID) { v.woken = append(v.woken, endpoint) }

// Deliveries returns how many deliveries the verdict creates.
func (v *Verdict) Deliveries() int { return len(v.endpoints) }

// replayStep is what a verdict adds when it is a step of a replay.
type replayStep struct {
	task     *engine.Position
	progress *engine.Position
	skipped  *int
	done     *bool
	hasten   []int64
}

// Commit stores a verdict with its deliveries, moves the offset and tells the actors.
func (r *Routing) Commit(ctx context.Context, v *Verdict) error {
	return r.decide(ctx, func(ctx context.Context, hints *Hints) (engine.Position, error) {
		if r.through != v.After {
			return 0, ErrOffsetMoved
		}
		return v.Through, r.create(ctx, v, replayStep{}, v.Through, hints)
	}, v.FanOut)
}

// decide makes the next verdict by write, which returns the offset afterwards.
func (r *Routing) decide(ctx context.Context, write func(context.Context, *Hints) (engine.Position, error), fanOut map[engine.Tenant]int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	hints := &Hints{Verdict: r.verdict + 1}
	r.store.feed.deciding.Store(hints.Verdict)
	defer r.store.feed.deciding.Store(0)
	through, err := write(ctx, hints)
	if err != nil {
		r.store.feed.deciding.Store(0)
		r.known = false
		nudge(r.store.feed.wakeFollower) // if it was stored after all, the actors hear of it that way
		return err
	}
	r.verdict, r.through = hints.Verdict, through
	r.store.feed.decided(hints, through, fanOut)
	return nil
}

func (r *Routing) create(ctx context.Context, v *Verdict, step replayStep, through engine.Position, hints *Hints) error {
	var filterErrors map[uuid.UUID]int
	if len(v.FilterErrors) > 0 {
		filterErrors = make(map[uuid.UUID]int, len(v.FilterErrors))
		for id, count := range v.FilterErrors {
			filterErrors[uuid.UUID(id)] = count
		}
	}
	woken := make([][16]byte, len(v.woken))
	for i, id := range v.woken {
		woken[i] = id
		delete(v.offered, id)
	}
	_, err := r.store.spine.Exec(ctx,
		`SELECT hookline.create_deliveries($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
		hints.Verdict, int64(through), notNull(v.endpoints), notNull(v.causes), notNull(v.messages), v.messageIDs, v.lanes, v.queuedAt,
		woken, v.FanOut, filterErrors, step.task, step.progress, step.skipped, step.done, notNull(step.hasten), v.undecided)
	hints.Offered, hints.Woken = v.offered, v.woken
	return classify(err)
}

func notNull[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

// Subscriber is an endpoint as the router sees it.
type Subscriber struct {
	ID         engine.EndpointID
	Tenant     engine.Tenant
	EventTypes []engine.TypePattern
	Filter     string
}

// Subscribers calls each for the endpoints of the tenants that collected deliveries at a position of the log.
func (s *Store) Subscribers(ctx context.Context, tenants []engine.Tenant, at engine.Position, each func(Subscriber)) error {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	rows, _ := s.spine.Query(ctx, `
		SELECT id, tenant, settings -> 'event_types', coalesce(settings ->> 'filter', '') FROM (
			SELECT id, tenant, CASE WHEN version <= $2 THEN settings ELSE coalesce((
				SELECT data -> 'settings' FROM hookline.events
				WHERE endpoint_id = e.id AND position <= $2 AND kind > 'attempt.finished' AND data ? 'settings'
				ORDER BY position DESC LIMIT 1), (SELECT settings FROM hookline.endpoint_snapshots WHERE id = e.id)) END AS settings
			FROM hookline.endpoints e WHERE tenant = ANY ($1) AND created <= $2 OFFSET 0) e
		WHERE settings ->> 'status' IN ('active', 'paused')`, tenants, at)
	var subscriber Subscriber
	_, err := pgx.ForEachRow(rows, []any{&subscriber.ID, &subscriber.Tenant, &subscriber.EventTypes, &subscriber.Filter}, func() error {
		each(subscriber)
		subscriber = Subscriber{}
		return nil
	})
	return classify(err)
}

// filterBudget bounds the payloads that are read at once for filters.
const filterBudget = 4 << 20

// Payloads gives filters the data of a run of messages, reading ahead where the cache does not have it.
type Payloads struct {
	store *Store
	read  map[engine.Position][]byte
}

// Payloads returns a reader for one pass over some messages, in log order.
func (s *Store) Payloads() *Payloads { return &Payloads{store: s, read: map[engine.Position][]byte{}} }

// Data returns the data of the first event's message, or nil if it is erased. The other events follow it.
func (p *Payloads) Data(ctx context.Context, events []Event) ([]byte, error) {
	const readAhead = 256
	first := &events[0]
	if m := p.store.cache.get(first.MessageID); m != nil {
		return m.Data, nil
	}
	if data, ok := p.read[first.Position]; ok {
		return data, nil
	}
	// What was read ahead for other tenants stays, or tenants that take turns would each read it again and again.
	budget := filterBudget
	for position, data := range p.read {
		if position < first.Position {
			delete(p.read, position)
		} else {
			budget -= len(data)
		}
	}
	var positions []int64
	for _, e := range events[:min(len(events), readAhead)] {
		if e.Kind == engine.EventMessagePublished && e.Tenant == first.Tenant && p.read[e.Position] == nil {
			positions = append(positions, int64(e.Position))
		}
	}
	messages, err := p.store.loadMessages(ctx, positions, max(1, budget))
	for _, m := range messages {
		p.read[m.Position] = m.Data
	}
	return p.read[first.Position], err
}
