package query

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Tenant returns a tenant's record.
func (s *Store) Tenant(ctx context.Context, tenant engine.Tenant) (*engine.TenantRecord, error) {
	return pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (*engine.TenantRecord, error) {
		t := &engine.TenantRecord{ID: tenant}
		return t, row.Scan(&t.Version, &t.CreatedAt, &t.UpdatedAt, &t.Endpoints, &t.Name, (*[]byte)(&t.Metadata), &t.Terms)
	}, `SELECT version, created_at, updated_at, endpoints, name, metadata, terms FROM hookline.tenants WHERE id = $1`, tenant)
}

// Terms returns those in force for a tenant. One that does not exist has the defaults.
func (s *Store) Terms(ctx context.Context, tenant engine.Tenant) (engine.Terms, error) {
	own, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Terms], `SELECT terms FROM hookline.tenants WHERE id = $1`, tenant)
	if errors.Is(err, engine.ErrNotFound) {
		err = nil
	}
	return s.db.Tenants.InForce(tenant, own), err
}
