package control

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// endpointsPerDeletion is how many of a tenant's endpoints one append deletes.
const endpointsPerDeletion = 200

// DeleteTenant makes everything of a tenant stop working and showing, and has
// it removed. The name takes no message until the admin puts it or gives it an
// endpoint, a source or a token, and is then that of a new tenant. After an error a part may
// be deleted, and calling it again deletes the rest.
func (s *Store) DeleteTenant(ctx context.Context, tenant engine.Tenant) error {
	record, err := s.query.Tenant(ctx, tenant)
	if err == nil || errors.Is(err, engine.ErrNotFound) {
		err = catalog.CallOf(ctx).Expect(catalog.TenantRevision(cmp.Or(record, &engine.TenantRecord{ID: tenant})))
	}
	if err != nil {
		return err
	}
	var deletedThrough engine.Position
	for {
		if err := s.catalog.RevokeAccess(ctx, tenant); err != nil {
			return err
		}
		if err := s.db.Exec(ctx, `DELETE FROM hookline.replay_jobs WHERE tenant = $1`, tenant); err != nil {
			return err
		}
		var last engine.Position
		changes, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*journal.Change, error) {
			e := &engine.Endpoint{Tenant: tenant}
			err := row.Scan(&e.ID, &last, &e.Version, &e.Settings)
			e.Status, e.DisabledReason = engine.Deleted, ""
			return journal.SettingsChange(engine.EventEndpointDeleted, e), err
		}, `SELECT id, created, version, settings FROM hookline.endpoints
		    WHERE tenant BETWEEN $1 AND $1 AND (tenant, created) > ($1, $2) AND status <> 'deleted'
		    ORDER BY tenant, created LIMIT $3`, tenant, deletedThrough, endpointsPerDeletion)
		if err != nil {
			return err
		}
		if len(changes) == endpointsPerDeletion {
			if err = s.journal.Append(ctx, changes...); err == nil {
				deletedThrough = last
				continue
			}
		} else {
			// It is refused while the tenant has an endpoint.
			deletion := audited(ctx, journal.NewChange(engine.EventTenantDeleted, &engine.Endpoint{Tenant: tenant}), nil)
			if record != nil {
				deletion.Announce(engine.TenantNotice(deletion.Kind, record, nil, time.Now()))
			}
			if err = s.journal.Append(ctx, append(changes, deletion)...); err == nil {
				s.journal.AwaitTask(ctx, deletion.Position())
			}
		}
		if !journal.ChangedMeanwhile(err) {
			return err
		}
	}
}
