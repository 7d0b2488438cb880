package journal

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// PublishRate returns a tenant's limit, or zero, for a caller that chooses how much to publish at a time.
func (s *Store) PublishRate(ctx context.Context, tenant engine.Tenant) (float64, error) {
	for _, l := range s.directory.request([]*engine.Message{{Tenant: tenant}}) {
		select {
		case <-l.loaded:
		case <-ctx.Done():
			return 0, pg.Classify(ctx.Err())
		}
	}
	return s.directory.checkTenant(ctx, tenant)
}

// UsedKeys returns those of a tenant's idempotency keys that a message has had.
func (s *Store) UsedKeys(ctx context.Context, tenant engine.Tenant, keys []string) ([]string, error) {
	return pg.CollectByIndex(ctx, s.db, pgx.RowTo[string],
		`SELECT key FROM unnest($2::text[]) AS key, hookline.find_key($1, key) k WHERE k.position > hookline.tenant_floor($1)`, tenant, keys)
}
