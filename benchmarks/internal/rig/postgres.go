package rig

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"

	"github.com/hookline/hookline/adapters/localpg"
)

const databaseName = "run"

// Postgres is the server that `hookline serve` would start for itself, with one database at a time.
type Postgres struct {
	// Description gives the version and the settings that matter most, as the server reports them.
	Description string

	server     *localpg.Server
	admin      *pgx.Conn
	postmaster int
}

// PostgresOptions say how a cluster differs from the product's own.
type PostgresOptions struct {
	// TrackStatements loads pg_stat_statements, which costs a little.
	TrackStatements bool
	// NoFsync is for tests, whose figures count for nothing.
	NoFsync bool
}

// StartPostgres creates a cluster in dir.
func StartPostgres(ctx context.Context, dir string, o PostgresOptions) (*Postgres, error) {
	options := localpg.Options{Dir: dir, Settings: map[string]string{}}
	if o.TrackStatements {
		options.Settings["shared_preload_libraries"] = "pg_stat_statements"
		options.Settings["pg_stat_statements.track"] = "all"
		options.Settings["pg_stat_statements.track_planning"] = "on"
	}
	if o.NoFsync {
		options.Settings["fsync"] = "off"
	}
	server, err := localpg.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: server}
	if err := p.connect(ctx, o.TrackStatements); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Postgres) connect(ctx context.Context, trackStatements bool) (err error) {
	if p.admin, err = pgx.Connect(ctx, p.server.URL()); err != nil {
		return err
	}
	if trackStatements {
		if _, err := p.admin.Exec(ctx, `CREATE EXTENSION pg_stat_statements`); err != nil {
			return err
		}
	}
	backend, err := processStat(int(p.admin.PgConn().PID()))
	if err != nil {
		return err
	}
	p.postmaster = backend.PPID
	return p.admin.QueryRow(ctx, `
		SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s, shared_buffers %s',
			split_part(current_setting('server_version'), ' ', 1), current_setting('fsync'),
			current_setting('synchronous_commit'), current_setting('shared_buffers'))`).Scan(&p.Description)
}

// Close stops the server without a checkpoint: nothing in it is needed again.
func (p *Postgres) Close() error {
	if p.admin != nil {
		p.admin.Close(context.Background())
	}
	return p.server.Abort()
}

// FreshDatabase replaces the last run's database, and returns the URL of the new one.
func (p *Postgres) FreshDatabase(ctx context.Context) (string, error) {
	for _, statement := range []string{"DROP DATABASE IF EXISTS " + databaseName + " WITH (FORCE)", "CREATE DATABASE " + databaseName} {
		if _, err := p.admin.Exec(ctx, statement); err != nil {
			return "", err
		}
	}
	address, err := url.Parse(p.server.URL())
	if err != nil {
		return "", err
	}
	address.Path = "/" + databaseName
	return address.String(), nil
}

// Checkpoint writes out all earlier work, so that a measurement does not pay for it.
func (p *Postgres) Checkpoint(ctx context.Context) error {
	_, err := p.admin.Exec(ctx, "CHECKPOINT")
	return err
}

// Bytes gives the size of the database, and all the write-ahead log that the cluster has produced.
func (p *Postgres) Bytes(ctx context.Context) (database, wal int64, err error) {
	err = p.admin.QueryRow(ctx, `SELECT pg_database_size($1::name), (pg_current_wal_insert_lsn() - '0/0')::bigint`, databaseName).
		Scan(&database, &wal)
	return database, wal, err
}

// CPU is the processor time of all the server's processes, including those that have ended.
func (p *Postgres) CPU() (time.Duration, error) {
	for {
		before, err := processStat(p.postmaster)
		if err != nil {
			return 0, err
		}
		processes, err := procfs.AllProcs()
		if err != nil {
			return 0, err
		}
		total := ownTime(before) + time.Duration(before.CUTime+before.CSTime)*clockTick
		for _, process := range processes {
			if child, err := process.Stat(); err == nil && child.PPID == p.postmaster {
				total += ownTime(child)
			}
		}
		// A child that was reaped meanwhile is in neither count.
		after, err := processStat(p.postmaster)
		if err != nil || after.CUTime+after.CSTime == before.CUTime+before.CSTime {
			return total, err
		}
	}
}

// ResetStatements starts pg_stat_statements afresh.
func (p *Postgres) ResetStatements(ctx context.Context) error {
	_, err := p.admin.Exec(ctx, `SELECT pg_stat_statements_reset()`)
	return err
}

// Statements lists the costliest statements as text. The time of a nested one is also part of its caller's.
func (p *Postgres) Statements(ctx context.Context) (string, error) {
	rows, err := p.admin.Query(ctx, `
		SELECT format(E'-- %s: exec %s ms, plan %s ms, %s calls, %s rows, blocks %s hit %s read %s dirtied, WAL %s records %s bytes\n%s\n',
			CASE WHEN toplevel THEN 'top level' ELSE 'nested' END, round(total_exec_time), round(total_plan_time), calls, rows,
			shared_blks_hit, shared_blks_read, shared_blks_dirtied, wal_records, wal_bytes, query)
		FROM pg_stat_statements WHERE dbid = (SELECT oid FROM pg_database WHERE datname = $1)
		ORDER BY total_exec_time + total_plan_time DESC LIMIT 60`, databaseName)
	if err != nil {
		return "", fmt.Errorf("read pg_stat_statements: %w", err)
	}
	entries, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return strings.Join(entries, "\n"), err
}
