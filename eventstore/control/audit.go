package control

import (
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
)

// endpointFieldNames are the API's names of the stored fields that it does not have.
var endpointFieldNames = map[string]string{
	"retired": "secret", "ordering_by_default": "ordering", "disabled_reason": "status", "disabled_by": "status", "tls_expiry": "tls",
	"svix_headers": "header_prefix",
}

// audited makes c the change that the audit trail records of the call. Its object is the endpoint or else the tenant.
func audited(ctx context.Context, c *journal.Change, details map[string]string, changed ...string) *journal.Change {
	deed := engine.Deed{Action: engine.AuditAction(c.Kind), Tenant: c.Tenant, Object: string(c.Tenant), Changed: changed, Details: details}
	if c.EndpointID != nil {
		deed.Object = engine.EndpointID(*c.EndpointID).String()
	}
	c.Audit = catalog.Entry(ctx, deed)
	return c
}
