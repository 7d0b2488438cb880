package eventstore

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// endpointsPerDeletion is how many of a tenant's endpoints one append deletes.
const endpointsPerDeletion = 200

// DeleteTenant makes everything of a tenant stop working and showing, and has
// it removed. The name takes no message until the admin gives it an endpoint, a
// source or a token, and is then that of a new tenant. After an error a part may
// be deleted, and calling it again deletes the rest.
func (s *Store) DeleteTenant(ctx context.Context, tenant engine.Tenant) error {
	var deletedThrough engine.Position
	for {
		if err := s.revokeAccess(ctx, tenant); err != nil {
			return err
		}
		var last engine.Position
		changes, err := collectByIndex(ctx, s, func(row pgx.CollectableRow) (*change, error) {
			e := &engine.Endpoint{Tenant: tenant}
			err := row.Scan(&e.ID, &last, &e.Version, &e.Settings)
			e.Status, e.DisabledReason = engine.Deleted, ""
			return settingsChange(engine.EventEndpointDeleted, e), err
		}, `SELECT id, created, version, settings FROM hookline.endpoints
		    WHERE tenant BETWEEN $1 AND $1 AND (tenant, created) > ($1, $2) AND status <> 'deleted'
		    ORDER BY tenant, created LIMIT $3`, tenant, deletedThrough, endpointsPerDeletion)
		if err != nil {
			return err
		}
		if len(changes) == endpointsPerDeletion {
			if err = s.appender.appendChanges(ctx, changes...); err == nil {
				deletedThrough = last
				continue
			}
		} else {
			// It is refused while the tenant has an endpoint.
			deletion := newChange(engine.EventTenantDeleted, &engine.Endpoint{Tenant: tenant})
			if err = s.appender.appendChanges(ctx, append(changes, deletion)...); err == nil {
				s.awaitTask(ctx, deletion.position)
			}
		}
		if !changedMeanwhile(err) {
			return err
		}
	}
}

func (s *Store) revokeAccess(ctx context.Context, tenant engine.Tenant) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	_, err := s.queries.Exec(ctx, `
		WITH tokens AS (DELETE FROM hookline.tokens WHERE tenant = $1),
		     sources AS (DELETE FROM hookline.sources WHERE tenant = $1 RETURNING id)
		DELETE FROM hookline.sealed WHERE id = ANY (ARRAY(SELECT id FROM sources))`, tenant)
	return cmp.Or(classify(err), s.forgetClaims(ctx, tenant))
}

// checkOwner finds a tenant's endpoint even if it is deleted, unless that was with the tenant.
func (s *Store) checkOwner(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) error {
	_, err := oneByIndex(ctx, s, pgx.RowTo[bool], `
		SELECT true FROM (SELECT tenant, created FROM hookline.endpoints WHERE id = $1 LIMIT 1) e
		WHERE tenant = $2 AND created > hookline.tenant_floor($2)`, id, tenant)
	return err
}

// purgeCursor is how far the removal of a deleted tenant's data has come.
type purgeCursor struct {
	task, message engine.Position
	key           string
}

func (r *TenantRouter) stepPurge(ctx context.Context, task Task) (done bool, err error) {
	cursor := r.purged
	if cursor.task != task.Position {
		cursor = purgeCursor{task: task.Position}
	}
	if err := r.store.router.scanInTurn(ctx, r.tenant, `SELECT * FROM hookline.purge_tenant($1, $2, $3, $4)`,
		[]any{task.Position, removalStep, cursor.message, cursor.key}, &cursor.message, &cursor.key, &done); err != nil {
		return false, err
	}
	if r.purged = cursor; !done {
		return false, nil
	}
	return r.advance(ctx, task, &taskStep{done: true})
}
