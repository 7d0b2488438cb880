package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// followedTasks are the kinds of task that are known by an id. A replay has more to tell, and its own type.
var followedTasks = []engine.EventKind{engine.EventBacklogCancelled, engine.EventBacklogHastened, engine.EventErasureRequested}

// Task is the progress of a cancellation, a send-now or an erasure.
type Task struct {
	ID        engine.TaskID
	Kind      engine.EventKind
	CreatedAt time.Time
	// Matched counts what it has cancelled, made due or erased.
	Matched int64
	Done    bool
}

// Task returns one of a tenant's tasks.
func (s *Store) Task(ctx context.Context, tenant engine.Tenant, id engine.TaskID) (*Task, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowToAddrOfStructByPos[Task], `
		SELECT e.id, e.kind::text, e.occurred_at, t.queued, t.done
		FROM (SELECT * FROM hookline.events WHERE id = $1 AND kind > 'attempt.finished' LIMIT 1) e,
		     LATERAL (SELECT queued, done FROM hookline.tasks WHERE position = e.position LIMIT 1) t
		WHERE e.tenant = $2 AND e.kind::text = ANY ($3) AND e.position > hookline.tenant_floor($2)`, id, tenant, followedTasks)
}
