// Package migrations holds the database schema as numbered SQL files, and applies them.
//
// A released file is never edited; a change to a table or a function is a new file.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const (
	versionTable = "hookline.migrations"
	// lockKey is "hookline" in ASCII.
	lockKey       = 0x686f6f6b6c696e65
	oldestVersion = 14
)

// Status compares a database's schema with this program's.
type Status struct{ Database, Program int64 }

// Err explains why this program cannot use the schema as it is, or is nil.
func (s Status) Err() error {
	switch {
	case s.Database > s.Program:
		return fmt.Errorf("the database has schema version %d, but this hookline knows only %d: "+
			"run the newer hookline that migrated it, or restore a backup from before the upgrade", s.Database, s.Program)
	case s.Database < s.Program:
		return fmt.Errorf("the database has schema version %d, and this hookline needs %d: run `hookline migrate`", s.Database, s.Program)
	default:
		return nil
	}
}

// Check reads the schema's version and changes nothing.
func Check(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	return withProvider(config, func(db *sql.DB, provider *goose.Provider) (Status, error) {
		return readStatus(ctx, db, provider)
	})
}

// Apply brings the schema up to date, and returns its status from before. It is safe beside other processes.
func Apply(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	return withProvider(config, func(db *sql.DB, provider *goose.Provider) (Status, error) {
		status, err := readStatus(ctx, db, provider)
		if err != nil {
			return status, err
		}
		if status.Database >= status.Program {
			return status, status.Err()
		}
		return status, migrateUnderLock(ctx, db, provider)
	})
}

func withProvider(config *pgx.ConnConfig, use func(*sql.DB, *goose.Provider) (Status, error)) (status Status, err error) {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a transaction pooler keeps no prepared statements
	db := stdlib.OpenDB(*config)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName(versionTable))
	if err != nil {
		return Status{}, err
	}
	return use(db, provider)
}

func readStatus(ctx context.Context, db *sql.DB, provider *goose.Provider) (Status, error) {
	sources := provider.ListSources()
	status := Status{Program: sources[len(sources)-1].Version}
	var (
		migrated bool
		major    int
		encoding string
	)
	err := db.QueryRowContext(ctx, `SELECT to_regclass($1) IS NOT NULL, current_setting('server_version_num')::int / 10000,
		current_setting('server_encoding')`, versionTable).Scan(&migrated, &major, &encoding)
	switch {
	case err != nil:
		return status, err
	case major < oldestVersion:
		return status, fmt.Errorf("the server is PostgreSQL %d: Hookline needs %d or later", major, oldestVersion)
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return status, fmt.Errorf("the database's encoding is %s: create one with ENCODING 'UTF8'", encoding)
	case migrated:
		err = db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM `+versionTable).Scan(&status.Database)
	}
	return status, err
}

// migrateUnderLock holds a transaction's advisory lock on a second connection.
// Unlike a session's lock it works through a pooler, and unlike a row in a
// table it does not outlive a crash.
func migrateUnderLock(ctx context.Context, db *sql.DB, provider *goose.Provider) error {
	lock, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer lock.Rollback() //nolint:errcheck // it wrote nothing, and closing the connection unlocks too
	if _, err := lock.ExecContext(ctx, `SELECT set_config('lock_timeout', '10min', true), set_config('statement_timeout', '0', true),
		set_config('idle_in_transaction_session_timeout', '1h', true)`); err != nil {
		return err
	}
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(lockKey)); err != nil {
		return fmt.Errorf("wait for another process's migration: %w", err)
	}
	// IF NOT EXISTS would ask for the right to create schemas even where an administrator made this one.
	if _, err := db.ExecContext(ctx, `DO $$ BEGIN
		IF to_regnamespace('hookline') IS NULL THEN CREATE SCHEMA hookline; END IF; END $$`); err != nil {
		return fmt.Errorf("create the schema hookline (grant CREATE on the database, or create it owned by this role): %w", err)
	}
	_, err = provider.Up(ctx)
	return err
}
