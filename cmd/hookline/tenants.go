package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

type tenantsCommand struct {
	List    listTenants   `cmd:"" default:"withargs" help:"List, search and sort the tenants."`
	Get     getTenant     `cmd:"" help:"Show a tenant, with its status and limits."`
	Put     putTenant     `cmd:"" help:"Create a tenant, or replace all its fields."`
	Update  updateTenant  `cmd:"" help:"Change a tenant with a JSON merge patch."`
	Suspend suspendTenant `cmd:"" help:"Accept its messages, send nothing, and make its tokens read-only."`
	Resume  resumeTenant  `cmd:"" help:"End a suspension, and send what has waited."`
	Delete  deleteTenant  `cmd:"" help:"Delete a tenant with everything that it has."`
}

// oneTenant is the argument and flags of a command about one tenant.
type oneTenant struct {
	ID string `arg:"" name:"id" help:"The tenant, as in its paths."`
	clientSettings
}

type (
	getTenant     struct{ oneTenant }
	suspendTenant struct{ oneTenant }
	resumeTenant  struct{ oneTenant }
	putTenant     struct {
		oneTenant
		Fields string `arg:"" default:"{}" help:"JSON such as '{\"name\":\"Acme\"}', @FILE, or - for standard input."`
	}
	updateTenant struct {
		oneTenant
		Patch string `arg:"" help:"JSON such as '{\"limits\":{\"endpoints\":5}}', @FILE, or - for standard input."`
	}
	deleteTenant struct {
		oneTenant
		Yes bool `help:"Do it. There is no way back."`
	}
)

func (c *getTenant) Run(ctx context.Context) error {
	return c.print(func(server *connection, record client.CallOption) (*api.TenantRecord, error) {
		return server.GetTenant(ctx, server.tenant, record)
	})
}

func (c *putTenant) Run(ctx context.Context) error {
	fields, err := readJSONArgument(c.Fields)
	if err != nil {
		return err
	}
	return c.print(func(server *connection, record client.CallOption) (*api.TenantRecord, error) {
		return server.PutTenant(ctx, server.tenant, api.TenantFields{}, client.RawBody(fields), record)
	})
}

func (c *updateTenant) Run(ctx context.Context) error {
	patch, err := readJSONArgument(c.Patch)
	if err != nil {
		return err
	}
	return c.update(ctx, api.TenantFields{}, client.RawBody(patch))
}

func (c *suspendTenant) Run(ctx context.Context) error {
	return c.update(ctx, api.TenantFields{Status: new(api.TenantSuspended)})
}

func (c *resumeTenant) Run(ctx context.Context) error {
	return c.update(ctx, api.TenantFields{Status: new(api.TenantActive)})
}

func (c *deleteTenant) Run(ctx context.Context) error {
	if !c.Yes {
		return errors.New("this removes its endpoints, messages and history for good: add --yes")
	}
	c.Tenant = c.ID
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	if err = server.DeleteTenant(ctx, server.tenant); err == nil && !c.JSON {
		fmt.Println("Deleted", server.tenant)
	}
	return err
}

func (c *oneTenant) update(ctx context.Context, fields api.TenantFields, options ...client.CallOption) error {
	return c.print(func(server *connection, record client.CallOption) (*api.TenantRecord, error) {
		return server.UpdateTenant(ctx, server.tenant, fields, append(options, record)...)
	})
}

func (c *oneTenant) print(call func(*connection, client.CallOption) (*api.TenantRecord, error)) error {
	c.Tenant = c.ID
	reply, err := ask(&c.clientSettings, call)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(reply.raw)
	}
	t, lines := reply.value, newTable()
	lines.row("Tenant", string(t.ID))
	lines.row("Name", t.Name)
	lines.row("External id", convert.ValueOr(t.ExternalID, ""))
	lines.row("Status", string(t.Status))
	lines.row("Notices", strconv.FormatBool(t.Notices))
	lines.row("Metadata", string(t.Metadata))
	own, effective := limitTexts(t.Limits), limitTexts(t.EffectiveLimits)
	effective[0] = fmt.Sprint(t.Endpoints, " of ", effective[0])
	for i, name := range []string{"endpoints", "publish_rate", "rate_limit", "max_in_flight", "event_types"} {
		if own[i] == "" && effective[i] != "" {
			effective[i] += " (default)"
		}
		lines.row("limits."+name, cmp.Or(effective[i], "no limit"))
	}
	return lines.Flush()
}

// limitTexts has "" for a limit that is not set.
func limitTexts(l api.TenantLimits) []string {
	return []string{
		textOf("%d", l.Endpoints), textOf("%g/s", l.PublishRate), textOf("%g/s", l.RateLimit), textOf("%d", l.MaxInFlight),
		strings.Join(convert.Strings[string](l.EventTypes), ", "),
	}
}

func textOf[T any](format string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(format, *value)
}
