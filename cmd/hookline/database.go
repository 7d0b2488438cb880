package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/hookline/hookline/internal/setup"
)

type databaseSettings struct {
	DatabaseURL     string `env:"HOOKLINE_DATABASE_URL" placeholder:"URL" help:"PostgreSQL 14 or later, or a pooler. Default: a private Postgres in the data directory."`
	DatabaseURLFile string `env:"HOOKLINE_DATABASE_URL_FILE" placeholder:"PATH" help:"File that holds it."`
	DataDir         string `env:"HOOKLINE_DATA_DIR" default:"${data_dir}" type:"path" help:"Folder of the private Postgres and its generated keys."`
}

// private reports whether Hookline runs its own Postgres.
func (s *databaseSettings) private() bool {
	return s.DatabaseURL == "" && s.DatabaseURLFile == "" && !inContainer()
}

// privateIsMissing reports whether opening the database would create it.
func (s *databaseSettings) privateIsMissing() bool {
	return s.private() && setup.PrivateIsMissing(s.DataDir)
}

// databaseURL is empty for the private Postgres.
func (s *databaseSettings) databaseURL() (string, error) {
	url, err := secretSetting("HOOKLINE_DATABASE_URL", s.DatabaseURL, s.DatabaseURLFile)
	if err == nil && url == "" && inContainer() {
		err = errors.New("HOOKLINE_DATABASE_URL is not set: a container's files do not last, so give it a database, as postgres://user:password@host/name")
	}
	return url, err
}

// openDatabase also works beside a server, whose private Postgres it then uses.
func (s *databaseSettings) openDatabase(ctx context.Context, log *slog.Logger) (*setup.Database, error) {
	url, err := s.databaseURL()
	if err != nil {
		return nil, err
	}
	return setup.OpenDatabase(ctx, setup.DatabaseOptions{URL: url, DataDir: s.DataDir, Share: true, Log: log})
}

type migrateCommand struct{ databaseSettings }

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	db, err := c.openDatabase(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	before, err := db.Migrate(ctx)
	switch {
	case err != nil:
		return err
	case before.Unfinished() != nil:
		fmt.Printf("The schema is ready for version %d. Older nodes keep running on it: the upgrade is finished "+
			"by the first new node after they have stopped, or by this command.\n", before.Program)
	case before.Database == before.Program:
		fmt.Printf("The schema is up to date, at version %d.\n", before.Program)
	default:
		fmt.Printf("Migrated the schema from version %d to %d.\n", before.Database, before.Program)
	}
	return nil
}
