package eventstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// These take the turns of work that is for all tenants. No tenant has such a name.
const noTenant, retentionTurn engine.Tenant = "", " retention"

// querier is a pool, for as long as a turn lasts.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// sharedPool is connections at which tenants take turns. One tenant never has them all.
type sharedPool struct {
	pool  *pgxpool.Pool
	turns *fair.Share
}

func sharePool(pool *pgxpool.Pool, connections int64) sharedPool {
	return sharedPool{pool, fair.New(fair.Rule{Capacity: connections, Greed: connections - 1})}
}

// inTurn starts the timeout only when the turn has come. In the pool's own queue,
// a crowd would each get a connection with no time left, lose it, and queue again.
func (p sharedPool) inTurn(ctx context.Context, tenant engine.Tenant, timeout time.Duration, work func(context.Context, querier) error) error {
	if err := p.turns.Acquire(ctx, tenant, 1); err != nil {
		return classify(err)
	}
	defer p.turns.Release(tenant, 1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return classify(work(ctx, p.pool))
}

// scanInTurn runs a statement that has one row.
func (p sharedPool) scanInTurn(ctx context.Context, tenant engine.Tenant, sql string, args []any, into ...any) error {
	return p.inTurn(ctx, tenant, scanTimeout, func(ctx context.Context, db querier) error {
		return db.QueryRow(ctx, sql, args...).Scan(into...)
	})
}
