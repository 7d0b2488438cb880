package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// ParkedRecords lists a source's parked records: a tenant's, or all for "".
func (s *Store) ParkedRecords(ctx context.Context, id engine.SourceID, tenant string, paging engine.Paging) (*engine.List[engine.ParkedRow], error) {
	rows, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (r engine.ParkedRow, err error) {
		err = row.Scan(parkedTargets(&r)...)
		r.CreatedAt = r.CreatedAt.UTC()
		return r, err
	}, pg.Directed(paging, `SELECT `+parkedFields+` FROM hookline.held_records
		WHERE source = $1 AND reason IS NOT NULL AND ($2 = '' OR tenant = $2) AND number {past} $3 ORDER BY number {order} LIMIT $4`),
		id, tenant, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, rows, func(r engine.ParkedRow) engine.Cursor { return engine.Cursor{Major: r.Number} }), err
}

// ParkedRecord returns one whole.
func (s *Store) ParkedRecord(ctx context.Context, id engine.SourceID, number int64) (*engine.HeldRecord, error) {
	return pg.OneByIndex(ctx, s.db, scanHeldRecord,
		`SELECT `+heldFields+` FROM hookline.held_records WHERE source = $1 AND number = $2 AND reason IS NOT NULL`, id, number)
}

// ChangeParkedRecords retries or discards parked records. It changes nothing unless each of the numbers is that of one.
func (s *Store) ChangeParkedRecords(ctx context.Context, id engine.SourceID, change engine.ParkedChange) (engine.ParkedResult, error) {
	const selected = `source = $1 AND reason IS NOT NULL AND (coalesce(cardinality($2::bigint[]), 0) = 0 OR number = ANY ($2)) AND ($3 = '' OR tenant = $3)`
	statement, action := `UPDATE hookline.held_records SET reason = NULL`, engine.AuditRecordsRetried
	if change.Action == engine.DiscardParked {
		statement, action = `DELETE FROM hookline.held_records`, engine.AuditRecordsDiscarded
	}
	var missing []int64
	// The entry is of no tenant, since the records may be those of any.
	result, err := pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (r engine.ParkedResult, err error) {
		err = row.Scan(&r.Done, &missing, nil)
		return r, err
	}, `WITH missing AS (SELECT unnest($2::bigint[]) AS number EXCEPT SELECT number FROM hookline.held_records WHERE `+selected+`),
		     changed AS (`+statement+` WHERE `+selected+` AND NOT EXISTS (SELECT FROM missing) RETURNING number)
		SELECT count(*), ARRAY(SELECT number FROM missing),
		       CASE WHEN count(*) > 0 THEN hookline.audit($4::jsonb || jsonb_build_object('details', jsonb_build_object('rows', count(*)::text))) END
		FROM changed`, id, change.Numbers, change.Tenant, Entry(ctx, engine.Deed{Action: action, Object: id.String()}))
	if len(missing) > 0 {
		return result, engine.NotParked(missing[0])
	}
	return result, err
}
