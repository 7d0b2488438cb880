package migrations

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// lockKey is "hookline" in ASCII.
	lockKey = 0x686f6f6b6c696e65
	// longestWait is for another process's migration, or for a backup that has the tables open.
	longestWait = 10 * time.Minute

	// beginSettings starts each transaction. Whoever waits for a lock holds up all who come
	// after, and this wait is also too short for Postgres to end a deadlock at a node's cost.
	beginSettings = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '500ms'; SET LOCAL statement_timeout = 0;`
)

var errLocked = errors.New("another process is migrating")

// underLock holds a transaction's advisory lock on a connection of its own.
// Unlike a session's lock it works through a pooler, and unlike a row in a
// table it does not outlive a crash. Neither the holder nor those who wait
// keep a snapshot, for which CREATE INDEX CONCURRENTLY would wait for ever.
func underLock(ctx context.Context, config *pgx.ConnConfig, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := untilLocked(ctx, func() error {
		results, err := conn.PgConn().Exec(ctx, fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
			SET LOCAL idle_in_transaction_session_timeout = '1h'; SELECT pg_try_advisory_xact_lock(%d)`, lockKey)).ReadAll()
		if err != nil || string(results[len(results)-1].Rows[0][0]) == "t" {
			return err
		}
		_, err = conn.Exec(ctx, "ROLLBACK")
		return errors.Join(errLocked, err)
	}); err != nil {
		return err
	}
	err = work()
	_, _ = conn.Exec(ctx, "ROLLBACK") // closing would unlock too, but a moment later
	return err
}

// untilLocked tries work again while it fails for want of a lock, and leaves the tables to the nodes in between.
func untilLocked(ctx context.Context, work func() error) error {
	const lockNotAvailable = "55P03"
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := work()
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == lockNotAvailable {
			return struct{}{}, fmt.Errorf("another session has a table locked (wait for any backup or long transaction to end): %w", err)
		} else if errors.Is(err, errLocked) {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(longestWait))
	return err
}
