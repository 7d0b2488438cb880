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

// ChangeParkedRecords retries or discards parked records, in steps that are each audited.
// It changes nothing unless each of the numbers is that of one.
func (s *Store) ChangeParkedRecords(ctx context.Context, id engine.SourceID, change engine.ParkedChange) (result engine.ParkedResult, _ error) {
	const selected = `source = $1 AND reason IS NOT NULL AND (coalesce(cardinality($2::bigint[]), 0) = 0 OR number = ANY ($2)) AND ($3 = '' OR tenant = $3)`
	statement, action := `UPDATE hookline.held_records SET reason = NULL`, engine.AuditRecordsRetried
	if change.Action == engine.DiscardParked {
		statement, action = `DELETE FROM hookline.held_records`, engine.AuditRecordsDiscarded
	}
	// The entry is of no tenant, since the records may be those of any.
	entry := Entry(ctx, engine.Deed{Action: action, Object: id.String()})
	for after := int64(0); ; {
		var missing []int64
		done, err := pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (done int64, err error) {
			err = row.Scan(&done, &after, &missing, nil)
			return done, err
		}, `WITH missing AS (SELECT unnest($2::bigint[]) AS number EXCEPT SELECT number FROM hookline.held_records WHERE `+selected+` AND $2 <> '{}'),
			     changed AS (`+statement+` WHERE number = ANY (ARRAY(
			         SELECT number FROM hookline.held_records WHERE `+selected+` AND number > $5 AND NOT EXISTS (SELECT FROM missing)
			         ORDER BY number LIMIT $6 FOR UPDATE)) RETURNING number)
			SELECT count(*), coalesce(max(number), 0), ARRAY(SELECT number FROM missing),
			       CASE WHEN count(*) > 0 THEN hookline.audit($4::jsonb || jsonb_build_object('details', jsonb_build_object('rows', count(*)::text))) END
			FROM changed`, id, change.Numbers, change.Tenant, entry, after, heldStep)
		if len(missing) > 0 {
			return result, engine.NotParked(missing[0])
		}
		if result.Done += done; err != nil || done < heldStep {
			return result, err
		}
	}
}
