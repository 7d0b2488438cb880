package eventstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

const (
	// tasksPerRound bounds a round; the rest wait for the next.
	tasksPerRound = 256
	// cancelStep is small because routing waits for a step's statement.
	cancelStep = 500
)

// Task is an event whose consequences the router works off in steps.
type Task struct {
	Position engine.Position
	Kind     engine.EventKind
}

// OpenTasks returns the unfinished tasks that the router has come to, those
// that cancel first. Of an endpoint's replays it returns the oldest. A tenant's
// deletion waits for the tenant's earlier tasks.
func (r *Routing) OpenTasks(ctx context.Context) ([]Task, error) {
	through, err := r.Offset(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := r.store.spine.Query(ctx, `
		SELECT position, kind::text FROM hookline.tasks t
		WHERE NOT done AND position <= $1 AND (kind <> 'replay.requested' OR NOT EXISTS (
			SELECT FROM hookline.tasks WHERE NOT done AND kind = t.kind AND endpoint_id = t.endpoint_id AND position < t.position))
		  AND (kind <> 'tenant.deleted' OR NOT EXISTS (
			SELECT FROM hookline.tasks earlier WHERE NOT done AND position < t.position AND
				(SELECT tenant FROM hookline.events WHERE position = earlier.position) = (SELECT tenant FROM hookline.events WHERE position = t.position)))
		ORDER BY kind = 'replay.requested', queued + skipped, position LIMIT $2`, through, tasksPerRound)
	tasks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Task])
	return tasks, classify(err)
}

// Step does a bounded part of a task. Steps must not run beside each other: a
// replay's step that was planned before a cancellation has to be stored before it too.
func (r *Routing) Step(ctx context.Context, task Task) error {
	if task.Kind == engine.EventReplayRequested {
		if found, err := r.stepReopen(ctx, task.Position); found || err != nil {
			return err
		}
		return r.stepReplay(ctx, task.Position)
	}
	if task.Kind == engine.EventTenantDeleted {
		return r.stepPurge(ctx, task.Position)
	}
	return r.decide(ctx, func(ctx context.Context, hints *Hints) (engine.Position, error) {
		return r.through, classify(r.store.spine.QueryRow(ctx, `SELECT hookline.cancel_deliveries($1, $2, $3, $4)`,
			hints.Verdict, r.through, task.Position, cancelStep).Scan(&hints.Rewound))
	}, nil)
}
