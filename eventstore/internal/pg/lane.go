package pg

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookline/hookline/internal/fair"
	"github.com/hookline/hookline/internal/wait"
)

// borrowPause is the wait for a connection to fall idle, when no more may be opened.
const borrowPause = 2 * time.Millisecond

// Lane is one kind of work's way to Postgres. It uses no more connections at once than its share.
type Lane struct {
	budget *budget
	// pool keeps the lane on sessions that have planned its statements.
	pool  *pgxpool.Pool
	gate  *fair.Share
	share atomic.Int64
}

func newLane(budget *budget, pool *pgxpool.Pool) *Lane {
	return &Lane{budget: budget, pool: pool, gate: fair.New(fair.Rule{})}
}

func (l *Lane) resize(share int64) {
	l.share.Store(share)
	l.gate.SetRule(fair.Rule{Capacity: max(share, 1), Greed: share})
}

// Conn is a connection in use.
type Conn struct {
	pooled *pgxpool.Conn
	lane   *Lane
}

// Conn returns the driver's connection, which is valid until Release.
func (c *Conn) Conn() *pgx.Conn { return c.pooled.Conn() }

// Release may be called more than once.
func (c *Conn) Release() {
	if c.pooled != nil {
		c.pooled.Release()
		c.pooled = nil
		c.lane.gate.Release(NoTenant, 1)
	}
}

// Acquire waits for a connection. If Postgres refuses a new one, it makes do with those that are open.
func (l *Lane) Acquire(ctx context.Context) (*Conn, error) {
	for l.share.Load() > 0 {
		pooled, err := l.try(ctx)
		switch {
		case pooled != nil:
			return &Conn{pooled, l}, nil
		case TooManyConnections(err):
			if !l.budget.refused() {
				return nil, err
			}
		case errors.Is(ctx.Err(), context.DeadlineExceeded) && l.budget.shortage() != nil:
			return nil, l.budget.starved() // not the deadline, which stands for connections that have gone silent
		case err != nil:
			return nil, err
		}
		wait.Sleep(ctx, borrowPause)
	}
	return nil, l.budget.starved()
}

// try returns nothing if all connections are in use.
func (l *Lane) try(ctx context.Context) (pooled *pgxpool.Conn, err error) {
	if err := l.gate.Acquire(ctx, NoTenant, 1); err != nil {
		return nil, err
	}
	if pool := l.budget.source(l.pool); pool != nil {
		pooled, err = pool.Acquire(ctx)
	} else {
		err = ctx.Err()
	}
	if pooled == nil {
		l.gate.Release(NoTenant, 1)
	}
	return pooled, err
}
