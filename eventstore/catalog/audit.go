package catalog

import (
	"context"

	"github.com/hookline/hookline/engine"
)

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
