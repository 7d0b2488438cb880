package upkeep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/convert"
)

// watchedAtOnce is how many endpoints' workloads are read in one statement.
const watchedAtOnce = 50

// lateSuccess is a first attempt that succeeded after a wait of $3 or more. A background replay is meant to wait.
const lateSuccess = `result = 'succeeded' AND number = 1 AND started_at >= queued_at + $3::interval
	AND (cause = message OR (SELECT background FROM hookline.replays WHERE position = cause) IS NOT TRUE)`

// selectWatched finds the endpoints whose state may have to change: those that are not behind and had a late success
// since $1, and those that are and had none. $2 is where the window begins. It costs by the traffic, not by the endpoints.
const selectWatched = `
	SELECT e.id, e.tenant, e.version, e.settings, e.circuit, coalesce(hookline.terms_of(e.tenant), '{}'), NOT w.behind OR (
	           SELECT true FROM hookline.events
	           WHERE endpoint_id BETWEEN e.id AND e.id AND position >= (SELECT hookline.position_at($2)) AND ` + lateSuccess + `
	           ORDER BY endpoint_id DESC, position DESC LIMIT 1) IS NOT NULL
	FROM (SELECT endpoint_id, bool_and(behind) AS behind FROM (
	          (SELECT endpoint_id, false AS behind FROM hookline.events
	           WHERE position >= (SELECT hookline.position_at($1)) AND ` + lateSuccess + ` ORDER BY position OFFSET 0)
	          UNION ALL
	          SELECT endpoint_id, true FROM hookline.behind) signs
	      GROUP BY endpoint_id HAVING bool_and(behind) = bool_or(behind)) w,
	     LATERAL (SELECT id, tenant, version, settings, hookline.circuit_of(p) AS circuit FROM hookline.endpoints p
	              WHERE id = w.endpoint_id AND (hookline.status_of(tenant, status) = 'active' OR w.behind AND (
	                  SELECT true FROM hookline.backlog WHERE endpoint_id = w.endpoint_id ORDER BY cause, message LIMIT 1) IS NULL) LIMIT 1) e`

type watched struct {
	endpoint engine.Endpoint
	late     bool
}

// WatchBacklogs announces the endpoints that have fallen behind, by what was sent since a time, and those that have
// caught up. It reports whether there was any to look at. The log refuses to say the same twice, whoever asks.
func (s *Store) WatchBacklogs(ctx context.Context, since time.Time) (found bool, err error) {
	patience := s.nodes.Intervals().Patience()
	window := s.db.Clock.Now().Add(-patience.Window())
	if since.Before(window) {
		since = window
	}
	all, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*watched, error) {
		var w watched
		e := &w.endpoint
		err := row.Scan(&e.ID, &e.Tenant, &e.Version, &e.Settings, &e.Circuit, &e.Terms, &w.late)
		e.Terms = s.db.Tenants.InForce(e.Tenant, e.Terms)
		return &w, err
	}, selectWatched, since, window, patience.Late())
	if err != nil {
		return false, err
	}
	for some := range slices.Chunk(all, watchedAtOnce) {
		if err := s.announceLag(ctx, patience, some); err != nil {
			return true, err
		}
	}
	return len(all) > 0, nil
}

func (s *Store) announceLag(ctx context.Context, patience engine.Patience, some []*watched) error {
	workloads, err := s.db.Workloads(ctx, patience, convert.Each(some, func(w *watched) *engine.Endpoint { return &w.endpoint })...)
	if err != nil {
		return err
	}
	for i, w := range some {
		e, workload := &w.endpoint, &workloads[i]
		kind, was := engine.EventEndpointBehind, !workload.BehindSince.IsZero()
		if workload.Behind(e, w.late) == was {
			continue
		}
		if was {
			kind = engine.EventEndpointCaughtUp
		}
		change := journal.NewChange(kind, e)
		change.Announce(engine.LagNotice(kind, s.described(ctx, *e), workload))
		// A tenant that keeps changing things must not hold up the news of others. Its own come at the next look.
		if err := s.journal.Append(ctx, change); err != nil && !journal.ChangedMeanwhile(err) && !errors.Is(err, engine.ErrOverloaded) {
			return err
		}
	}
	return nil
}

// BehindEndpoint is an active endpoint that has been announced as behind.
type BehindEndpoint struct {
	Tenant engine.Tenant
	ID     engine.EndpointID
	engine.Lag
}

// examineBehind returns those that have been behind for longest.
func examineBehind(ctx context.Context, db *pg.DB) (behind Examples[BehindEndpoint], err error) {
	endpoints, err := pg.CollectByIndex(ctx, db, func(row pgx.CollectableRow) (*engine.Endpoint, error) {
		var e engine.Endpoint
		return &e, row.Scan(&e.ID, &e.Tenant, &e.Settings, &e.Circuit, &behind.Total)
	}, `SELECT (e).id, (e).tenant, (e).settings, hookline.circuit_of(e), total FROM (
			SELECT p.e, count(*) OVER () AS total FROM hookline.behind b,
			       LATERAL (SELECT e FROM hookline.endpoints e WHERE id = b.endpoint_id AND hookline.status_of(tenant, status) = 'active' LIMIT 1) p
			ORDER BY b.position LIMIT $1) longest`, maxExamples)
	if err != nil {
		return behind, err
	}
	workloads, err := db.Workloads(ctx, nodes.DefaultIntervals().Patience(), endpoints...)
	for i, w := range workloads {
		e := endpoints[i]
		behind.Items = append(behind.Items, BehindEndpoint{e.Tenant, e.ID, engine.Lag{Pending: w.Pending, Outlook: w.Outlook(e)}})
	}
	return behind, err
}
