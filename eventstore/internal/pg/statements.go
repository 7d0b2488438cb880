package pg

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// noJIT lasts as long as the transaction, which is all that a pooler keeps together.
const noJIT = `SELECT set_config('jit', 'off', true)`

func (c *Conn) compiles() bool { return c.Conn().PgConn().CustomData()[compiles] == true }

// send runs a batch without JIT, still in one round trip. Closing the results releases the connection.
func (c *Conn) send(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	if !c.compiles() {
		return heldResults{c.Conn().SendBatch(ctx, batch), c}
	}
	whole := *batch
	whole.QueuedQueries = append([]*pgx.QueuedQuery{{SQL: noJIT}}, batch.QueuedQueries...)
	results := c.Conn().SendBatch(ctx, &whole)
	_, _ = results.Exec() // the results keep an error
	return heldResults{results, c}
}

// SendBatch is that of a pool.
func (l *Lane) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	conn, err := l.Acquire(ctx)
	if err != nil {
		return pgx.FailedBatchResults(batch, err)
	}
	return conn.send(ctx, batch)
}

// Query is that of a pool: the rows hold any error too.
func (l *Lane) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	conn, err := l.Acquire(ctx)
	if err != nil {
		return pgx.FailedBatchResults(&pgx.Batch{}, err).Query()
	}
	var rows heldRows
	if conn.compiles() {
		results := conn.send(ctx, &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: sql, Arguments: args}}})
		rows.Rows, err = results.Query()
		rows.finish = results.Close
	} else {
		rows.Rows, err = conn.Conn().Query(ctx, sql, args...)
		rows.finish = func() error { conn.Release(); return nil }
	}
	if err != nil {
		rows.Close()
	}
	return &rows, err
}

// QueryRow is that of a pool.
func (l *Lane) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := l.Query(ctx, sql, args...)
	return firstRow{rows}
}

// Exec is that of a pool. Without arguments it takes several statements.
func (l *Lane) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if len(args) > 0 {
		rows, _ := l.Query(ctx, sql, args...)
		rows.Close()
		return rows.CommandTag(), rows.Err()
	}
	conn, err := l.Acquire(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	defer conn.Release()
	if conn.compiles() {
		sql = noJIT + ";" + sql
	}
	return conn.Conn().Exec(ctx, sql)
}

type firstRow struct{ rows pgx.Rows }

func (r firstRow) Scan(into ...any) error {
	_, err := pgx.CollectOneRow(r.rows, func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(into...) })
	return err
}

// heldRows keep their connection until they end.
type heldRows struct {
	pgx.Rows
	finish func() error
	// finishErr is that of the commit, where it comes after the rows.
	finishErr error
}

func (r *heldRows) Next() bool {
	more := r.Rows.Next()
	if !more {
		r.Close()
	}
	return more
}

func (r *heldRows) Close() {
	if r.Rows.Close(); r.finish != nil {
		r.finishErr, r.finish = r.finish(), nil
	}
}

func (r *heldRows) Err() error { return cmp.Or(r.Rows.Err(), r.finishErr) }

type heldResults struct {
	pgx.BatchResults
	conn *Conn
}

func (r heldResults) Close() error {
	defer r.conn.Release()
	return r.BatchResults.Close()
}
