package service

import (
	"context"
)

// DeleteTenant deletes the call's tenant with everything that it has.
func (c *Call) DeleteTenant(ctx context.Context) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	defer c.service.names.forget()
	defer c.service.callers.revocations.Add(1)
	return c.service.store.Control.DeleteTenant(ctx, c.tenant)
}
