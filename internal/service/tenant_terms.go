package service

import (
	"context"
	"errors"
	"slices"

	"github.com/hookline/hookline/engine"
)

// holdToTerms binds the call of a tenant's token to that tenant's terms. They are read each time, so no change is late.
func (c *Call) holdToTerms(ctx context.Context, action Action) error {
	if _, byToken := c.Token(); !byToken || c.tenant == "" {
		return nil
	}
	terms, err := c.service.store.Query.Terms(ctx, c.tenant)
	if err != nil {
		return err
	}
	if terms.Suspended && rules[action].turn == changeTurn {
		return ErrSuspended
	}
	c.sees = terms.Limits.EventTypes
	return nil
}

// withoutHidden removes the items whose type of message the caller may not see.
func withoutHidden[T any](c *Call, items []T, typeOf func(T) engine.MessageType) []T {
	return slices.DeleteFunc(items, func(item T) bool { return !c.sees.Allow(typeOf(item)) })
}

// requireTenant refuses a use that would create the call's tenant, where the operator has ruled that out.
func (c *Call) requireTenant(ctx context.Context) error {
	if c.tenant == "" || !c.service.store.TenantPolicy().MustExist(c.tenant) {
		return nil
	}
	_, err := c.service.store.Query.Tenant(ctx, c.tenant)
	if errors.Is(err, engine.ErrNotFound) {
		return engine.ErrNoTenant
	}
	return err
}
