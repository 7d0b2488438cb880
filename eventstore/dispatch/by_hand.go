package dispatch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

const (
	// erasureScan is how many messages one step looks at in search of an ordering key.
	erasureScan = 5000
	// readsPerCancelStep spares commits where few deliveries are chosen.
	readsPerCancelStep = 10
)

// backlogCursor is how far a task has come through its endpoint's backlog.
type backlogCursor struct {
	dueAt time.Time
	place engine.Place
}

// cancelScan walks through the deliveries that a cancellation may take.
type cancelScan struct {
	pool     pg.SharedLane
	tenant   engine.Tenant
	endpoint engine.EndpointID
	plan     *journal.CancelPlan
	after    engine.Place
	// requested is the cancellation's own position, or beyond the log if it has none.
	requested engine.Position
}

// next returns the chosen ones among the next deliveries, and whether those were the last.
func (scan *cancelScan) next(ctx context.Context, limit int) (chosen []engine.Place, done bool, err error) {
	plan, seen := scan.plan, 0
	if scan.after.Cause < plan.First { // no cause comes before its message
		scan.after = engine.Place{Cause: plan.First}
	}
	err = scan.pool.InTurn(ctx, scan.tenant, pg.ScanTimeout, func(ctx context.Context, db pg.Querier) error {
		var messageType engine.MessageType
		rows, _ := db.Query(ctx, `SELECT * FROM hookline.backlog_after($1, $2, $3, $4, $5, $6, $7)`,
			scan.endpoint, scan.after.Cause, scan.after.Message, scan.requested, plan.Messages, len(plan.EventTypes) > 0, limit)
		_, err := pgx.ForEachRow(rows, []any{(*int64)(&scan.after.Cause), (*int64)(&scan.after.Message), (*string)(&messageType)}, func() error {
			if seen++; takes(plan, scan.after, messageType) {
				chosen = append(chosen, scan.after)
			}
			return nil
		})
		return err
	})
	return chosen, seen < limit, err
}

func takes(plan *journal.CancelPlan, place engine.Place, messageType engine.MessageType) bool {
	_, named := slices.BinarySearchFunc(plan.Deliveries, place, engine.Place.Compare)
	return plan.First <= place.Message && place.Message <= plan.Last && (named || len(plan.Deliveries) == 0) &&
		(len(plan.EventTypes) == 0 || (&engine.Subscription{EventTypes: plan.EventTypes}).CoversType(messageType))
}

// CountCancel counts the deliveries that a cancellation would take now.
func (s *Store) CountCancel(ctx context.Context, e *engine.Endpoint, plan *journal.CancelPlan) (matched int64, err error) {
	scan := cancelScan{pool: s.db.Counts, tenant: e.Tenant, endpoint: e.ID, plan: plan, requested: math.MaxInt64}
	for done := false; !done && err == nil; {
		var chosen []engine.Place
		chosen, done, err = scan.next(ctx, countStepSize)
		matched += int64(len(chosen))
	}
	return matched, err
}

func (r *TenantRouter) stepCancelChosen(ctx context.Context, task engine.Task) (done bool, err error) {
	scan := cancelScan{pool: r.store.db.Router, tenant: r.tenant, endpoint: task.Endpoint, after: r.cursors[task.Position].place, requested: task.Position}
	if err := scan.pool.ScanInTurn(ctx, r.tenant, `SELECT data -> 'cancel' FROM hookline.events WHERE position = $1`, []any{task.Position}, &scan.plan); err != nil {
		return false, err
	}
	var chosen []engine.Place
	for reads := 0; !done && reads < readsPerCancelStep && len(chosen) < cancelStep/2; reads++ {
		var more []engine.Place
		if more, done, err = scan.next(ctx, cancelStep-len(chosen)); err != nil {
			return false, err
		}
		chosen = append(chosen, more...)
	}
	if len(chosen) > 0 || done {
		causes, messages := make([]int64, len(chosen)), make([]int64, len(chosen))
		for i, place := range chosen {
			causes[i], messages[i] = int64(place.Cause), int64(place.Message)
		}
		stamp, err := r.decide(ctx, `SELECT * FROM hookline.cancel_chosen($1, $2, $3, $4, $5)`, []any{task.Position, causes, messages, done})
		if err != nil {
			return false, err
		}
		r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, task.Endpoint)
	}
	r.cursors[task.Position] = backlogCursor{place: scan.after}
	return done, nil
}

func (r *TenantRouter) stepHasten(ctx context.Context, task engine.Task) (done bool, err error) {
	c := r.cursors[task.Position]
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.hasten_retries($1, $2, $3, $4, $5, $6, $7)`,
		[]any{task.Position, r.store.db.Clock.Now(), replayStepSize, c.dueAt, c.place.Cause, c.place.Message}, &c.dueAt, &c.place.Cause, &c.place.Message, &done)
	if err != nil {
		return false, err
	}
	r.cursors[task.Position] = c
	r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, task.Endpoint)
	return done, nil
}

// CountErasure counts the messages that an erasure would take now.
func (s *Store) CountErasure(ctx context.Context, tenant engine.Tenant, plan *journal.ErasurePlan) (matched int64, err error) {
	type part struct{ Matched, GoOnAfter int64 }
	for p := (part{GoOnAfter: -1}); p.GoOnAfter != 0 && err == nil; matched += p.Matched {
		p, err = pg.OneByIndex(ctx, s.db, pgx.RowToStructByPos[part], `
			SELECT count(bytes), coalesce(max(position) FILTER (WHERE ends_scan), 0) FROM hookline.messages_of_key($1, $2, $3, $4, $5)`,
			tenant, plan, p.GoOnAfter, int64(math.MaxInt64), erasureScan)
	}
	return matched, err
}

func (r *TenantRouter) stepErase(ctx context.Context, task engine.Task) (done bool, err error) {
	var (
		endpoints []engine.EndpointID
		erased    int64
	)
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.erase_by_key($1, $2, $3, $4)`, []any{task.Position, erasureScan, cancelStep}, &endpoints, &erased, &done)
	if err != nil {
		return false, err
	}
	r.store.journal.PassOnHints(stamp, journal.HintRewind, r.tenant, endpoints...)
	if !done {
		return false, nil
	}
	if erased > 0 { // each node drops the payloads that it has in memory
		if err := r.store.journal.Append(ctx, journal.NewChange(engine.EventErasureFinished, &engine.Endpoint{Tenant: r.tenant})); err != nil {
			return false, err
		}
	}
	return r.advance(ctx, task, &taskStep{progress: task.Position - 1, done: true})
}
