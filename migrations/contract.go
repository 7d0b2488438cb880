package migrations

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Finish completes the upgrade to this program's version unless an older node
// runs, and returns whether it is complete. Several processes may call it at once.
func Finish(ctx context.Context, conn *pgx.Conn) (bool, error) { return current().finish(ctx, conn) }

// installed reports whether there is nothing left to do. Functions that differ at the same version have been edited.
func (s *schema) installed(status Status) bool {
	return status.Finished > s.version || (status.Finished == s.version && status.checksum == s.checksum)
}

func (s *schema) finish(ctx context.Context, conn *pgx.Conn) (finished bool, err error) {
	err = untilLocked(ctx, func() error {
		status, err := s.status(ctx, conn)
		if finished = err == nil && s.installed(status); err != nil || finished {
			return err
		}
		if err := s.fenceTables(ctx, conn); err != nil {
			return err
		}
		// This commits first, so that no older node writes behind a contract script.
		results, err := conn.PgConn().Exec(ctx, fmt.Sprintf("%s SELECT hookline.raise_fence(%d)", beginSettings, s.version)).ReadAll()
		if err != nil || string(results[len(results)-1].Rows[0][0]) != "t" {
			return err
		}
		_, err = conn.Exec(ctx, s.contract(status.Finished))
		finished = err == nil
		return err
	})
	if err != nil {
		return false, fmt.Errorf("finish the upgrade to schema version %d: %w", s.version, err)
	}
	return finished, nil
}

// contract returns one transaction, to be sent in one piece: a process that freezes then holds no lock.
func (s *schema) contract(from Version) string {
	var sql strings.Builder
	fmt.Fprintf(&sql, `%s SELECT pg_advisory_xact_lock(%d);
		DO $$ BEGIN
			IF (SELECT finished FROM hookline.schema_state) <> %d THEN
				RAISE 'another process has finished it' USING ERRCODE = 'lock_not_available';
			END IF;
		END $$;
		`, beginSettings, lockKey, from)
	for _, script := range s.contracts {
		if script.version > from {
			sql.WriteString(script.text)
		}
	}
	names := make([]string, len(s.functions))
	for i, function := range s.functions {
		names[i] = function.name
		sql.WriteString(function.text)
	}
	// What this transaction has not written is an older version's, unless a newer one has expanded the schema since.
	fmt.Fprintf(&sql, `DO $$ DECLARE outdated regprocedure; BEGIN
			FOR outdated IN SELECT oid FROM pg_proc
				WHERE pronamespace = 'hookline'::regnamespace AND proname = ANY ('{%[1]s}') AND NOT xmin = pg_current_xact_id()::xid
				  AND (SELECT max(version_id) FROM %[2]s) = %[3]d
			LOOP
				EXECUTE 'DROP FUNCTION ' || outdated;
			END LOOP;
		END $$;
		UPDATE hookline.schema_state SET finished = %[3]d, functions = '%[4]s'`,
		strings.Join(names, ","), versionTable, s.version, s.checksum)
	return sql.String()
}

// fenceTables adds the trigger where it is missing, holding the lock of one table at a time.
func (s *schema) fenceTables(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `SELECT name FROM unnest($1::text[]) AS name WHERE to_regclass('hookline.' || name) IS NOT NULL
		AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = to_regclass('hookline.' || name) AND tgname = 'fence')`, s.fencedTables())
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for i := 0; err == nil && i < len(tables); i++ {
		_, err = conn.Exec(ctx, beginSettings+` CREATE OR REPLACE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE ON hookline.`+tables[i]+`
			FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence()`)
	}
	return err
}

var (
	createsTable = regexp.MustCompile(`(?m)^CREATE TABLE (?:IF NOT EXISTS )?hookline\.(\w+)`)
	// unfenced tables are on the hot path, and only written together with events or verdicts.
	unfenced = []string{"backlog", "finished", "idempotency_keys", "payloads", "responses"}
)

// fencedTables are named by the migrations, not by the schema, in which an operator may keep tables too.
func (s *schema) fencedTables() (tables []string) {
	for _, migration := range s.migrations {
		for _, match := range createsTable.FindAllStringSubmatch(migration.text, -1) {
			if !slices.Contains(unfenced, match[1]) {
				tables = append(tables, match[1])
			}
		}
	}
	return tables
}
