package service

import (
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// Tenants lists all tenants.
func (c *Call) Tenants(ctx context.Context, paging engine.Paging) (*engine.List[query.TenantSummary], error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.Tenants(ctx, paging)
}

// DeleteTenant deletes the call's tenant with everything that it has.
func (c *Call) DeleteTenant(ctx context.Context) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	defer c.service.callers.revocations.Add(1)
	return c.service.store.Control.DeleteTenant(ctx, c.tenant)
}
