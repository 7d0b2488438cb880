package migrations

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const (
	versionTable   = "hookline.migrations"
	oldestPostgres = 14
)

// Status compares a database's schema with this program's.
type Status struct {
	Database, Program Version
	// Finished is the version whose upgrade is complete. It is below Database while older nodes run.
	Finished Version

	checksum string
}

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

// Unfinished explains what is left to do of an upgrade, or is nil.
func (s Status) Unfinished() error {
	if s.Finished >= s.Program {
		return nil
	}
	return fmt.Errorf("the upgrade to schema version %d is not finished: stop every older hookline, "+
		"and `hookline serve` or `hookline migrate` finishes it", s.Program)
}

// Check reads the schema's version and changes nothing.
func Check(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	conn, err := pgx.ConnectConfig(ctx, sessionless(config))
	if err != nil {
		return Status{Program: Current()}, err
	}
	defer conn.Close(ctx)
	return current().status(ctx, conn)
}

// sessionless suits a transaction pooler, which keeps no prepared statements.
func sessionless(config *pgx.ConnConfig) *pgx.ConnConfig {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return config
}

func (s *schema) status(ctx context.Context, conn *pgx.Conn) (Status, error) {
	var (
		status             = Status{Program: s.version}
		migrated, hasState bool
		major              int
		encoding           string
	)
	err := conn.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL, to_regclass('hookline.schema_state') IS NOT NULL,
		current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`,
		versionTable).Scan(&migrated, &hasState, &major, &encoding)
	switch {
	case err != nil:
		return status, err
	case major < oldestPostgres:
		return status, fmt.Errorf("the server is PostgreSQL %d: Hookline needs %d or later", major, oldestPostgres)
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return status, fmt.Errorf("the database's encoding is %s: create one with ENCODING 'UTF8'", encoding)
	case !migrated:
		return status, nil
	}
	err = conn.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+versionTable).Scan(&status.Database)
	if status.Finished = status.Database; err == nil && hasState {
		err = conn.QueryRow(ctx, `SELECT finished, functions FROM hookline.schema_state`).Scan(&status.Finished, &status.checksum)
	}
	return status, err
}
