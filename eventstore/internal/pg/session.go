package pg

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// faultLogPause is the least time between two lines about statements that fail.
const faultLogPause = time.Minute

// prepareSession runs on each new connection.
func (db *DB) prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := readCommitted(ctx, conn); err != nil {
		return err
	}
	return db.stalls.opened(ctx, conn)
}

// readCommitted overrides a stricter default. Under one, an append would read
// epochs and keys from a snapshot that is older than its lock on the head.
func readCommitted(ctx context.Context, conn *pgx.Conn) error {
	var (
		isolation string
		backend   uint32
	)
	err := conn.QueryRow(ctx, `SELECT current_setting('default_transaction_isolation'), pg_backend_pid()`,
		pgx.QueryExecModeExec).Scan(&isolation, &backend)
	if err != nil || isolation == "read committed" {
		return err
	}
	if backend != conn.PgConn().PID() { // a pooler, which would not keep the setting
		return fmt.Errorf("default_transaction_isolation is %q, which cannot be changed through a pooler: run "+
			"ALTER ROLE %s SET default_transaction_isolation = 'read committed', and have the pooler reconnect",
			isolation, pgx.Identifier{conn.Config().User}.Sanitize())
	}
	_, err = conn.Exec(ctx, `SET default_transaction_isolation = 'read committed'`)
	return err
}

// noteFault logs the errors of a database that is there, such as a missing right
// or a statement_timeout. Background work takes them for an outage and tries again
// quietly, while the lease is renewed as usual. It returns whether the connection lives.
func (db *DB) noteFault(_ *pgconn.PgConn, err *pgconn.PgError) bool {
	const lostRace, lockNotAvailable = "40001", "55P03"
	if err.SeverityUnlocalized == "FATAL" || err.Severity == "FATAL" {
		return false
	}
	if !Rejected(err) && err.Code != lostRace && err.Code != lockNotAvailable {
		db.faults.Do(func() { db.Log.Error("the database refused a statement", "error", err) })
	}
	return true
}
