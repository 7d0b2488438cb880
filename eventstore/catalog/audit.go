package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// MaxTokenEntries bounds the entries that a tenant's tokens of one scope make in 24 hours. By scope, so that readers cannot lock managers out.
const MaxTokenEntries = 10_000

// ErrAuditFull means that a tenant's tokens have made MaxTokenEntries.
var ErrAuditFull = errors.New("the tenant's tokens have done too much in a day")

// Entry returns what the audit trail is to say of a deed of the call, or nil if Hookline itself does it.
//
// It commits with its change, and only if that is made. A change through the log carries it as
// journal.Change.Audit. A statement on a plain record passes it to hookline.audit for the row that it has changed:
//
//	DELETE FROM … WHERE id = $1 RETURNING hookline.audit($2)
//	WITH changed AS (UPDATE … RETURNING *) SELECT … FROM changed WHERE hookline.audit($2)
func Entry(ctx context.Context, deed engine.Deed) *engine.AuditEntry {
	actor := CallOf(ctx).Actor
	if actor.Type == "" {
		return nil
	}
	return &engine.AuditEntry{Deed: deed, Actor: actor}
}

// Audit records a deed that changes nothing.
func (s *Store) Audit(ctx context.Context, deed engine.Deed) error {
	return s.db.Exec(ctx, `SELECT hookline.audit($1)`, Entry(ctx, deed))
}

// lastDeletion is SQL for the number of the entry up to which the trail is that of earlier tenants of the same name, or zero.
func lastDeletion(tenant string) string {
	return `(SELECT coalesce(max(number), 0) FROM hookline.audit WHERE tenant = ` + tenant + ` AND action = 'tenant.deleted')`
}

// CheckAuditRoom returns ErrAuditFull, or nil. Requests that are open at once may pass the bound together.
func (s *Store) CheckAuditRoom(ctx context.Context, tenant engine.Tenant, scope engine.Scope) error {
	now := s.db.Clock.Now()
	full, err := pg.CollectByIndex(ctx, s.db, pgx.RowTo[bool], `
		SELECT true FROM hookline.audit WHERE tenant = ANY (ARRAY[$1::text]) AND scope = $2 AND occurred_at BETWEEN $3 AND $4
		  AND number > `+lastDeletion("$1")+`
		ORDER BY tenant, occurred_at OFFSET $5 LIMIT 1`, tenant, scope, now.Add(-24*time.Hour), now.Add(engine.ClockSlack), MaxTokenEntries-1)
	if len(full) > 0 {
		return ErrAuditFull
	}
	return err
}
