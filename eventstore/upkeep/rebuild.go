package upkeep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// rebuildLock is "rebuild" in ASCII. A rebuild holds it, and a starting server waits for it.
	rebuildLock = 0x72656275696c64
	// crashWait outlasts the lease of a node that has crashed.
	crashWait   = nodes.LongestLease + 5*time.Second
	rebuildPoll = 250 * time.Millisecond
	// maxShownDifferences bounds the differences that are described for one projection.
	maxShownDifferences = 10
)

var errServerRunning = errors.New("a server is running on this database: stop all of them, or use --verify, which only compares")

// Progress is told what a rebuild is doing, and how many of that stage's steps are done.
type Progress func(stage string, done, steps int)

// Finding is what a rebuild or a verification found out about one projection.
type Finding struct {
	Projection string
	// Rows is how many rows the log calls for.
	Rows int64
	// Differences counts the stored rows that are wrong, missing or surplus. Examples describes the first few.
	Differences int64
	Examples    []string
}

// Verify compares each projection with the fold of the log, in one snapshot. It may run beside servers.
func Verify(ctx context.Context, config *pgx.ConnConfig, progress Progress) ([]Finding, error) {
	return runFold(ctx, config, pgx.RepeatableRead, progress, func(f *fold) ([]Finding, error) {
		// Before the snapshot is taken: what a rebuild truncates is empty to older ones.
		if _, err := f.tx.Exec(ctx, `LOCK `+projectionTables+` IN ACCESS SHARE MODE`); err != nil {
			return nil, err
		}
		return f.eachProjection(ctx, f.compare)
	})
}

// Rebuild replaces every projection by the fold of the log, in one transaction. It refuses beside a live server.
func Rebuild(ctx context.Context, config *pgx.ConnConfig, progress Progress) ([]Finding, error) {
	return runFold(ctx, config, pgx.ReadCommitted, progress, func(f *fold) ([]Finding, error) {
		if err := f.excludeServers(ctx); err != nil {
			return nil, err
		}
		if _, err := f.tx.Exec(ctx, `TRUNCATE `+projectionTables); err != nil {
			return nil, err
		}
		findings, err := f.eachProjection(ctx, f.replace)
		if err == nil {
			_, err = f.tx.Exec(ctx, `ANALYZE `+projectionTables)
		}
		return findings, err
	})
}

func runFold(ctx context.Context, config *pgx.ConnConfig, isolation pgx.TxIsoLevel, progress Progress,
	work func(*fold) ([]Finding, error),
) (findings []Finding, err error) {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a transaction pooler keeps no prepared statements
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: isolation}, func(tx pgx.Tx) (err error) {
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '10s'; SET LOCAL idle_in_transaction_session_timeout = '1min';
			SET LOCAL statement_timeout = 0; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off`); err != nil {
			return err
		}
		findings, err = work(&fold{tx: tx, progress: progress})
		return err
	})
	const lockNotAvailable = "55P03"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == lockNotAvailable {
		err = fmt.Errorf("nothing was changed, because another session has the tables locked: wait for any backup or rebuild to end: %w", err)
	}
	return findings, err
}

// excludeServers returns once no server is alive and none can write, until the transaction ends.
func (f *fold) excludeServers(ctx context.Context) error {
	if _, err := f.tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(rebuildLock)); err != nil {
		return err
	}
	const lastExpiry = `SELECT max(expires_at) FROM hookline.nodes WHERE expires_at > clock_timestamp()`
	var first, expiry *time.Time
	for deadline := time.Now().Add(crashWait); ; wait.Sleep(ctx, rebuildPoll) {
		if err := f.tx.QueryRow(ctx, lastExpiry).Scan(&expiry); err != nil {
			return err
		}
		if expiry == nil {
			break
		}
		if first == nil {
			first = expiry
		}
		if expiry.After(*first) || time.Now().After(deadline) { // renewed, so it has not crashed
			return errServerRunning
		}
	}
	// These stop a server that was frozen, or just starting: it can neither get a lease nor append.
	if _, err := f.tx.Exec(ctx, `LOCK hookline.nodes, hookline.log_head, hookline.stats_offset, hookline.retention, hookline.verdicts
		IN EXCLUSIVE MODE`); err != nil {
		return err
	}
	if err := f.tx.QueryRow(ctx, lastExpiry).Scan(&expiry); err != nil || expiry == nil {
		return err
	}
	return errServerRunning
}

// AwaitRebuild returns when no rebuild is running.
func AwaitRebuild(ctx context.Context, db *pg.DB) error {
	for told := false; ; told = true {
		var free bool
		if err := db.Queries.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock_shared($1)`, int64(rebuildLock)).Scan(&free); err != nil || free {
			return pg.Classify(err)
		}
		if !told {
			db.Log.Warn("waiting for `hookline rebuild` to finish")
		}
		wait.Sleep(ctx, rebuildPoll)
	}
}
