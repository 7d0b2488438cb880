package pg

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// CollectByIndex runs a query for which only the index that its ORDER BY names
// will do. Statistics lag behind a burst, and they would have it sort a million
// rows, or pass over a busy tenant's to find a quiet one's.
func CollectByIndex[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, StatementTimeout)
	defer cancel()
	var (
		batch pgx.Batch // one transaction, with which the settings end
		items []T
	)
	batch.Queue(`SELECT set_config(name, 'off', true)
		FROM unnest('{enable_seqscan, enable_bitmapscan, enable_sort, enable_incremental_sort}'::text[]) AS name
		UNION ALL SELECT set_config('max_parallel_workers_per_gather', '0', true)`)
	batch.Queue(query, args...).Query(func(rows pgx.Rows) (err error) {
		items, err = pgx.CollectRows(rows, scan)
		return err
	})
	return items, Classify(db.Queries.SendBatch(ctx, &batch).Close())
}

// OneByIndex is CollectByIndex for a query that has one row or none.
func OneByIndex[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], query string, args ...any) (item T, err error) {
	items, err := CollectByIndex(ctx, db, scan, query, args...)
	if len(items) == 0 && err == nil {
		err = engine.ErrNotFound
	}
	if err != nil {
		return item, err
	}
	return items[0], nil
}

// Exec is CollectByIndex for a statement whose rows do not matter.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	_, err := CollectByIndex(ctx, db, pgx.RowToMap, query, args...)
	return err
}
