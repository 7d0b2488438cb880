package query

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// AnyEndpoint returns an endpoint of any tenant, even a deleted one.
func (s *Store) AnyEndpoint(ctx context.Context, id engine.EndpointID) (*engine.Endpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, pg.SelectEndpoints+`WHERE e.id = $1`, id)
	e, err := pgx.CollectOneRow(rows, s.db.ScanEndpoint)
	return e, pg.Classify(err)
}

// Endpoint returns a tenant's endpoint, secrets included. A deleted one is not found.
func (s *Store) Endpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (*engine.Endpoint, error) {
	e, err := s.AnyEndpoint(ctx, id)
	if err == nil && (e.Tenant != tenant || e.Status == engine.Deleted) {
		return nil, engine.ErrNotFound
	}
	return e, err
}

// EndpointNamed returns the id of the tenant's endpoint that has the name as its former id or, failing that, as its external id.
// In that order, a token cannot give one endpoint the name of another.
func (s *Store) EndpointNamed(ctx context.Context, tenant engine.Tenant, name string) (id engine.EndpointID, err error) {
	err = s.db.Queries.QueryRow(ctx, `SELECT id FROM (SELECT coalesce(
		(SELECT id FROM (SELECT id, tenant, status FROM hookline.endpoints WHERE settings ->> 'former_id' = $2 OFFSET 0) e WHERE tenant = $1 AND status <> 'deleted'),
		(SELECT id FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> 'deleted')) AS id) found WHERE id IS NOT NULL`,
		tenant, name).Scan(&id)
	return id, pg.Classify(err)
}

// checkOwner finds a tenant's endpoint even if it is deleted, unless that was with the tenant.
func (s *Store) checkOwner(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) error {
	_, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `
		SELECT true FROM (SELECT tenant, created FROM hookline.endpoints WHERE id = $1 LIMIT 1) e
		WHERE tenant = $2 AND created > hookline.tenant_floor($2)`, id, tenant)
	return err
}
