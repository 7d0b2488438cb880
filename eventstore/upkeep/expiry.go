package upkeep

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// expiry is what retention takes from one disabled endpoint, if anything.
type expiry struct {
	endpoint engine.Endpoint
	// lastCause bounds the deliveries that have waited for the whole period, and is zero if none has.
	lastCause engine.Position
	// missed says that messages which it did not collect are about to go, and that this has not been announced.
	missed bool
	engine.Expiry
}

// selectExpiries looks at the $4 disabled endpoints after $3. $1 is where the period begins, and $2 how far ahead it warns.
// A suspended tenant could not enable them, so its deliveries stay. An announcement is not repeated while its event is retained.
const selectExpiries = `
	SELECT e.id, e.tenant, e.version, e.settings, coalesce(overdue.last_cause, 0),
	       (SELECT count(*) FROM (SELECT FROM hookline.backlog WHERE endpoint_id = e.id AND cause <= overdue.last_cause
	                              ORDER BY cause, message) cancelled),
	       latest.kind IS DISTINCT FROM 'backlog.expired' AND coalesce((
	           SELECT occurred_at < $1::timestamptz + $2::interval FROM hookline.events
	           WHERE kind = 'message.published' AND tenant = ANY (ARRAY[e.tenant])
	             AND position > coalesce(latest.position, (SELECT position FROM hookline.swept()))
	           ORDER BY tenant, position LIMIT 1), false),
	       $1::timestamptz + CASE WHEN overdue.last_cause IS NULL THEN $2::interval ELSE '0' END
	FROM (SELECT * FROM hookline.endpoints WHERE status = 'disabled' AND id > $3 ORDER BY id LIMIT $4) e
	LEFT JOIN LATERAL (
		SELECT greatest(cause, (SELECT hookline.position_at($1::timestamptz) - 1)) AS last_cause
		FROM (SELECT cause, queued_at FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1) oldest
		WHERE queued_at < $1::timestamptz AND hookline.terms_of(e.tenant) ? 'suspended' IS NOT TRUE
		  AND (SELECT true FROM hookline.tasks WHERE endpoint_id = e.id AND NOT done LIMIT 1) IS NULL LIMIT 1) overdue ON true
	LEFT JOIN LATERAL (
		SELECT position, kind FROM hookline.events
		WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[e.id]) AND kind IN ('endpoint.created', 'endpoint.disabled', 'backlog.expired')
		ORDER BY endpoint_id DESC, position DESC LIMIT 1) latest ON true`

func scanExpiry(row pgx.CollectableRow) (*expiry, error) {
	var x expiry
	e := &x.endpoint
	return &x, row.Scan(&e.ID, &e.Tenant, &e.Version, &e.Settings, &x.lastCause, &x.Cancelled, &x.missed, &x.AcceptedBefore)
}

// expire has the overdue deliveries of the next disabled endpoints cancelled, and announces
// what each is losing. It reports whether those were the last endpoints.
func (w *Sweeper) expire(ctx context.Context, ahead time.Duration) (done bool, err error) {
	since := w.store.db.Clock.Earliest(w.period).Add(-w.period)
	reviewed, err := pg.CollectByIndex(ctx, w.store.db, scanExpiry, selectExpiries, since, ahead, w.reviewed, endpointsPerReview)
	if err != nil {
		return false, err
	}
	var (
		due     []*expiry
		changes []*journal.Change
	)
	for _, x := range reviewed {
		if x.lastCause != 0 || x.missed {
			c := journal.NewChange(engine.EventBacklogExpired, &x.endpoint)
			c.Version, c.Data.FirstCause, c.Data.LastCause = x.endpoint.Version, new(engine.Position), &x.lastCause
			c.Announce(engine.ExpiryNotice(w.store.described(ctx, x.endpoint), x.Expiry, time.Now()))
			due, changes = append(due, x), append(changes, c)
		}
	}
	if len(changes) > 0 {
		err = w.store.journal.Append(ctx, changes...)
	}
	if journal.ChangedMeanwhile(err) || err == nil { // else the appender may still hold the changes
		for i, x := range due {
			if changes[i].Position() != 0 {
				w.store.db.Log.Warn("retention is removing messages that a disabled endpoint has not got", "tenant", x.endpoint.Tenant,
					"endpoint", x.endpoint.ID, "cancelled", x.Cancelled, "accepted_before", x.AcceptedBefore)
			}
		}
	}
	switch {
	case journal.ChangedMeanwhile(err): // one was resumed or deleted, and held up those behind it
		return false, nil
	case err != nil:
		return false, err
	case len(reviewed) < endpointsPerReview:
		w.reviewed = engine.EndpointID{}
		return true, nil
	default:
		w.reviewed = reviewed[len(reviewed)-1].endpoint.ID
		return false, nil
	}
}
