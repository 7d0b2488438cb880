package service

import (
	"context"
	"errors"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// TenantRecord is a tenant as the caller may see it. Its Metadata is nil only if it is hidden.
type TenantRecord struct {
	engine.TenantRecord
	// Effective are the limits that bind its tokens.
	Effective engine.TenantLimits
	Revision  catalog.Revision
	// Created says that this call has made it.
	Created bool
}

func (c *Call) showTenant(t *engine.TenantRecord, created bool, err error) (*TenantRecord, error) {
	if errors.Is(err, engine.ErrNotFound) {
		return nil, engine.ErrNoTenant
	} else if err != nil {
		return nil, err
	}
	shown := &TenantRecord{*t, c.service.store.TenantPolicy().LimitsOf(t.ID, &t.Terms).ForTokens(), catalog.TenantRevision(t), created}
	if _, byToken := c.Token(); byToken {
		shown.Metadata = nil
	} else if len(t.Metadata) == 0 {
		shown.Metadata = []byte("{}")
	}
	return shown, nil
}

// TenantRecord returns the call's tenant.
func (c *Call) TenantRecord(ctx context.Context) (*TenantRecord, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	t, err := c.service.store.Query.Tenant(ctx, c.tenant)
	return c.showTenant(t, false, err)
}

// TenantRecords lists the customers' tenants by their creation.
func (c *Call) TenantRecords(ctx context.Context, paging engine.Paging) (*engine.List[*TenantRecord], error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	list, err := c.service.store.Query.TenantRecords(ctx, paging)
	if err != nil {
		return nil, err
	}
	return withItems(list, func(_ int, t *engine.TenantRecord) *TenantRecord {
		shown, _ := c.showTenant(t, false, nil)
		return shown
	}), nil
}

// CreateTenant makes a tenant with an id of Hookline's choice. From then on the call is about it.
func (c *Call) CreateTenant(ctx context.Context, fields *api.TenantFields) (*TenantRecord, error) {
	ctx, err := c.beginAcross(ctx, Administer)
	if err != nil {
		return nil, err
	}
	id := engine.Tenant(catalog.ClaimedID[engine.ApplicationID](ctx).String())
	made, err := c.showTenant(c.service.store.Control.SetTenant(ctx, id, func(t *engine.TenantRecord, exists bool) error {
		if exists { // an earlier try has made it
			return nil
		}
		return applyTenantFields(fields, t)
	}))
	if err == nil {
		c.tenant = id
	}
	return made, err
}

// PutTenant creates the call's tenant, or replaces all its fields.
func (c *Call) PutTenant(ctx context.Context, fields *api.TenantFields) (*TenantRecord, error) {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return nil, err
	}
	defer c.service.names.forget()
	return c.showTenant(c.service.store.Control.SetTenant(ctx, c.tenant, func(t *engine.TenantRecord, _ bool) error {
		return applyTenantFields(fields, t)
	}))
}

// UpdateTenant lets edit change the present fields. It is called again if they have changed meanwhile.
func (c *Call) UpdateTenant(ctx context.Context, edit TenantEdit) (*TenantRecord, error) {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return nil, err
	}
	defer c.service.names.forget()
	return c.showTenant(c.service.store.Control.SetTenant(ctx, c.tenant, func(t *engine.TenantRecord, exists bool) error {
		if !exists { // a misspelt name must not pass for a suspension
			return engine.ErrNoTenant
		}
		fields := fieldsOfTenant(t)
		if err := edit(fields); err != nil {
			return err
		}
		return applyTenantFields(fields, t)
	}))
}
