package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// ErrOvertaken means that a step was refused because its work has been done, or has changed, since it was planned.
var ErrOvertaken = errors.New("the step has been overtaken")

// Routing finds the work that appends have left to the holder of the router's lease.
type Routing struct {
	store *Store
	lease engine.Lease
	// seen is the head at the last look.
	seen engine.Position
}

// Routing returns one that has not looked yet.
func (s *Store) Routing(lease engine.Lease) *Routing { return &Routing{store: s, lease: lease} }

// Await returns when there may be new work, or ctx has ended.
func (r *Routing) Await(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-r.store.journal.RouterWake():
			return
		case <-time.After(r.store.nodes.Intervals().Poll):
			if r.store.journal.Head() > r.seen {
				return
			}
		case <-ctx.Done():
		}
	}
}

// NewWork returns the tenants that have had messages deferred or tasks opened since the last call, with those tasks in order.
func (r *Routing) NewWork(ctx context.Context) (map[engine.Tenant][]engine.Task, error) {
	var (
		work     = map[engine.Tenant][]engine.Task{}
		tenant   engine.Tenant
		task     engine.Task
		endpoint pgtype.UUID
		head     engine.Position
	)
	err := r.store.db.Router.InTurn(ctx, pg.NoTenant, pg.ScanTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `SELECT * FROM hookline.new_work($1)`, int64(r.seen))
		_, err := pgx.ForEachRow(rows, []any{&tenant, &task.Position, &task.Kind, &endpoint, &task.Background}, func() error {
			switch task.Endpoint = endpoint.Bytes; {
			case tenant == pg.NoTenant:
				head = task.Position
			case task.Kind == engine.EventMessagePublished:
				work[tenant] = nil // these rows come first
			default:
				work[tenant] = append(work[tenant], task)
			}
			return nil
		})
		return err
	})
	if err == nil {
		r.seen = head
	}
	return work, err
}

// TenantRouter does one tenant's deferred routing and tasks, a bounded step at
// a time. One goroutine uses it, so no step of the tenant runs beside another.
type TenantRouter struct {
	store  *Store
	lease  engine.Lease
	tenant engine.Tenant

	deferred engine.DeferredLog
	tasks    engine.TaskQueue
	// These say how far the removal of a deleted tenant, and other tasks, have come. Losing them only costs time.
	purged  purgeCursor
	cursors map[engine.Position]backlogCursor
}

// Tenant returns the router of a tenant.
func (r *Routing) Tenant(tenant engine.Tenant) *TenantRouter {
	return &TenantRouter{store: r.store, lease: r.lease, tenant: tenant, cursors: map[engine.Position]backlogCursor{}}
}

// decide stores a verdict with a function that takes the epoch first, and returns the verdict's stamp first.
func (r *TenantRouter) decide(ctx context.Context, sql string, args []any, into ...any) (stamp journal.VerdictStamp, err error) {
	err = r.write(ctx, sql, append([]any{r.lease.Epoch}, args...), append([]any{&stamp.Number, &stamp.LastChange, pg.Server(&stamp.Server)}, into...)...)
	r.store.journal.StepEnded(err)
	return stamp, err
}

// write calls a function, but only on the lease's server: on another, the positions that it is given may be of other events.
func (r *TenantRouter) write(ctx context.Context, sql string, args []any, into ...any) error {
	const uniqueViolation, serializationFailure = "23505", "40001"
	sql, args = pg.OnlyOn(r.lease.Server, sql, args...)
	err := r.store.db.Router.ScanInTurn(ctx, r.tenant, sql, args, into...)
	pgErr, refused := errors.AsType[*pgconn.PgError](err)
	if errors.Is(err, engine.ErrNotFound) || (refused && (pgErr.Code == uniqueViolation || pgErr.Code == serializationFailure)) {
		return ErrOvertaken
	}
	return err
}
