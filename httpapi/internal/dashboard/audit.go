package dashboard

import (
	"cmp"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const auditSection = "Audit trail"

//nolint:gosec // words about tokens, and no token
var deeds = map[api.AuditAction]string{
	"endpoint.created": "Created an endpoint", "endpoint.updated": "Changed an endpoint", "endpoint.disabled": "Disabled an endpoint",
	"endpoint.deleted": "Deleted an endpoint", "endpoint.exported": "Exported an endpoint’s deliveries", "endpoint.secret_revealed": "Read a signing secret",
	"replay.requested": "Started a replay", "replay.cancelled": "Cancelled a replay",
	"replay_job.started": "Started a replay to all", "replay_job.cancelled": "Cancelled a replay to all",
	"backlog.cancelled": "Cancelled pending deliveries", "backlog.hastened": "Sent pending deliveries now",
	"message.erased": "Erased a message", "message.response_erased": "Erased a response", "erasure.requested": "Erased an ordering key’s messages",
	"source.created": "Created a source", "source.updated": "Changed a source", "source.deleted": "Deleted a source",
	"tenant.created": "Created the account", "tenant.updated": "Changed the account", "tenant.deleted": "Deleted the account",
	"event_type.created": "Added an event type", "event_type.updated": "Changed an event type", "event_type.deleted": "Deleted an event type",
	"token.created": "Made a token or link", "token.revoked": "Revoked a token or link",
	"key.created": "Made a key", "key.revoked": "Revoked a key", "session.started": "Signed in",
	"outbox.retried": "Retried parked rows", "outbox.discarded": "Discarded parked rows",
	"source.retried": "Retried parked records", "source.discarded": "Discarded parked records",
}

// auditRow is an entry, told in words. ByActor and ByObject lead to the entries that share those.
type auditRow struct {
	api.AuditEntry
	Deed, Who         string
	ByActor, ByObject string
}

// listAudit shows the entries of the tenant in the path, or else all that the visitor may see.
func listAudit(v *visit) (err error) {
	actions := field{Name: "action", Label: "What", Control: menu, Choices: []choice{{"", "Anything"}}}
	for _, action := range api.AuditAction("").Values() {
		if ofNoTenant := strings.HasPrefix(string(action), "key.") || strings.HasPrefix(string(action), "event_type."); !ofNoTenant || v.tenant == "" {
			actions.Choices = append(actions.Choices, choice{string(action), v.tellDeed(action)})
		}
	}
	var page struct {
		listing[auditRow]
		Filters  []field
		Filtered bool
	}
	faults := fieldErrors{}
	if since, until := v.period(faults); len(faults) == 0 {
		page.listing, err = listAs(v, v.rest.ListAudit(client.AuditFilter{
			Tenant: cmp.Or(v.tenant, api.Tenant(v.input("tenant"))), Action: api.TypePattern(v.input("action")), Actor: v.input("actor"), Subject: v.input("subject"), Object: v.input("object"),
			Since: since, Until: until,
		}), v.newAuditRow)
		if faults.blame(err, "tenant", "action", "actor", "subject", "object", "since", "until") != nil || faults[""] != "" {
			return err
		}
	}
	filters := []field{
		actions, {Name: "subject", Label: "User", Control: code}, {Name: "actor", Label: "Id of the key or token", Control: code},
		{Name: "object", Label: "Id of the object", Control: code}, sinceField, untilField,
	}
	if v.tenant == "" {
		filters = append([]field{{Name: "tenant", Label: "Tenant", Control: code}}, filters...)
	}
	for _, filter := range filters {
		page.Filters = append(page.Filters, filter.filled(v, faults))
		page.Filtered = page.Filtered || v.input(filter.Name) != ""
	}
	return v.render(screen{Template: "audit", Title: auditSection, Section: auditSection, Status: faults.status()}, page)
}

func (v *visit) tellDeed(action api.AuditAction) string {
	deed := cmp.Or(deeds[action], string(action))
	if v.isStaff() {
		return strings.Replace(deed, "the account", "a tenant", 1)
	}
	return deed
}

// tellActor returns "" for what nobody asked for.
func (v *visit) tellActor(actor *api.Actor) string {
	switch {
	case actor == nil:
		return ""
	case actor.Type != api.ActorAdmin:
		return actor.String()
	case v.isStaff():
		return "the root key"
	default:
		return "the sender"
	}
}

func (v *visit) newAuditRow(entry api.AuditEntry) auditRow {
	object := orZero(entry.Object)
	row := auditRow{
		AuditEntry: entry, Deed: v.tellDeed(entry.Action), Who: v.tellActor(&entry.Actor),
		ByActor: v.linkWith("actor", cmp.Or(entry.Actor.ID, string(entry.Actor.Type))), ByObject: v.linkWith("object", object),
	}
	if entry.Actor.Subject != "" {
		row.ByActor = v.linkWith("subject", entry.Actor.Subject)
	}
	return row
}
