package migrations

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Apply expands the schema to this program's version, and finishes the upgrade
// unless an older node runs. It returns the status from before, except for
// Finished. It is safe beside other processes.
func Apply(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	return current().apply(ctx, config)
}

func (s *schema) apply(ctx context.Context, config *pgx.ConnConfig) (Status, error) {
	config = sessionless(config)
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return Status{Program: s.version}, err
	}
	defer conn.Close(ctx)
	status, err := s.status(ctx, conn)
	switch {
	case err != nil:
		return status, err
	case status.Database > s.version:
		return status, status.Err()
	case s.installed(status):
		return status, nil
	}
	if err := underLock(ctx, config, func() error { return s.expand(ctx, config, conn) }); err != nil {
		return status, err
	}
	finished, err := s.finish(ctx, conn)
	if finished {
		status.Finished = s.version
	}
	return status, err
}

func (s *schema) expand(ctx context.Context, config *pgx.ConnConfig, conn *pgx.Conn) error {
	// IF NOT EXISTS would ask for the right to create schemas even where an administrator made this one.
	if _, err := conn.Exec(ctx, `DO $$ BEGIN
		IF to_regnamespace('hookline') IS NULL THEN CREATE SCHEMA hookline; END IF; END $$`); err != nil {
		return fmt.Errorf("create the schema hookline (grant CREATE on the database, or create it owned by this role): %w", err)
	}
	if err := s.migrate(ctx, config); err != nil {
		return err
	}
	return s.addFunctions(ctx, conn)
}

func (s *schema) migrate(ctx context.Context, config *pgx.ConnConfig) (err error) {
	db := stdlib.OpenDB(*config)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, impatient{s.files}, goose.WithTableName(versionTable))
	if err != nil {
		return err
	}
	return untilLocked(ctx, func() error {
		_, err := provider.Up(ctx)
		return err
	})
}

// addFunctions creates those whose signature does not exist, and leaves the others as they are.
func (s *schema) addFunctions(ctx context.Context, conn *pgx.Conn) error {
	var block strings.Builder
	block.WriteString("SET LOCAL check_function_bodies = off;\n") // one may call another that comes later
	for _, function := range s.functions {
		fmt.Fprintf(&block, "BEGIN EXECUTE $function$%s$function$; EXCEPTION WHEN duplicate_function THEN NULL; END;\n",
			strings.Replace(function.text, "CREATE OR REPLACE", "CREATE", 1))
	}
	if _, err := conn.Exec(ctx, "DO $add$ BEGIN\n"+block.String()+"END $add$"); err != nil {
		return fmt.Errorf("add the SQL functions: %w", err)
	}
	return nil
}

// impatient gives each migration that runs in a transaction a limit on its waits
// for locks. Through a pooler, a setting holds only inside the transaction.
type impatient struct{ fs.FS }

func (f impatient) Open(name string) (fs.File, error) {
	file, err := f.FS.Open(name)
	if err != nil || !strings.HasSuffix(name, ".sql") {
		return file, err
	}
	text, err := fs.ReadFile(f.FS, name)
	const up = "-- +goose Up\n"
	return editedFile{file, strings.NewReader(strings.Replace(string(text), up, up+beginSettings+"\n", 1))}, err
}

type editedFile struct {
	fs.File
	text *strings.Reader
}

func (f editedFile) Read(into []byte) (int, error) { return f.text.Read(into) }
