package dispatch

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

const (
	// replayStepSize is small, so that other tenants' steps come between.
	replayStepSize = 250
	countStepSize  = 2000
	// replayStepTime ends a step whose filter is costly.
	replayStepTime = 250 * time.Millisecond
)

// replayScan walks through the messages of a replay's range, a bounded number at a time.
type replayScan struct {
	store    *Store
	pool     pg.SharedLane
	tenant   engine.Tenant
	endpoint engine.EndpointID
	plan     *journal.ReplayPlan
	rule     *engine.ReplayRule
	// The messages still to look at lie between these.
	after, before engine.Position
	// requested is where it takes stock: see ReplayPlan.JudgedAt.
	requested engine.Position
}

func (s *Store) newReplayScan(pool pg.SharedLane, tenant engine.Tenant, endpoint engine.EndpointID, plan *journal.ReplayPlan) *replayScan {
	rule := &engine.ReplayRule{
		Select: plan.Select, Wanted: plan.EventTypes, Named: len(plan.Messages) > 0, Allowed: plan.Allowed,
		Subscription: engine.Subscription{EventTypes: plan.Subscribed, Channels: plan.Channels, Filter: plan.Filter},
	}
	return &replayScan{store: s, pool: pool, tenant: tenant, endpoint: endpoint, plan: plan, rule: rule, after: plan.After}
}

// next calls each for the matching ones among the next messages, and reports whether those were the last.
func (scan *replayScan) next(ctx context.Context, limit int, each func(*engine.LoggedMessage, engine.ReplayAction)) (done bool, err error) {
	var (
		messages  []engine.LoggedMessage
		histories []engine.History
	)
	if err := scan.pool.InTurn(ctx, scan.tenant, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) (err error) {
		if messages, histories, err = scan.read(ctx, db, limit); err == nil && scan.plan.SubscribedOnly {
			err = scan.addSubscriptions(ctx, db, messages, histories)
		}
		return err
	}); err != nil {
		return false, err
	}
	pass, started := scan.store.journal.BeginFilterPass(scan.tenant, len(messages)), time.Now()
	defer pass.End()
	for i := range messages {
		m := &messages[i]
		action := scan.rule.Decide(m.Topic(), histories[i])
		if action != engine.ReplayIgnore && scan.rule.NeedsData(histories[i]) {
			if i > 0 && time.Since(started) > replayStepTime {
				return false, nil
			}
			input, err := pass.Input(ctx, messages[i:])
			if err := cmp.Or(err, pass.TakeTurn(ctx)); err != nil {
				return false, err
			}
			if input == nil { // erased meanwhile
				action = engine.ReplaySkip
			} else {
				action = scan.rule.Filtered(action, histories[i], input)
			}
		}
		if action != engine.ReplayIgnore {
			each(m, action)
		}
		scan.after = m.Position
	}
	return len(messages) < limit, nil
}

func (scan *replayScan) read(ctx context.Context, db pg.Querier, limit int) ([]engine.LoggedMessage, []engine.History, error) {
	var until time.Time
	if scan.plan.Before == 0 { // it had not come yet
		until = scan.plan.Until
	}
	rows, _ := db.Query(ctx, `SELECT * FROM hookline.replay_candidates($1, $2, $3, $4, $5, $6, $7, $8)`,
		scan.tenant, scan.endpoint, scan.after, scan.before, scan.plan.Messages, limit, scan.requested, pg.NullTime(until))
	var (
		events    []engine.LoggedMessage
		histories []engine.History
		e         engine.LoggedMessage
		h         engine.History
	)
	_, err := pgx.ForEachRow(rows, []any{
		(*int64)(&e.Position), &e.AcceptedAt, (*[16]byte)(&e.ID), (*string)(&e.Type), &e.Channels, (*int64)(&e.Lane),
		&h.Erased, &h.Pending, &h.Succeeded, &h.LatestFailed,
	}, func() error {
		events, histories = append(events, e), append(histories, h)
		return nil
	})
	return events, histories, err
}

// addSubscriptions gives each history the endpoint's subscription at its message.
func (scan *replayScan) addSubscriptions(ctx context.Context, db pg.Querier, events []engine.LoggedMessage, histories []engine.History) error {
	positions := make([]int64, len(events))
	for i := range events {
		positions[i] = int64(events[i].Position)
	}
	rows, _ := db.Query(ctx, `SELECT * FROM hookline.subscriptions_at($1, $2)`, scan.endpoint, positions)
	changes, err := pgx.CollectRows(rows, pgx.RowTo[*engine.Subscription])
	current := &engine.Subscription{}
	for i, changed := range changes {
		current = cmp.Or(changed, current)
		histories[i].Subscription = current
	}
	return err
}

// ReplayCount is how many messages a replay matches, and how many of those it skips.
type ReplayCount struct{ Matched, Skipped int64 }

// Empty reports whether the replay would send nothing.
func (c ReplayCount) Empty() bool { return c.Matched == c.Skipped }

// CountReplay counts until it is through, or until enough, unless that is nil, says so between two steps.
func (s *Store) CountReplay(ctx context.Context, e *engine.Endpoint, plan *journal.ReplayPlan, enough func(ReplayCount) bool) (count ReplayCount, err error) {
	scan := s.newReplayScan(s.db.Counts, e.Tenant, e.ID, plan)
	scan.before, scan.requested = plan.End(math.MaxInt64), plan.JudgedAt(math.MaxInt64)
	for done := false; !done && err == nil && (enough == nil || !enough(count)); {
		done, err = scan.next(ctx, countStepSize, func(_ *engine.LoggedMessage, action engine.ReplayAction) {
			count.Matched++
			if action == engine.ReplaySkip {
				count.Skipped++
			}
		})
	}
	return count, err
}

func (r *TenantRouter) stepReplay(ctx context.Context, task engine.Task) (done bool, err error) {
	var (
		plan journal.ReplayPlan
		step taskStep
	)
	if err := r.store.db.Router.ScanInTurn(ctx, r.tenant, `
		SELECT e.data -> 'replay', t.progress, hookline.is_cancelled(t.endpoint_id, t.position)
		FROM hookline.tasks t JOIN hookline.events e USING (position) WHERE position = $1`, []any{task.Position},
		&plan, &step.progress, &step.done); err != nil {
		return false, err
	}
	if step.done {
		return r.advance(ctx, task, &step)
	}
	scan := r.store.newReplayScan(r.store.db.Router, r.tenant, task.Endpoint, &plan)
	scan.after, scan.before, scan.requested = max(plan.After, step.progress), plan.End(task.Position), plan.JudgedAt(task.Position)
	if step.done, err = scan.next(ctx, replayStepSize, func(m *engine.LoggedMessage, action engine.ReplayAction) {
		switch action {
		case engine.ReplayQueue, engine.ReplayQueueUndecided:
			step.queued.add(task.Endpoint, m, action == engine.ReplayQueueUndecided)
		case engine.ReplayHasten:
			step.hastened = append(step.hastened, int64(m.Position))
		default:
			step.skipped++
		}
	}); err != nil {
		return false, err
	}
	step.progress = scan.after
	return r.advance(ctx, task, &step)
}
