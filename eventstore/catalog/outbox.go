package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// RememberOutboxRows notes rows that are about to be published, and returns all
// that are noted for the outbox. A noted row is known to have been stored even
// after retention, or the deletion of its tenant, has removed its message.
func (s *Store) RememberOutboxRows(ctx context.Context, outbox [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error) {
	numbers, ids := make([]int64, len(rows)), make([]engine.MessageID, len(rows))
	for i, row := range rows {
		numbers[i], ids[i] = row.Number, row.Message
	}
	// The outer query does not see what this statement inserts, so each row comes once.
	return pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[engine.OutboxRow], `
		WITH added AS (
			INSERT INTO hookline.outbox_rows (outbox, number, message_id) SELECT $1, unnest($2::bigint[]), unnest($3::uuid[])
			ON CONFLICT DO NOTHING RETURNING *)
		SELECT number, message_id, stored OR (SELECT true FROM hookline.payloads WHERE message_id = noted.message_id) IS TRUE
		FROM (SELECT * FROM added UNION ALL SELECT * FROM hookline.outbox_rows WHERE outbox = $1) noted`, outbox, numbers, ids)
}

// ForgetOutboxRows drops the notes of rows whose deletion from the outbox is confirmed.
func (s *Store) ForgetOutboxRows(ctx context.Context, outbox [16]byte, ids []engine.MessageID) error {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	// A row that retention holds is left for the next time, where waiting could deadlock.
	_, err := s.db.Queries.Exec(ctx, `DELETE FROM hookline.outbox_rows WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM hookline.outbox_rows WHERE outbox = $1 AND message_id = ANY ($2) FOR UPDATE SKIP LOCKED))`, outbox, ids)
	return pg.Classify(err)
}
