package catalog

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// RevokeAccess deletes a tenant's tokens, sources and claims, and the records that any source holds for it.
func (s *Store) RevokeAccess(ctx context.Context, tenant engine.Tenant) error {
	for _, condition := range []string{`tenant = $1`, `source = ANY (ARRAY(SELECT id FROM hookline.sources WHERE tenant = $1))`} {
		if err := thinHeldRecords(ctx, s, condition, tenant); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	_, err := s.db.Queries.Exec(ctx, `
		WITH tokens AS (DELETE FROM hookline.tokens WHERE tenant = $1),
		     sources AS (DELETE FROM hookline.sources WHERE tenant = $1 RETURNING id)
		DELETE FROM hookline.sealed WHERE id = ANY (ARRAY(SELECT id FROM sources))`, tenant)
	return cmp.Or(pg.Classify(err), s.db.Exec(ctx, `DELETE FROM hookline.held_records WHERE tenant = $1`, tenant), s.forgetClaims(ctx, tenant))
}

func (s *Store) forgetClaims(ctx context.Context, tenant engine.Tenant) error {
	return s.db.Exec(ctx, `WITH claims AS (DELETE FROM hookline.claims WHERE tenant = $1 RETURNING id)
		DELETE FROM hookline.sealed WHERE id = ANY (ARRAY(SELECT id FROM claims))`, tenant)
}
