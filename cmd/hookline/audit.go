package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

type auditCommand struct {
	Action  api.TypePattern `placeholder:"ACTION" help:"Only this action, or a pattern such as endpoint.*."`
	Actor   string          `placeholder:"ID" help:"Only what this key or token did; admin is the root key."`
	Subject string          `placeholder:"ID" help:"Only what tokens with this subject did."`
	Object  string          `placeholder:"ID" help:"Only what was done to this."`
	Since   moment          `placeholder:"TIME" help:"Only what was done from then: a date, a time, or a time ago such as 2h."`
	Until   moment          `placeholder:"TIME" help:"Only what was done before then."`
	listFlags
}

func (c *auditCommand) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	list := server.ListAudit(client.AuditFilter{
		Tenant: server.tenant, Action: c.Action, Actor: c.Actor, Subject: c.Subject, Object: c.Object, Since: c.Since.Time, Until: c.Until.Time,
	})
	return printList(ctx, &c.listFlags, list, []string{"TIME", "ACTOR", "ACTION", "TENANT", "OBJECT", "DETAILS"}, func(e *api.AuditEntry) []string {
		actor, details := e.Actor.String(), e.Changed
		if e.Actor.ID != "" && actor != e.Actor.ID { // anyone may be called "admin"
			actor += " (" + e.Actor.ID + ")"
		}
		for _, name := range slices.Sorted(maps.Keys(e.Details)) {
			details = append(details, name+"="+e.Details[name])
		}
		return []string{
			localTime(&e.OccurredAt), actor, string(e.Action), string(convert.ValueOr(e.Tenant, "")), convert.ValueOr(e.Object, ""), strings.Join(details, ", "),
		}
	})
}
