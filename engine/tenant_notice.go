package engine

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

// TenantNotice returns the message that tells SystemTenant of a change to a tenant, or nil for that tenant itself.
func TenantNotice(kind EventKind, t *TenantRecord, changed []string, now time.Time) *Message {
	if t.ID == SystemTenant {
		return nil
	}
	body := struct {
		Tenant  Tenant           `json:"tenant"`
		Name    string           `json:"name,omitzero"`
		Status  api.TenantStatus `json:"status,omitzero"`
		Changed []string         `json:"changed,omitempty"`
	}{Tenant: t.ID, Changed: changed}
	if kind != EventTenantDeleted { // of which nothing is to be kept
		body.Name, body.Status = t.Name, t.Terms.Status()
	}
	data, _ := json.Marshal(body, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	return &Message{Tenant: SystemTenant, Type: MessageType(kind), Timestamp: now.Truncate(time.Microsecond), Data: data, OrderingKey: string(t.ID)}
}
