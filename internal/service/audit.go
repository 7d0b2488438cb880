package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/input"
)

// AuditTrail lists what was done in the call's tenant, or else in the filter's, or in all. An empty pattern takes all actions.
func (c *Call) AuditTrail(ctx context.Context, filter catalog.AuditFilter, actions engine.TypePattern, paging engine.Paging) (*engine.List[*catalog.AuditRecord], error) {
	ctx, err := c.beginAcross(ctx, ReadAudit)
	if err := cmp.Or(err, checkPeriod(filter.Period), engine.ValidateLabel("actor", filter.Actor),
		engine.ValidateLabel("subject", filter.Subject), engine.ValidateLabel("object", filter.Object)); err != nil {
		return nil, err
	}
	if filter.Tenant != "" {
		if _, err := engine.ParseTenant(string(filter.Tenant)); cmp.Or(err, c.caller.may(ReadAudit, filter.Tenant)) != nil {
			return nil, cmp.Or(err, ErrOtherTenant)
		}
	}
	filter.Tenant, filter.ForTenant = cmp.Or(c.tenant, filter.Tenant), c.caller.token != nil
	if filter.Actions, err = matching[engine.AuditAction, api.AuditAction]("action", actions); err != nil {
		return nil, err
	}
	list, err := c.service.store.Catalog.AuditTrail(ctx, filter, paging)
	if err != nil {
		return nil, err
	}
	for _, entry := range list.Items {
		c.maskActor(&entry.Actor)
		if filter.ForTenant {
			entry.Changed = slices.DeleteFunc(entry.Changed, func(field string) bool { return field == engine.PrivateField })
		}
	}
	return list, nil
}

// matching returns the values of E that a pattern takes, or nil for the empty pattern.
func matching[To ~string, E api.Enum[E]](field string, pattern engine.TypePattern) (matches []To, err error) {
	known := E("").Values()
	for _, value := range known {
		if pattern.Matches(engine.MessageType(value)) {
			matches = append(matches, To(value))
		}
	}
	if pattern != "" && matches == nil {
		return nil, input.Invalid(field, `use a pattern such as "endpoint.*", or one of %q`, known)
	}
	return matches, nil
}

// maskActor keeps from a customer who the operator's people are, and what the operator calls its tokens.
func (c *Call) maskActor(actor *engine.Actor) {
	switch {
	case actor == nil || c.caller.token == nil:
	case actor.Type == engine.ActorToken:
		actor.Name = ""
	default:
		*actor = engine.Actor{Type: engine.ActorAdmin}
	}
}

func (c Caller) actor() engine.Actor {
	switch key, token := c.key, c.token; {
	case key != nil:
		return engine.Actor{Type: engine.ActorKey, ID: engine.KeyID(key.ID).String(), Name: key.Name}
	case token != nil:
		return engine.Actor{Type: engine.ActorToken, ID: token.ID.String(), Name: token.Name, Scope: token.Scope, Subject: token.Subject}
	default:
		return engine.Actor{Type: engine.ActorAdmin}
	}
}

// checkAuditRoom refuses a token that would flood the trail. Dropping the oldest entries instead would let it cover its tracks.
func (s *Service) checkAuditRoom(ctx context.Context, caller Caller) error {
	if caller.token == nil {
		return nil
	}
	return s.store.Catalog.CheckAuditRoom(ctx, caller.token.Tenant, caller.token.Scope)
}
