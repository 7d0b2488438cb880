package eventstore

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookline/hookline/engine"
)

const (
	// replayStepSize is small because routing waits for a step's statement.
	replayStepSize = 250
	countStepSize  = 2000
)

// replayScan walks through the messages of a replay's range, a bounded number at a time.
type replayScan struct {
	store    *Store
	pool     *pgxpool.Pool
	tenant   engine.Tenant
	endpoint engine.EndpointID
	plan     *replayPlan
	rule     *engine.ReplayRule
	// The messages still to look at lie between these.
	after, before engine.Position
	// requested is the replay's own position, or beyond the log if it has none yet.
	requested engine.Position
}

func (s *Store) newReplayScan(pool *pgxpool.Pool, tenant engine.Tenant, endpoint engine.EndpointID, plan *replayPlan) *replayScan {
	rule := &engine.ReplayRule{
		Select: plan.Select, Wanted: plan.EventTypes, Named: len(plan.Messages) > 0,
		Subscription: engine.Subscription{EventTypes: plan.Subscribed, Filter: plan.Filter},
	}
	return &replayScan{store: s, pool: pool, tenant: tenant, endpoint: endpoint, plan: plan, rule: rule, after: plan.After}
}

// next calls each for the matching ones among the next messages, and reports whether those were the last.
func (scan *replayScan) next(ctx context.Context, limit int, each func(*Event, engine.ReplayAction)) (done bool, err error) {
	events, histories, err := scan.read(ctx, limit)
	if err == nil && scan.plan.SubscribedOnly {
		err = scan.addSubscriptions(ctx, events, histories)
	}
	if err != nil {
		return false, err
	}
	payloads := scan.store.Payloads()
	for i := range events {
		e := &events[i]
		if !scan.plan.Until.IsZero() && !e.OccurredAt.Before(scan.plan.Until) {
			return true, nil
		}
		action := scan.rule.Decide(e.Type, histories[i])
		if action != engine.ReplayIgnore && scan.rule.NeedsData(histories[i]) {
			data, err := payloads.Data(ctx, events[i:])
			if err != nil {
				return false, err
			}
			if data == nil { // erased meanwhile
				action = engine.ReplaySkip
			} else {
				action = scan.rule.Filtered(action, histories[i], engine.NewFilterInput(e.Type, data))
			}
		}
		if action != engine.ReplayIgnore {
			each(e, action)
		}
		scan.after = e.Position
	}
	return len(events) < limit, nil
}

func (scan *replayScan) read(ctx context.Context, limit int) ([]Event, []engine.History, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := scan.pool.Query(ctx, `SELECT * FROM hookline.replay_candidates($1, $2, $3, $4, $5, $6, $7)`,
		scan.tenant, scan.endpoint, scan.after, scan.before, scan.plan.Messages, limit, scan.requested)
	var (
		events    []Event
		histories []engine.History
		e         = Event{Kind: engine.EventMessagePublished, Tenant: scan.tenant}
		h         engine.History
	)
	_, err := pgx.ForEachRow(rows, []any{
		(*int64)(&e.Position), &e.OccurredAt, (*[16]byte)(&e.MessageID), (*string)(&e.Type), (*int64)(&e.Lane),
		&h.Erased, &h.Pending, &h.Succeeded, &h.LatestFailed,
	}, func() error {
		events, histories = append(events, e), append(histories, h)
		return nil
	})
	return events, histories, classify(err)
}

// addSubscriptions gives each history the endpoint's subscription at its message.
func (scan *replayScan) addSubscriptions(ctx context.Context, events []Event, histories []engine.History) error {
	positions := make([]int64, len(events))
	for i := range events {
		positions[i] = int64(events[i].Position)
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := scan.pool.Query(ctx, `SELECT * FROM hookline.subscriptions_at($1, $2)`, scan.endpoint, positions)
	changes, err := pgx.CollectRows(rows, pgx.RowTo[*engine.Subscription])
	current := &engine.Subscription{}
	for i, changed := range changes {
		current = cmp.Or(changed, current)
		histories[i].Subscription = current
	}
	return classify(err)
}

// countReplay counts until it is through, or until the deadline if there is one.
func (s *Store) countReplay(ctx context.Context, e *engine.Endpoint, plan *replayPlan, deadline time.Time) (matched, skipped int64, err error) {
	scan := s.newReplayScan(s.queries, e.Tenant, e.ID, plan)
	scan.before, scan.requested = plan.end(math.MaxInt64), math.MaxInt64
	for done := false; !done && err == nil && (deadline.IsZero() || time.Now().Before(deadline)); {
		done, err = scan.next(ctx, countStepSize, func(_ *Event, action engine.ReplayAction) {
			matched++
			if action == engine.ReplaySkip {
				skipped++
			}
		})
	}
	return matched, skipped, err
}

func (r *Routing) stepReplay(ctx context.Context, task engine.Position) error {
	var (
		plan        replayPlan
		tenant      engine.Tenant
		endpoint    engine.EndpointID
		requestedAt time.Time
		progress    engine.Position
		done        bool
	)
	readCtx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	if err := r.store.spine.QueryRow(readCtx, `
		SELECT e.data -> 'replay', e.tenant, e.endpoint_id, e.occurred_at, t.progress, `+replayCancelled+`
		FROM hookline.tasks t JOIN hookline.events e USING (position) WHERE position = $1`, task,
	).Scan(&plan, &tenant, &endpoint, &requestedAt, &progress, &done); err != nil {
		return classify(err)
	}

	var (
		verdict Verdict
		skipped int
		step    = replayStep{task: &task, progress: &progress, skipped: &skipped, done: &done}
	)
	if !done {
		scan := r.store.newReplayScan(r.store.spine, tenant, endpoint, &plan)
		scan.after, scan.before, scan.requested = max(plan.After, progress), plan.end(task), task
		var err error
		done, err = scan.next(ctx, replayStepSize, func(e *Event, action engine.ReplayAction) {
			switch action {
			case engine.ReplayQueue, engine.ReplayQueueUndecided:
				verdict.Deliver(endpoint, engine.Delivery{
					Place: engine.Place{Cause: task, Message: e.Position}, MessageID: e.MessageID, Lane: e.Lane, QueuedAt: requestedAt,
					Undecided: action == engine.ReplayQueueUndecided,
				})
			case engine.ReplayHasten:
				step.hasten = append(step.hasten, int64(e.Position))
			default:
				skipped++
			}
		})
		if err != nil {
			return err
		}
		progress = scan.after
	}
	verdict.Wake(endpoint)
	return r.decide(ctx, func(ctx context.Context, hints *Hints) (engine.Position, error) {
		if len(step.hasten) > 0 {
			hints.Rewound = []engine.EndpointID{endpoint}
		}
		return r.through, r.create(ctx, &verdict, step, r.through, hints)
	}, nil)
}
