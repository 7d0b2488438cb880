package pg

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// compiles marks a connection on which JIT could not be turned off for the session.
const compiles = "compiles"

// prepareSession runs on each new connection.
//
// It overrides a stricter isolation, under which an append would read epochs and keys from a snapshot that is older than its
// lock on the head. And it turns off JIT: estimates alone set that off, and compiling takes longer than any statement here.
func (db *DB) prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var (
		isolation string
		jit       bool
		backend   uint32
	)
	err := conn.QueryRow(ctx, `SELECT current_setting('default_transaction_isolation'), current_setting('jit')::boolean, pg_backend_pid()`,
		pgx.QueryExecModeExec).Scan(&isolation, &jit, &backend)
	const readCommitted = "read committed"
	switch pooled := backend != conn.PgConn().PID(); { // a pooler would not keep a setting
	case err != nil:
	case pooled && isolation != readCommitted:
		err = fmt.Errorf("default_transaction_isolation is %q, which cannot be changed through a pooler: run "+
			"ALTER ROLE %s SET default_transaction_isolation = 'read committed', and have the pooler reconnect",
			isolation, pgx.Identifier{conn.Config().User}.Sanitize())
	case pooled:
		conn.PgConn().CustomData()[compiles] = jit
	case jit || isolation != readCommitted:
		_, err = conn.Exec(ctx, `SET default_transaction_isolation = 'read committed'; SET jit = off`)
	}
	if err != nil {
		return err
	}
	return db.stalls.opened(ctx, conn)
}
