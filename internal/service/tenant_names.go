package service

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hookline/hookline/engine"
)

const (
	maxNamesKept = 50_000
	// anyCustomer stands for a tenant that is not known yet. To a caller that is not bound to one, all but SystemTenant are alike.
	anyCustomer engine.Tenant = "customer"
)

// tenantNames spares publishing a lookup. Like a token, a name is believed for tokenTrust, and until this process changes a tenant.
type tenantNames struct {
	found   *lru.Cache[string, foundTenant]
	changes atomic.Int64
}

type foundTenant struct {
	id      engine.Tenant
	checked tokenCheck
}

func newTenantNames() *tenantNames {
	found, _ := lru.New[string, foundTenant](maxNamesKept) // fails only for a size below 1
	return &tenantNames{found: found}
}

func (n *tenantNames) forget() { n.changes.Add(1) }

func (n *tenantNames) now() tokenCheck { return tokenCheck{time.Now(), n.changes.Load()} }

// AdmitUnnamed is Admit for a call whose tenant FindTenant or CreateTenant will give. Until then it is about its token's, or none.
func (s *Service) AdmitUnnamed(caller Caller, action Action) (Call, error) {
	call, err := s.Admit(caller, action, cmp.Or(caller.Tenant(), anyCustomer))
	call.tenant = caller.Tenant()
	return call, err
}

// FindTenant makes the call one about the customer's tenant that has the name as its external id or id.
// The error is engine.ErrNoTenant if there is none, but a tenant's token does not learn which other names are in use.
func (c *Call) FindTenant(ctx context.Context, name string) error {
	own := c.caller.Tenant()
	if own != "" && name == string(own) {
		return nil
	}
	tenant, err := c.tenantNamed(ctx, name)
	switch unknown := errors.Is(err, engine.ErrNotFound); {
	case unknown && own != "":
		return ErrOtherTenant
	case unknown:
		return engine.ErrNoTenant
	case err != nil:
		return err
	}
	if err := c.caller.may(c.action, tenant); err != nil {
		return err
	}
	c.tenant = tenant
	return nil
}

func (c *Call) tenantNamed(ctx context.Context, name string) (engine.Tenant, error) {
	names := c.service.names
	arrived := names.now()
	recall := func() (engine.Tenant, bool) {
		found, known := names.found.Get(name)
		return found.id, known && c.action == Publish && found.checked.vouchesFor(arrived)
	}
	if tenant, known := recall(); known {
		return tenant, nil
	}
	if name == string(engine.SystemTenant) || engine.ValidateLabel("tenant", name) != nil { // a customer may have chosen the name
		return "", engine.ErrNotFound
	}
	done, err := c.service.turns[nameTurn].take(ctx, cmp.Or(string(c.caller.Tenant()), name))
	if err != nil {
		return "", err
	}
	defer done()
	if tenant, known := recall(); known {
		return tenant, nil
	}
	checked := names.now()
	tenant, err := c.service.store.Query.TenantNamed(ctx, name)
	if err == nil {
		names.found.Add(name, foundTenant{tenant, checked})
	}
	return tenant, err
}
