package service

import (
	"context"
	"errors"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// Call is one request of a caller, about one tenant or none. It is for one goroutine,
// which calls End once the reply has been written.
type Call struct {
	// Expects, unless nil, lists the revisions at which a record may be changed.
	Expects []catalog.Revision

	service *Service
	caller  Caller
	action  Action
	tenant  engine.Tenant
	claim   *catalog.Claim
	// sees are the types of message that the caller may be shown.
	sees engine.AllowedTypes
	// endTurn is set while the call holds a turn. It takes one at most, so it never waits for itself.
	endTurn func()
}

// Admit starts a call, and counts it against the caller's rate. The tenant may be empty. It does not wait.
func (s *Service) Admit(caller Caller, action Action, tenant engine.Tenant) (Call, error) {
	if tenant == "" && rules[action].impliesTenant && caller.token != nil {
		tenant = caller.token.Tenant
	}
	if err := caller.may(action, tenant); err != nil {
		return Call{}, err
	}
	if !rules[action].ofNoTenant && !caller.withinRate() {
		return Call{}, ErrRateLimited
	}
	if tenant != "" {
		if _, err := engine.ParseTenant(string(tenant)); err != nil {
			return Call{}, err
		}
	}
	call := Call{service: s, caller: caller, action: action, tenant: tenant}
	if err := call.allow(action); err != nil {
		return Call{}, err
	}
	return call, nil
}

// End gives up the call's turn. Holding that while the reply is written bounds the replies that a slow reader keeps in memory.
func (c *Call) End() {
	if c.endTurn != nil {
		c.endTurn()
		c.endTurn = nil
	}
}

// Tenant returns the tenant that the call is about, or "".
func (c *Call) Tenant() engine.Tenant { return c.tenant }

// Token returns the caller's token, or false for a key.
func (c *Call) Token() (catalog.Token, bool) {
	if c.caller.token == nil {
		return catalog.Token{}, false
	}
	return *c.caller.token.Token, true
}

var errNoTenant = errors.New("the call needs a tenant")

func (c *Call) allow(action Action) error {
	if err := c.caller.may(action, c.tenant); err != nil {
		return err
	}
	if !rules[action].duringUpgrade && c.service.store.Nodes.Upgrading() {
		return ErrUpgrading
	}
	return nil
}

// begin opens a use case of one tenant. The store learns the caller from the context that it returns.
func (c *Call) begin(ctx context.Context, action Action) (context.Context, error) {
	ctx, err := c.beginAcross(ctx, action)
	if err == nil && c.tenant == "" { // to the store it would mean any
		return ctx, errNoTenant
	}
	return ctx, err
}

// beginAcross opens a use case that spans all tenants if the call names none.
func (c *Call) beginAcross(ctx context.Context, action Action) (_ context.Context, err error) {
	if err := c.allow(action); err != nil {
		return ctx, err
	}
	if kind := rules[action].turn; kind != noTurn && c.tenant != "" && c.endTurn == nil {
		if c.endTurn, err = c.service.turns[kind].take(ctx, string(c.tenant)); err != nil {
			return ctx, err
		}
		if rules[action].audited {
			if err := c.service.checkAuditRoom(ctx, c.caller); err != nil {
				return ctx, err
			}
		}
	}
	if err := c.holdToTerms(ctx, action); err != nil {
		return ctx, err
	}
	token, _ := c.Token()
	return catalog.WithCall(ctx, catalog.Call{Token: token.ID, Actor: c.caller.actor(), Expects: c.Expects, Claim: c.claim}), nil
}
