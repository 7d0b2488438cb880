package service

import (
	"context"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// RevealsSecrets reports whether RevealSecret is open to the caller, in a tenant of theirs.
func (c *Call) RevealsSecrets() bool {
	token, _ := c.Token()
	return c.service.revealSecrets && c.caller.may(Reveal, token.Tenant) == nil
}

// RevealSecret returns what verifies an endpoint's signatures. A secret leaves only once its entry is in the audit trail.
func (c *Call) RevealSecret(ctx context.Context, id engine.EndpointID) (*api.RevealedSecret, error) {
	ctx, err := c.begin(ctx, Reveal)
	if err != nil {
		return nil, err
	}
	if !c.service.revealSecrets {
		return nil, ErrSecretsHidden
	}
	e, err := c.service.store.Query.Endpoint(ctx, c.tenant, id)
	switch {
	case err != nil:
		return nil, err
	case e.Signature == engine.Ed25519:
		return &api.RevealedSecret{PublicKey: e.PublicKey()}, nil
	case e.Locks(api.LockSecret) && !c.caller.admin: // the receiver may be the operator's own
		return nil, ErrSecretLocked
	}
	if err := c.service.store.Catalog.Audit(ctx, engine.Deed{Action: engine.AuditSecretRevealed, Tenant: c.tenant, Object: id.String()}); err != nil {
		return nil, err
	}
	return &api.RevealedSecret{Secret: string(e.Secret)}, nil
}
