package journal

import (
	"context"

	"github.com/hookline/hookline/engine"
)

// checkTenant returns the tenant's publish_rate, or zero, once the directory has been asked for it. If the directory
// does not have the tenant, neither is there a rate: a database that slow holds publishes back by itself.
func (d *directory) checkTenant(ctx context.Context, tenant engine.Tenant) (rate float64, err error) {
	var exists bool
	d.mu.RLock()
	if l := d.current(tenant); l != nil {
		rate, exists = l.limits.PublishRate, l.exists
	}
	d.mu.RUnlock()
	if exists || !d.store.db.Tenants.MustExist(tenant) {
		return rate, nil
	}
	// Another node may have created it just now.
	var terms *engine.Terms
	if err := d.store.db.Reads.ScanInTurn(ctx, tenant, `SELECT hookline.terms_of($1)`, []any{tenant}, &terms); err != nil {
		return 0, err
	}
	if terms == nil {
		return 0, engine.ErrNoTenant
	}
	return d.store.db.Tenants.InForce(tenant, *terms).Limits.PublishRate, nil
}

// setTerms takes the tenant's own, which are nil if it does not exist.
func (l *listing) setTerms(policy *engine.TenantPolicy, tenant engine.Tenant, own *engine.Terms) {
	l.exists, l.limits = own != nil, policy.LimitsOf(tenant, own)
}
