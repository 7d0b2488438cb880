package query

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// span is the positions from First to Last, inclusive.
type span struct{ First, Last int64 }

func (s *Store) spanOf(ctx context.Context, period engine.Period) (span, error) {
	if period.Since.IsZero() && period.Until.IsZero() {
		return span{0, math.MaxInt64}, nil
	}
	return pg.OneByIndex(ctx, s.db, pgx.RowToStructByPos[span], `
		SELECT coalesce(hookline.position_at($1), 0), coalesce(hookline.position_at($2) - 1, $3)`,
		pg.NullTime(period.Since), pg.NullTime(period.Until), int64(math.MaxInt64))
}

// after returns the position past which a page begins, and the last that it may reach.
func (within span) after(paging engine.Paging) (start, end int64) {
	if paging.Ascending {
		return max(paging.Start().Major, within.First-1), within.Last
	}
	return min(paging.Start().Major-1, within.Last) + 1, within.First
}
