package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/adapters/localpg"
	"github.com/hookline/hookline/migrations"
)

const connectTimeout = 5 * time.Second

type databaseSettings struct {
	DatabaseURL     string `env:"HOOKLINE_DATABASE_URL" placeholder:"URL" help:"PostgreSQL 14 or later, or a pooler. Default: a private Postgres in the data directory."`
	DatabaseURLFile string `env:"HOOKLINE_DATABASE_URL_FILE" placeholder:"PATH" help:"File that holds it."`
	DataDir         string `env:"HOOKLINE_DATA_DIR" default:"${data_dir}" type:"path" help:"Folder of the private Postgres and its generated keys."`
}

// private reports whether Hookline runs its own Postgres.
func (s *databaseSettings) private() bool {
	return s.DatabaseURL == "" && s.DatabaseURLFile == "" && !inContainer()
}

func (s *databaseSettings) checkGiven() error {
	if s.DatabaseURL == "" && s.DatabaseURLFile == "" && inContainer() {
		return errors.New("HOOKLINE_DATABASE_URL is not set: a container's files do not last, so give it a database, as postgres://user:password@host/name")
	}
	return nil
}

// database is the way to Postgres, and the private server if this process runs one.
type database struct {
	config *pgx.ConnConfig
	server *localpg.Server
}

// open starts the private Postgres if there is no other. A command that may
// run beside a server passes share, and then uses the one which that has started.
func (s *databaseSettings) open(ctx context.Context, log *slog.Logger, share bool) (*database, error) {
	if err := s.checkGiven(); err != nil {
		return nil, err
	}
	url, err := secretSetting("HOOKLINE_DATABASE_URL", s.DatabaseURL, s.DatabaseURLFile)
	if err != nil {
		return nil, err
	}
	db := &database{}
	if s.private() {
		dir := filepath.Join(s.DataDir, "postgres")
		db.server, err = localpg.Start(ctx, localpg.Options{Dir: dir, Log: log})
		switch {
		case err == nil:
			url = db.server.URL()
		case errors.Is(err, localpg.ErrInUse) && share:
			url, err = localpg.RunningURL(dir)
		}
		if err != nil {
			return nil, err
		}
	}
	if db.config, err = parseDatabaseURL("HOOKLINE_DATABASE_URL", url); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// parseDatabaseURL keeps the parser's error to itself: it may quote the password.
func parseDatabaseURL(setting, url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: write it as postgres://user:password@host:5432/name, "+
			"percent-encode special characters in the password, and check sslmode and any certificate files", setting)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	return config, nil
}

func (db *database) close() error {
	if db.server == nil {
		return nil
	}
	return db.server.Stop()
}

// exited is closed if the private Postgres ends by itself.
func (db *database) exited() <-chan struct{} {
	if db.server == nil {
		return nil
	}
	return db.server.Exited()
}

func (db *database) migrate(ctx context.Context) (migrations.Status, error) {
	status, err := migrations.Apply(ctx, db.config)
	if err != nil && status.Database <= status.Program {
		err = fmt.Errorf("prepare the database (is it running, and is HOOKLINE_DATABASE_URL right?): %w", err)
	}
	return status, err
}

type migrateCommand struct{ databaseSettings }

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	db, err := c.open(ctx, log, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	before, err := db.migrate(ctx)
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
