package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// MissingType is a type that is published, and that the event catalogue lacks.
type MissingType struct {
	Name     engine.MessageType
	Messages int64
}

// MissingTypes returns the most frequent of a period that ends now, over all tenants but the system's.
func (s *Store) MissingTypes(ctx context.Context, period time.Duration, limit int) ([]MissingType, error) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, `SELECT * FROM hookline.missing_event_types($1, $2)`, s.db.Clock.Now().Add(-period), limit)
	types, err := pgx.CollectRows(rows, pgx.RowToStructByPos[MissingType])
	return types, pg.Classify(err)
}
