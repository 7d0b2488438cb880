package dispatch

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// newestForProbe is how many of the last deliveries are read, to find one that is due.
	newestForProbe = 256
)

// EndpointToServe returns an endpoint for its actor, even a deleted one.
func (s *Store) EndpointToServe(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (e *engine.Endpoint, err error) {
	err = s.db.Reads.InTurn(ctx, tenant, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, pg.SelectEndpoints+`WHERE e.id = $1`, [16]byte(id))
		e, err = pgx.CollectOneRow(rows, s.db.ScanEndpoint)
		return err
	})
	return e, err
}

// EndpointAndWindow is EndpointToServe and LoadWindow in one round trip, for an actor that knows
// nothing yet. It sets the load's ordering to the one by which the page was read.
func (s *Store) EndpointAndWindow(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, load *engine.Load) (
	e *engine.Endpoint, page *engine.Page, err error,
) {
	var batch pgx.Batch
	batch.Queue(pg.SelectEndpoints+`WHERE e.id = $1`, [16]byte(id)).Query(func(rows pgx.Rows) (err error) {
		e, err = pgx.CollectOneRow(rows, s.db.ScanEndpoint)
		return err
	})
	batch.Queue(`SELECT w.*, pg_postmaster_start_time(), e.ordering FROM (SELECT settings ->> 'ordering' FROM hookline.endpoints WHERE id = $1) e (ordering),
		hookline.load_window($1, e.ordering, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) w`,
		windowArguments(id, load)...).Query(func(rows pgx.Rows) (err error) {
		page, err = scanWindow(rows, (*string)(&load.Ordering))
		return err
	})
	err = s.db.Reads.InTurn(ctx, tenant, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) error {
		return db.SendBatch(ctx, &batch).Close()
	})
	return e, page, err
}

// LoadWindow reads a part of an endpoint's backlog.
func (s *Store) LoadWindow(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, load *engine.Load) (page *engine.Page, err error) {
	timeout := s.actorTimeout
	if len(load.SkipLanes) > 0 {
		timeout = pg.ScanTimeout
	}
	err = s.db.Reads.InTurn(ctx, tenant, timeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `SELECT *, pg_postmaster_start_time() FROM hookline.load_window($1, $16, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
			append(windowArguments(id, load), string(load.Ordering))...)
		page, err = scanWindow(rows)
		return err
	})
	return page, err
}

// windowArguments are those of hookline.load_window but the ordering.
func windowArguments(id engine.EndpointID, load *engine.Load) []any {
	newest := 0
	if load.Newest {
		newest = newestForProbe
	}
	return []any{
		[16]byte(id), load.Now, int64(load.After.Cause), int64(load.After.Message), load.Limit, load.SkipLanes,
		load.DueAfter, int64(load.DueAfterPlace.Cause), int64(load.DueAfterPlace.Message), load.DueLimit, load.Lanes, load.LaneLimit, newest,
		load.Ended, load.Background,
	}
}

func scanWindow(rows pgx.Rows, moreColumns ...any) (*engine.Page, error) {
	var (
		page                                                               engine.Page
		part                                                               string
		cause, message, lane, previousCause, previousMessage, verdict, try zeronull.Int8
		messageID, replay                                                  pgtype.UUID
		rate                                                               zeronull.Float8
		queuedAt, dueAt, planned                                           pgtype.Timestamptz
		barred, undecided, hasBackground                                   pgtype.Bool
		spared                                                             zeronull.Int2
		earlier                                                            []int64
	)
	_, err := pgx.ForEachRow(rows, append([]any{
		&part, &cause, &message, &messageID, &lane, &try, &queuedAt, &dueAt, &previousCause, &previousMessage, &verdict, &barred, &undecided,
		&replay, &rate, &hasBackground, &earlier, &spared, &planned, pg.Server(&page.Server),
	}, moreColumns...), func() error {
		d := engine.Delivery{
			Place:     engine.Place{Cause: engine.Position(cause), Message: engine.Position(message)},
			MessageID: messageID.Bytes, Lane: engine.Lane(lane), Attempts: int(try), QueuedAt: queuedAt.Time, DueAt: dueAt.Time,
			Previous:  engine.Place{Cause: engine.Position(previousCause), Message: engine.Position(previousMessage)},
			Undecided: undecided.Bool, Earlier: pg.Latency(earlier).Parts(), Spared: int(spared), Planned: planned.Time,
		}
		if replay.Valid {
			d.Replay = &engine.ReplayTerms{ID: replay.Bytes, Rate: float64(rate)}
		}
		switch part {
		case "queue":
			page.Queue = append(page.Queue, d)
		case "due":
			page.Due = append(page.Due, d)
		case "lane":
			page.Lanes = append(page.Lanes, d)
		case "newest":
			page.Newest = append(page.Newest, d)
		case "summary":
			page.Last, page.NextDue, page.Verdict, page.Barred = d.Place, d.DueAt, int64(verdict), barred.Bool
			page.HasBackground = hasBackground.Bool
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &page, nil
}

// DueEndpoint is an endpoint with a backlog.
type DueEndpoint struct {
	ID     engine.EndpointID
	Tenant engine.Tenant
	// At is when it first has something due; zero is now.
	At time.Time
}

// DueEndpoints returns the active endpoints that have a backlog.
// It skips through the index, so it costs by the endpoint, not by the delivery.
func (s *Store) DueEndpoints(ctx context.Context) (due []DueEndpoint, err error) {
	const query = `
		WITH RECURSIVE first AS (
			(SELECT endpoint_id, due_at FROM hookline.backlog WHERE due_at IS NOT NULL ORDER BY endpoint_id, due_at LIMIT 1)
			UNION ALL
			SELECT next.* FROM first, LATERAL (
				SELECT endpoint_id, due_at FROM hookline.backlog WHERE due_at IS NOT NULL AND endpoint_id > first.endpoint_id
				ORDER BY endpoint_id, due_at LIMIT 1) next)
		SELECT endpoint_id, e.tenant, nullif(due_at, '-infinity')
		FROM first, LATERAL (SELECT tenant, status FROM hookline.endpoints WHERE id = endpoint_id LIMIT 1) e
		WHERE hookline.status_of(e.tenant, e.status) = 'active'`
	err = s.db.Reads.InTurn(ctx, pg.NoTenant, pg.ScanTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, query)
		due, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (e DueEndpoint, err error) {
			err = row.Scan(&e.ID, &e.Tenant, (*zeronull.Timestamptz)(&e.At))
			return e, err
		})
		return err
	})
	return due, err
}
