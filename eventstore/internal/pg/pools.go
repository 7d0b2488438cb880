package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// These take the turns of work that is for all tenants. No tenant has such a name.
const (
	NoTenant      engine.Tenant = ""
	RetentionTurn engine.Tenant = " retention"
)

// Querier is a pool, for as long as a turn lasts.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// SharedPool is connections at which tenants take turns. One tenant never has them all.
type SharedPool struct {
	pool  *pgxpool.Pool
	turns *fair.Share
}

func sharePool(pool *pgxpool.Pool, connections int64) SharedPool {
	return SharedPool{pool, fair.New(fair.Rule{Capacity: connections, Greed: connections - 1})}
}

// InTurn starts the timeout only when the turn has come. In the pool's own queue,
// a crowd would each get a connection with no time left, lose it, and queue again.
func (p SharedPool) InTurn(ctx context.Context, tenant engine.Tenant, timeout time.Duration, work func(context.Context, Querier) error) error {
	if err := p.turns.Acquire(ctx, tenant, 1); err != nil {
		return Classify(err)
	}
	defer p.turns.Release(tenant, 1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return Classify(work(ctx, p.pool))
}

// ScanInTurn runs a statement that has one row.
func (p SharedPool) ScanInTurn(ctx context.Context, tenant engine.Tenant, sql string, args []any, into ...any) error {
	return p.InTurn(ctx, tenant, ScanTimeout, func(ctx context.Context, db Querier) error {
		return db.QueryRow(ctx, sql, args...).Scan(into...)
	})
}
