package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/adapters/localpg"
	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/migrations"
)

const connectTimeout = 5 * time.Second

// Database is the way to Postgres, and the private server if this process runs one.
type Database struct {
	Config *pgx.ConnConfig
	server *localpg.Server
}

// DatabaseOptions say where the database is.
type DatabaseOptions struct {
	// URL is empty for the private Postgres in DataDir.
	URL, DataDir string
	// Share uses a private Postgres that another process runs, instead of failing.
	Share bool
	Log   *slog.Logger
}

// OpenDatabase starts the private Postgres if there is no other. It does not connect.
func OpenDatabase(ctx context.Context, options DatabaseOptions) (_ *Database, err error) {
	db, url := &Database{}, options.URL
	if url == "" {
		dir := filepath.Join(options.DataDir, "postgres")
		db.server, err = localpg.Start(ctx, localpg.Options{Dir: dir, Log: options.Log})
		switch {
		case err == nil:
			url = db.server.URL()
		case errors.Is(err, localpg.ErrInUse) && options.Share:
			url, err = localpg.RunningURL(dir)
		}
		if err != nil {
			return nil, err
		}
	}
	if db.Config, err = parseDatabaseURL("HOOKLINE_DATABASE_URL", url); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// PrivateIsMissing reports whether opening the private Postgres would create it.
func PrivateIsMissing(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, "postgres", "data"))
	return errors.Is(err, fs.ErrNotExist)
}

// OpenOutbox opens the outbox in the application's database. It does not connect.
func OpenOutbox(ctx context.Context, url string) (*outbox.Outbox, error) {
	config, err := parseDatabaseURL("HOOKLINE_OUTBOX_URL", url)
	if err != nil {
		return nil, err
	}
	return outbox.Open(ctx, config)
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

// Close stops the private Postgres.
func (db *Database) Close() error {
	if db.server == nil {
		return nil
	}
	return db.server.Stop()
}

// Exited is closed if the private Postgres ends by itself.
func (db *Database) Exited() <-chan struct{} {
	if db.server == nil {
		return nil
	}
	return db.server.Exited()
}

// Migrate brings the schema up to date, and returns how it stood before.
func (db *Database) Migrate(ctx context.Context) (migrations.Status, error) {
	status, err := migrations.Apply(ctx, db.Config)
	if err != nil && status.Database <= status.Program {
		err = fmt.Errorf("prepare the database (is it running, and is HOOKLINE_DATABASE_URL right?): %w", err)
	}
	return status, err
}
