package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// These take the turns of work that is for all tenants. No tenant has such a name.
const (
	NoTenant      engine.Tenant = ""
	RetentionTurn engine.Tenant = " retention"
)

// Querier is a lane, for as long as a turn lasts.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// SharedLane is connections at which tenants take turns. Of several, one tenant never has all.
type SharedLane struct {
	lane  *Lane
	turns *fair.Share
}

func shareLane(lane *Lane) SharedLane { return SharedLane{lane, fair.New(fair.Rule{})} }

func (p SharedLane) setTurns(connections int64) {
	p.turns.SetRule(fair.Rule{Capacity: connections, Greed: connections - 1})
}

// Uses counts how often a connection was taken from the lane's own pool.
func (p SharedLane) Uses() int64 { return p.lane.pool.Stat().AcquireCount() }

// InTurn starts the timeout only when the turn has come. In the lane's own queue,
// a crowd would each get a connection with no time left, lose it, and queue again.
func (p SharedLane) InTurn(ctx context.Context, tenant engine.Tenant, timeout time.Duration, work func(context.Context, Querier) error) error {
	if err := p.turns.Acquire(ctx, tenant, 1); err != nil {
		return Classify(err)
	}
	defer p.turns.Release(tenant, 1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return Classify(work(ctx, p.lane))
}

// ScanInTurn runs a statement that has one row.
func (p SharedLane) ScanInTurn(ctx context.Context, tenant engine.Tenant, sql string, args []any, into ...any) error {
	return p.InTurn(ctx, tenant, ScanTimeout, func(ctx context.Context, db Querier) error {
		return db.QueryRow(ctx, sql, args...).Scan(into...)
	})
}
