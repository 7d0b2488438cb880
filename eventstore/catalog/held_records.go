package catalog

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// mostCounted keeps a count quick, however many records wait.
	mostCounted = 1_000_000
	// heldStep is how many records one statement changes or deletes well within its time.
	heldStep = 50_000
)

// Held counts the records that a source holds, each kind up to a million.
type Held struct{ Parked, Waiting int64 }

// Held counts a source's records.
func (s *Store) Held(ctx context.Context, id engine.SourceID) (Held, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowToStructByPos[Held], `
		SELECT (SELECT count(*) FROM (
		            SELECT FROM hookline.held_records WHERE source = $1 AND reason IS NOT NULL ORDER BY number LIMIT $2) parked),
		       (SELECT count(*) FROM (
		            SELECT FROM hookline.held_records WHERE source = $1 AND reason IS NULL ORDER BY tenant, number LIMIT $2) waiting)`, id, mostCounted)
}

// thinHeldRecords deletes the records that meet a condition on $1, in whole steps. The last ones are
// left to the statement that deletes their owner, so that a small deletion stays all or nothing.
func thinHeldRecords[O engine.Tenant | engine.SourceID](ctx context.Context, s *Store, condition string, owner O) error {
	for {
		more, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `
			WITH step AS MATERIALIZED (SELECT ARRAY(SELECT number FROM hookline.held_records WHERE `+condition+` LIMIT $2) AS numbers),
			     deleted AS (DELETE FROM hookline.held_records WHERE number = ANY ((SELECT numbers FROM step WHERE cardinality(numbers) = $2)::bigint[]))
			SELECT cardinality(numbers) = $2 FROM step`, owner, heldStep)
		if err != nil || !more {
			return err
		}
	}
}

// HoldRecords stores records in their order, but for those that the source holds already.
func (s *Store) HoldRecords(ctx context.Context, id engine.SourceID, records []*engine.HeldRecord) error {
	var (
		places, tenants, types, reasons []string
		headers, bodies                 [][]byte
	)
	for _, r := range records {
		places, headers, bodies = append(places, r.Place), append(headers, encodeHeaders(r.Headers)), append(bodies, r.Body)
		tenants, types, reasons = append(tenants, r.Tenant), append(types, r.Type), append(reasons, r.Reason)
	}
	// The broker is told next that it may forget them, so the commit has to outlast a crash.
	return s.db.Exec(ctx, `
		WITH held AS (
			INSERT INTO hookline.held_records (source, place, tenant, type, reason, headers, body)
			SELECT $1, place, tenant, type, nullif(reason, ''), headers, coalesce(body, '')
			FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::bytea[], $7::bytea[])
			     AS r (place, tenant, type, reason, headers, body)
			ON CONFLICT (source, place) DO NOTHING)
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`,
		id, places, tenants, types, reasons, headers, bodies)
}

// WaitingTenants returns the tenants that have records waiting at a source.
func (s *Store) WaitingTenants(ctx context.Context, id engine.SourceID) ([]engine.Tenant, error) {
	return pg.CollectByIndex(ctx, s.db, pgx.RowTo[engine.Tenant], `
		WITH RECURSIVE waiting (tenant) AS (
			(SELECT tenant FROM hookline.held_records WHERE source = $1 AND reason IS NULL ORDER BY tenant, number LIMIT 1)
			UNION ALL
			SELECT next.tenant FROM waiting, LATERAL (
				SELECT tenant FROM hookline.held_records WHERE source = $1 AND reason IS NULL AND tenant > waiting.tenant
				ORDER BY tenant, number LIMIT 1) next)
		SELECT tenant FROM waiting`, id)
}

const (
	parkedFields = `number, created_at, tenant, type, coalesce(reason, '')`
	heldFields   = parkedFields + `, place, headers, body`
)

func parkedTargets(r *engine.ParkedRow) []any {
	return []any{&r.Number, &r.CreatedAt, &r.Tenant, &r.Type, &r.Reason}
}

func scanHeldRecord(row pgx.CollectableRow) (*engine.HeldRecord, error) {
	var (
		r       engine.HeldRecord
		headers []byte
	)
	if err := row.Scan(append(parkedTargets(&r.ParkedRow), &r.Place, &headers, &r.Body)...); err != nil {
		return nil, err
	}
	var parts [][]byte
	err := json.Unmarshal(headers, &parts)
	for pair := range slices.Chunk(parts, 2) {
		r.Headers = append(r.Headers, engine.RecordHeader{Name: string(pair[0]), Value: string(pair[1])})
	}
	r.CreatedAt = r.CreatedAt.UTC()
	return &r, err
}

func encodeHeaders(headers engine.RecordHeaders) []byte {
	parts := make([][]byte, 0, 2*len(headers))
	for _, header := range headers {
		parts = append(parts, []byte(header.Name), []byte(header.Value))
	}
	encoded, _ := json.Marshal(parts) // bytes
	return encoded
}

// WaitingRecords returns a tenant's first waiting records, up to the one that reaches either bound. It returns
// none once the source has changed, so that a record which is retried after a change is not judged by the old settings.
func (s *Store) WaitingRecords(ctx context.Context, source *Source, tenant engine.Tenant, count, bytes int) ([]*engine.HeldRecord, error) {
	return pg.CollectByIndex(ctx, s.db, scanHeldRecord, `
		SELECT `+heldFields+` FROM (
			SELECT *, sum(octet_length(body)) OVER (ORDER BY tenant, number ROWS UNBOUNDED PRECEDING) - octet_length(body) AS ahead
			FROM hookline.held_records WHERE source = $1 AND tenant = ANY (ARRAY[$2::text]) AND reason IS NULL
			ORDER BY tenant, number LIMIT $3) next
		WHERE ahead < $4 AND (SELECT version = $5 FROM hookline.sources WHERE id = $1)`, source.ID, tenant, count, bytes, source.version)
}

// SettleRecords deletes the waiting records that have become messages, and gives others their new tenant, type and reason.
func (s *Store) SettleRecords(ctx context.Context, stored []int64, changed []engine.ParkedRow) error {
	rows, _ := json.Marshal(pg.NotNull(changed)) // texts, numbers and times that were read from Postgres
	return s.db.Exec(ctx, `
		WITH deleted AS (DELETE FROM hookline.held_records WHERE number = ANY ($1))
		UPDATE hookline.held_records h SET tenant = r.tenant, type = r.type, reason = nullif(r.reason, '')
		FROM jsonb_to_recordset($2) AS r (number bigint, tenant text, type text, reason text) WHERE h.number = r.number`, stored, rows)
}
