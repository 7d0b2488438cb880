package eventstore

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// A catch-up sends an endpoint what it missed while Hookline had it disabled. It
// is a replay, appended with the change that ends the disabling, so no later
// message passes it and no crash comes between.
//
// A replay queues behind the backlog, but what failed in the outage, as on a 410,
// belongs ahead of it. So a catch-up first reopens those deliveries in their old
// places, and the endpoint sends nothing until they are back.

// callsForCatchUp reports whether changes that lead from before to after do.
func callsForCatchUp(before, after *engine.Settings, changes []*change) bool {
	return before.Status == engine.Disabled && before.DisabledReason != engine.DisabledManually && after.Status.Collects() &&
		!slices.ContainsFunc(changes, func(c *change) bool { return c.skipsCatchUp })
}

// appendWithCatchUp appends the changes that resume an endpoint. A small catch-up is queued by the time it returns.
func (s *Store) appendWithCatchUp(ctx context.Context, e *engine.Endpoint, changes []*change) error {
	plan := &replayPlan{Select: engine.SelectMissed, Subscribed: e.EventTypes, Filter: e.Filter, SubscribedOnly: true}
	reopenAfter, err := oneByIndex(ctx, s, func(row pgx.CollectableRow) (after engine.Position, err error) {
		var retainedSince *time.Time
		if err = row.Scan(&after, &plan.After, &retainedSince); retainedSince != nil {
			plan.RetainedSince = retainedSince.UTC()
		}
		return after, err
	}, `SELECT * FROM hookline.outage_of($1, $2)`, e.Tenant, e.ID)
	if err != nil {
		return err
	}
	// It goes ahead of a replay that the caller asked for, unless that one can stand in for it.
	at := slices.IndexFunc(changes, func(c *change) bool { return c.Data.Replay != nil })
	if at < 0 || !changes[at].Data.Replay.covers(plan) {
		if at < 0 {
			at = len(changes)
		}
		changes = slices.Insert(changes, at, newChange(engine.EventReplayRequested, e))
		changes[at].Data.Replay = plan
	}
	changes[at].Data.ReopenAfter = &reopenAfter
	if err := s.appender.appendChanges(ctx, changes...); err != nil {
		return err
	}
	s.awaitTask(ctx, changes[at].position)
	return nil
}

func (p *replayPlan) covers(catchUp *replayPlan) bool {
	return p.Select != engine.SelectFailed && p.After <= catchUp.After && p.Until.IsZero() && len(p.EventTypes) == 0 && len(p.Messages) == 0
}

// stepReopen reopens some of a catch-up's failed deliveries, and reports whether there were any.
func (r *TenantRouter) stepReopen(ctx context.Context, task Task) (found bool, err error) {
	var causes, messages []int64
	err = r.store.router.scanInTurn(ctx, r.tenant, `SELECT * FROM hookline.failed_in_outage($1, $2)`, []any{task.Position, replayStepSize},
		nil, &causes, &messages)
	if err != nil || len(causes) == 0 {
		return false, err
	}
	stamp, err := r.decide(ctx, `SELECT * FROM hookline.reopen_deliveries($1, $2, $3, $4)`, []any{task.Position, causes, messages})
	if err == nil {
		r.store.feed.decided(stamp, hints{}.add(HintRewind, r.tenant, task.Endpoint))
	}
	return true, err
}
