package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type findCommand struct {
	Text []string `arg:"" help:"A part of a name or URL, an idempotency key, or any text with an id in it."`
	clientSettings
}

func (c *findCommand) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	result, err := show(func(record client.CallOption) (*api.SearchResult, error) {
		text := strings.Join(c.Text, " ")
		if server.tenant == "" {
			return server.SearchAll(ctx, text, record)
		}
		return server.Search(ctx, server.tenant, text, record)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(result.raw)
	}
	found, lines := result.value, newTable()
	if found.Incomplete {
		fmt.Fprintln(os.Stderr, "There may be more. Give more of the text, or set --tenant.")
	}
	if len(found.Tenants)+len(found.Endpoints)+len(found.Messages) == 0 {
		return errors.New("nothing matches")
	}
	lines.row("KIND", "TENANT", "ID", "ABOUT")
	for _, t := range found.Tenants {
		lines.row("tenant", string(t.Name), string(t.Name), t.DisplayName)
	}
	for _, e := range found.Endpoints {
		about := e.Name + " " + e.URL
		if e.Deleted {
			about += " (deleted)"
		}
		lines.row("endpoint", string(e.Tenant), e.ID.String(), about)
	}
	for _, m := range found.Messages {
		lines.row("message", string(m.Tenant), m.ID.String(), string(m.Type)+" "+localTime(&m.AcceptedAt))
	}
	return lines.Flush()
}
