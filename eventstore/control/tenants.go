package control

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
)

// TenantEdit changes a tenant's name, metadata and terms. It runs again if the tenant changed meanwhile.
type TenantEdit func(t *engine.TenantRecord, exists bool) error

// SetTenant applies an edit to a tenant, or to a blank one that is then created. One that changes nothing is not appended.
func (s *Store) SetTenant(ctx context.Context, tenant engine.Tenant, edit TenantEdit) (_ *engine.TenantRecord, created bool, _ error) {
	for {
		before, err := s.query.Tenant(ctx, tenant)
		if created = errors.Is(err, engine.ErrNotFound); created {
			before, err = &engine.TenantRecord{ID: tenant}, nil
		}
		if err == nil {
			err = catalog.CallOf(ctx).Expect(catalog.TenantRevision(before))
		}
		if err != nil {
			return nil, false, err
		}
		after := *before
		if err := edit(&after, !created); err != nil {
			return nil, false, err
		}
		kind, changed := engine.EventTenantUpdated, before.Changed(&after)
		if created {
			kind, changed = engine.EventTenantCreated, nil
		} else if len(changed) == 0 {
			return before, false, nil
		}
		after.Terms.DateSuspension(&before.Terms, s.db.Clock.Now())
		c := audited(ctx, journal.TenantChange(kind, before, &after), nil, changed...)
		c.Announce(engine.TenantNotice(kind, &after, changed, time.Now()))
		switch err := s.journal.Append(ctx, c); {
		case err == nil:
			stored, err := s.query.Tenant(ctx, tenant)
			return stored, created, err
		case !errors.Is(err, journal.ErrOutdated):
			return nil, false, err
		}
	}
}
