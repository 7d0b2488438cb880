package eventstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// MessageTenant returns the tenant that has a message.
func (s *Store) MessageTenant(ctx context.Context, id engine.MessageID) (engine.Tenant, error) {
	tenant, err := oneByIndex(ctx, s, pgx.RowTo[engine.Tenant], `
		SELECT e.tenant FROM hookline.payloads p,
		       LATERAL (SELECT tenant FROM hookline.events WHERE position = p.position LIMIT 1) e
		WHERE p.message_id = $1`, id)
	if err == nil {
		_, err = s.Message(ctx, tenant, id) // which knows what a tenant's deletion hides
	}
	return tenant, err
}
