package client

import (
	"time"

	"github.com/hookline/hookline/api"
)

// AuditFilter narrows the audit trail. Zero fields narrow nothing.
type AuditFilter struct {
	Tenant api.Tenant
	// Action is one, or a pattern such as "endpoint.*".
	Action api.TypePattern
	// Actor is the id of a key or token, or "admin". Subject is that of the acting token.
	Actor, Subject string
	Object         string
	Since, Until   time.Time
}

// ListAudit lists who did what. A token gets the entries of its own tenant.
func (c *Client) ListAudit(filter AuditFilter) List[api.AuditEntry] {
	return newList[api.AuditEntry](c, params{
		"tenant": string(filter.Tenant), "action": string(filter.Action), "actor": filter.Actor, "subject": filter.Subject, "object": filter.Object,
		"since": timeParam(filter.Since), "until": timeParam(filter.Until),
	}, "/v1/audit")
}
