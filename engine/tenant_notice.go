package engine

import (
	"time"

	"github.com/hookline/hookline/api"
)

// TenantNotice returns the message that tells SystemTenant of a change to a tenant, or nil for that tenant itself.
func TenantNotice(kind EventKind, t *TenantRecord, changed []string, now time.Time) *Message {
	if t.ID == SystemTenant {
		return nil
	}
	body := api.TenantNotice{Tenant: api.Tenant(t.ID), Changed: changed}
	if kind != EventTenantDeleted { // of which nothing is to be kept
		body.Name, body.Status = t.Name, t.Terms.Status()
	}
	return newNotice(MessageType(kind), body, string(t.ID), now)
}
