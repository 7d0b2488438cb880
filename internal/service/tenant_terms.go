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

// requireTenant refuses a use that would create the call's tenant, where the operator has ruled that out or another has its name.
func (c *Call) requireTenant(ctx context.Context) error {
	if c.tenant == "" {
		return nil
	}
	switch named, err := c.service.store.Query.TenantNamed(ctx, string(c.tenant)); {
	case err == nil && named != c.tenant:
		return engine.ErrNotTenantsID
	case !errors.Is(err, engine.ErrNotFound):
		return err
	case c.service.store.TenantPolicy().MustExist(c.tenant):
		return engine.ErrNoTenant
	default:
		return nil
	}
}
