package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// endpointLocks are the arguments of a command that changes what is locked.
type endpointLocks struct {
	oneEndpoint
	Fields []api.Lock `arg:"" help:"Fields of the endpoint, such as status or filter."`
}

type (
	lockFields   struct{ endpointLocks }
	unlockFields struct{ endpointLocks }
)

func (c *lockFields) Run(ctx context.Context) error {
	return c.change(ctx, func(locked []api.Lock) []api.Lock { return append(locked, c.Fields...) })
}

func (c *unlockFields) Run(ctx context.Context) error {
	return c.change(ctx, func(locked []api.Lock) []api.Lock {
		return slices.DeleteFunc(locked, func(field api.Lock) bool { return slices.Contains(c.Fields, field) })
	})
}

func (c *endpointLocks) change(ctx context.Context, edit func([]api.Lock) []api.Lock) error {
	for _, field := range c.Fields {
		if !slices.Contains(field.Values(), field) {
			return fmt.Errorf("%q is no field that can be locked: use one of %q", field, field.Values())
		}
	}
	e, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.Endpoint, error) {
		var read client.Reply
		present, err := server.GetEndpoint(ctx, server.tenant, c.Endpoint, client.Record(&read))
		if err != nil {
			return nil, err
		}
		return server.UpdateEndpoint(ctx, server.tenant, c.Endpoint, api.EndpointFields{Locked: edit(present.Locked)}, client.IfMatch(read.ETag()), record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(e.raw)
	}
	fmt.Println("Locked:", e.value.Locked)
	return nil
}
