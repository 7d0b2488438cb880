package control

import (
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/query"
)

// EraseResponse empties the stored response to one of a tenant's attempts, if there is one.
// Responses lie beside the log, and nothing follows from them, so this is no event.
func (s *Store) EraseResponse(ctx context.Context, tenant engine.Tenant, a *query.LoggedAttempt) error {
	deed := engine.Deed{
		Action: engine.AuditResponseErased, Tenant: tenant, Object: a.MessageID.String(),
		Details: map[string]string{"delivery_id": a.Place.DeliveryID(a.Endpoint.ID).String()},
	}
	return s.db.Exec(ctx, `UPDATE hookline.responses SET body = '' WHERE message = $1 AND position = $2 AND body <> '' RETURNING hookline.audit($3)`,
		a.Place.Message, a.Position, catalog.Entry(ctx, deed))
}
