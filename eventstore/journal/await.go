package journal

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/wait"
)

// readYourWrites is how long a request waits for the router, to show its own effects.
const readYourWrites = time.Second

// awaitRouter waits, briefly, while a query gives true. It asks less often the longer that takes.
func (s *Store) awaitRouter(ctx context.Context, query string, args ...any) {
	ctx, cancel := context.WithTimeout(ctx, readYourWrites)
	defer cancel()
	for started := time.Now(); ; wait.Sleep(ctx, time.Since(started)/4) {
		progressed := s.activity.nextProgress()
		var waiting bool
		// A query that is cut off costs its connection, so it may outlast the wait.
		asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), pg.StatementTimeout)
		err := s.db.Queries.QueryRow(asking, query, args...).Scan(&waiting)
		cancel()
		if err != nil || !waiting {
			return
		}
		select {
		case <-progressed:
		case <-ctx.Done():
			return
		}
	}
}

// AwaitRouted lets a reader see the deliveries of a tenant's messages up to a position.
func (s *Store) AwaitRouted(ctx context.Context, tenant engine.Tenant, through engine.Position) {
	s.awaitRouter(ctx, `SELECT EXISTS (SELECT FROM hookline.first_deferred($1) AS first WHERE first <= $2)`, tenant, through)
}

// AwaitTenant is AwaitRouted for whatever the tenant has published so far.
func (s *Store) AwaitTenant(ctx context.Context, tenant engine.Tenant) error {
	head, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Position], `SELECT hookline.head() FROM hookline.first_deferred($1)`, tenant)
	if errors.Is(err, engine.ErrNotFound) {
		return nil
	} else if err == nil {
		s.AwaitRouted(ctx, tenant, head)
	}
	return err
}

// AwaitTask has the router begin a task at once, and lets a request see it done, unless it is a large one.
func (s *Store) AwaitTask(ctx context.Context, position engine.Position) {
	s.announce(Deferred)
	s.awaitRouter(ctx, `SELECT EXISTS (SELECT FROM hookline.tasks WHERE position = $1 AND NOT done)`, position)
}
