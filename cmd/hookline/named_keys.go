package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type keysCommand struct {
	List   listKeys  `cmd:"" default:"withargs" help:"List the named keys, with their last use."`
	Create createKey `cmd:"" help:"Create a key, and print it this once."`
	Revoke revokeKey `cmd:"" help:"Revoke a key, and end its dashboard sessions."`
}

type listKeys struct{ listFlags }

func (c *listKeys) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	return printList(ctx, &c.listFlags, server.ListKeys(), []string{"ID", "NAME", "ROLE", "CREATED", "EXPIRES", "LAST USED"}, func(k *api.Key) []string {
		role := string(k.Role)
		if k.Role == api.RoleRead && k.Payloads {
			role += " (with payloads)"
		}
		return []string{k.ID.String(), k.Name, role, localTime(&k.CreatedAt), localTime(k.ExpiresAt), localTime(k.LastUsedAt)}
	})
}

type createKey struct {
	Name      string        `arg:"" help:"Whose it is, as the audit trail will say."`
	Role      api.Role      `required:"" placeholder:"ROLE" help:"admin, read (all tenants) or portal (only makes portal links)."`
	Payloads  *bool         `help:"Let a read key see payloads and responses, and export."`
	ExpiresIn *api.Duration `placeholder:"DURATION" help:"Such as 2160h. Default: it lasts until it is revoked."`
	clientSettings
}

func (c *createKey) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	key, err := show(func(record client.CallOption) (*api.Key, error) {
		return server.CreateKey(ctx, api.KeyRequest{Name: c.Name, Role: c.Role, Payloads: c.Payloads, ExpiresIn: c.ExpiresIn}, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(key.raw)
	default:
		return printOnce(key.value.ID, key.value.Token)
	}
}

// printOnce puts a new secret alone on standard output, for a script to keep.
func printOnce(id fmt.Stringer, secret string) error {
	fmt.Fprintf(os.Stderr, "Created %s. Keep this: it is not shown again.\n", id)
	_, err := fmt.Println(printable(secret))
	return err
}

type revokeKey struct {
	ID api.KeyID `arg:"" help:"The key's id, as in the list."`
	clientSettings
}

func (c *revokeKey) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	return c.printRevoked(c.ID, server.RevokeKey(ctx, c.ID))
}

func (s *clientSettings) printRevoked(id fmt.Stringer, err error) error {
	if err == nil && !s.JSON {
		fmt.Printf("Revoked %s.\n", id)
	}
	return err
}
