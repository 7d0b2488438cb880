package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/hookline/hookline/eventstore/nodes"
)

type adoptCommand struct {
	databaseSettings
	outboxSettings
}

func (c *adoptCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	if c.privateIsMissing() { // a forgotten variable must not move the outbox to a new, empty database
		return fmt.Errorf("HOOKLINE_DATABASE_URL is not set, and there is no private Postgres in %s: give adopt the server's variables", c.DataDir)
	}
	box, err := c.openOutbox(ctx)
	if err == nil {
		defer box.Close()
	} else if !errors.Is(err, errNoOutbox) {
		return err
	}
	db, err := c.openDatabase(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.Migrate(ctx); err != nil {
		return err
	}
	name := fmt.Sprintf("the database %q at %s", db.Config.Database, db.Config.Host)
	if c.private() {
		name = "the private Postgres in " + c.DataDir
	}
	return nodes.WithInstallation(ctx, db.Config, func(installation nodes.Installation) error {
		wasCopy, err := installation.Adopt(ctx)
		switch {
		case err != nil:
			return err
		case wasCopy:
			fmt.Printf("Adopted %s: it delivers from the next start.\n", name)
		default:
			fmt.Printf("No need to adopt %s: it may deliver.\n", name)
		}
		if box == nil {
			fmt.Println("No outbox was moved: HOOKLINE_OUTBOX_URL is not set.")
			return nil
		}
		if err = box.Adopt(ctx, installation); err == nil {
			fmt.Println("The outbox now belongs to it.")
		}
		return err
	})
}
