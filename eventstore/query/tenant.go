package query

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const tenantFields = `id, version, created_at, updated_at, endpoints, name, coalesce(external_id, ''), metadata, terms`

func tenantColumns(t *engine.TenantRecord) []any {
	return []any{&t.ID, &t.Version, &t.CreatedAt, &t.UpdatedAt, &t.Endpoints, &t.Name, &t.ExternalID, (*[]byte)(&t.Metadata), &t.Terms}
}

// Tenant returns a tenant's record.
func (s *Store) Tenant(ctx context.Context, tenant engine.Tenant) (*engine.TenantRecord, error) {
	return pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (*engine.TenantRecord, error) {
		var t engine.TenantRecord
		return &t, row.Scan(tenantColumns(&t)...)
	}, `SELECT `+tenantFields+` FROM hookline.tenants WHERE id = $1`, tenant)
}

// TenantRecords lists the records of all tenants but engine.SystemTenant, by their creation.
func (s *Store) TenantRecords(ctx context.Context, paging engine.Paging) (*engine.List[*engine.TenantRecord], error) {
	numbers := map[engine.Tenant]int64{}
	records, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*engine.TenantRecord, error) {
		var t engine.TenantRecord
		var number int64
		err := row.Scan(append(tenantColumns(&t), &number)...)
		numbers[t.ID] = number
		return &t, err
	}, pg.Directed(paging, `SELECT `+tenantFields+`, number FROM hookline.tenants WHERE number {past} $1 AND id <> $3 ORDER BY number {order} LIMIT $2`),
		paging.Start().Major, paging.Limit+1, engine.SystemTenant)
	return engine.NewList(paging, records, func(t *engine.TenantRecord) engine.Cursor { return engine.Cursor{Major: numbers[t.ID]} }), err
}

// TenantNamed returns the tenant that has the name as its external id or, failing that, as its id.
// In that order, a tenant that was made just as another took the name cannot take it over.
func (s *Store) TenantNamed(ctx context.Context, name string) (engine.Tenant, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Tenant], `SELECT id FROM (SELECT coalesce(
		(SELECT id FROM hookline.tenants WHERE external_id = $1), (SELECT id FROM hookline.tenants WHERE id = $1)) AS id) found WHERE id IS NOT NULL`, name)
}

// Terms returns those in force for a tenant. One that does not exist has the defaults.
func (s *Store) Terms(ctx context.Context, tenant engine.Tenant) (engine.Terms, error) {
	own, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Terms], `SELECT terms FROM hookline.tenants WHERE id = $1`, tenant)
	if errors.Is(err, engine.ErrNotFound) {
		err = nil
	}
	return s.db.Tenants.InForce(tenant, own), err
}
