package control

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// A catch-up sends an endpoint what it missed while Hookline had it disabled. It
// is a replay, appended with the change that ends the disabling, so no later
// message passes it and no crash comes between.
//
// A replay queues behind the backlog, but what failed in the outage, as on a 410,
// belongs ahead of it. So a catch-up first reopens those deliveries in their old
// places, and the endpoint sends nothing until they are back.

func callsForCatchUp(before, after *engine.Settings) bool {
	return before.Status == engine.Disabled && before.DisabledReason != engine.DisabledManually && after.Status.Collects()
}

// appendWithCatchUp appends the changes that resume an endpoint. A small catch-up is queued by the time it returns.
func (s *Store) appendWithCatchUp(ctx context.Context, e *engine.Endpoint, decided decision) error {
	changes := decided.changes
	plan := (&journal.ReplayPlan{Job: decided.job, Select: engine.SelectMissed, SubscribedOnly: true}).For(e)
	reopenAfter, err := pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (after engine.Position, err error) {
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
	at := slices.IndexFunc(changes, func(c *journal.Change) bool { return c.Data.Replay != nil })
	if at < 0 || !covers(changes[at].Data.Replay, plan) {
		if at < 0 {
			at = len(changes)
		}
		changes = slices.Insert(changes, at, journal.NewChange(engine.EventReplayRequested, e))
		changes[at].Data.Replay = plan
	}
	changes[at].Data.ReopenAfter, changes[at].Data.Replay.AsOf = &reopenAfter, 0 // the gap lasts until now
	if err := s.journal.Append(ctx, changes...); err != nil {
		return err
	}
	s.journal.AwaitTask(ctx, changes[at].Position())
	return nil
}

func covers(p, catchUp *journal.ReplayPlan) bool {
	// Without its bound, a replay of all would repeat what arrived between that and the outage.
	bounded := p.Select == engine.SelectAll && p.AsOf != 0 && p.AsOf <= catchUp.After
	return p.Select != engine.SelectFailed && !bounded && p.After <= catchUp.After && p.Until.IsZero() && len(p.EventTypes) == 0 && len(p.Messages) == 0
}
