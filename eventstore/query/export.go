package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// A part of an export ends at so many attempts, or at the one whose data reaches so many bytes.
const exportPartAttempts, exportPartBytes = 250, 1 << 20

var errExportOvertaken = errors.New("retention or a failover has taken what the export was reading")

// SentAttempt is a request that an endpoint was sent, with its answer.
type SentAttempt struct {
	LoggedAttempt
	// Data is nil once it is erased or removed.
	Data []byte

	recordedAt time.Time
}

// Export reads an endpoint's attempts part by part, oldest first. Between parts it holds nothing of the database.
type Export struct {
	store    *Store
	tenant   engine.Tenant
	endpoint engine.EndpointID
	unread   span
	// lastRecordedAt is the time of the attempt just before unread, or zero before the first part.
	lastRecordedAt time.Time
}

// Export starts on the attempts that were recorded in a period and before now, also if the endpoint is deleted.
func (s *Store) Export(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, period engine.Period) (*Export, error) {
	if err := s.checkOwner(ctx, tenant, id); err != nil {
		return nil, err
	}
	within, err := s.spanOf(ctx, period)
	if err != nil {
		return nil, err
	}
	newest, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[int64], `SELECT coalesce(max(position), 0) FROM hookline.events`)
	return &Export{store: s, tenant: tenant, endpoint: id, unread: span{within.First, min(within.Last, newest)}}, err
}

// Next returns the next part, which is empty at the end.
func (e *Export) Next(ctx context.Context) ([]*SentAttempt, error) {
	part, err := pg.CollectByIndex(ctx, e.store.db, e.scan, `
		SELECT position, occurred_at, cause, message, id, result::text,
		       coalesce((SELECT type FROM hookline.events WHERE position = a.message), ''),
		       (SELECT data FROM hookline.payloads WHERE message_id = a.id AND position = a.message)
		FROM (SELECT *, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes AS earlier_bytes
		      FROM (SELECT position, occurred_at, cause, message, id, result,
		                   coalesce((SELECT length(data) FROM hookline.payloads WHERE message_id = e.id), 0) AS bytes
		            FROM hookline.events e
		            WHERE endpoint_id = ANY (ARRAY[$1::uuid]) AND position BETWEEN $2 AND $3
		              AND kind = 'attempt.finished' AND NOT starts_with(coalesce(error, ''), $4)
		            ORDER BY endpoint_id, position LIMIT $5) sized) a
		WHERE earlier_bytes < $6`, e.endpoint, e.unread.First, e.unread.Last, engine.NotSent, exportPartAttempts, exportPartBytes)
	if err != nil {
		return nil, err
	}
	deliveries := make([]*Delivery, len(part))
	for i, a := range part {
		deliveries[i] = &a.Delivery
	}
	if err := e.store.addAttempts(ctx, deliveries); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(part, func(a *SentAttempt) bool { return len(a.Attempts) == 0 }) {
		return nil, pg.Classify(errExportOvertaken)
	}
	if err := e.checkUnbroken(ctx); err != nil {
		return nil, err
	}
	if len(part) > 0 {
		last := part[len(part)-1]
		e.unread.First, e.lastRecordedAt = int64(last.Position)+1, last.recordedAt
	}
	return part, nil
}

func (e *Export) scan(row pgx.CollectableRow) (*SentAttempt, error) {
	var a SentAttempt
	err := row.Scan(&a.Position, &a.recordedAt, &a.Place.Cause, &a.Place.Message, &a.MessageID, &a.Status, &a.Type, &a.Data)
	a.Endpoint.ID, a.attemptPositions = e.endpoint, []int64{int64(a.Position)}
	return &a, err
}

// checkUnbroken makes sure, after a part was read, that it joins the one before: a gap would pass for a quiet time.
func (e *Export) checkUnbroken(ctx context.Context) error {
	if err := e.store.checkOwner(ctx, e.tenant, e.endpoint); err != nil || e.lastRecordedAt.IsZero() {
		return err
	}
	_, err := pg.OneByIndex(ctx, e.store.db, pgx.RowTo[bool],
		`SELECT true FROM hookline.events WHERE position = $1 AND occurred_at = $2`, e.unread.First-1, e.lastRecordedAt)
	if errors.Is(err, engine.ErrNotFound) {
		return pg.Classify(errExportOvertaken)
	}
	return err
}
