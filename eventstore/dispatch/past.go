package dispatch

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Past reads what a new machine needs to know of the time before it.
func (s *Store) Past(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (*engine.Past, error) {
	var past engine.Past
	err := s.db.Reads.InTurn(ctx, tenant, s.actorTimeout, func(ctx context.Context, db pg.Querier) error {
		var (
			status  zeronull.Text
			at      time.Time
			dueAt   zeronull.Timestamptz
			number  zeronull.Int8
			parts   pg.Latency
			circuit *engine.Circuit
		)
		rows, _ := db.Query(ctx, `SELECT * FROM hookline.past_of($1)`, [16]byte(id))
		_, err := pgx.ForEachRow(rows, []any{&at, &status, &number, &dueAt, (*[]int64)(&parts), &circuit}, func() error {
			if status != "" {
				past.Statuses = append(past.Statuses, engine.PastStatus{Since: at, Status: engine.Status(status)})
				return nil
			}
			past.Last = &engine.PastAttempt{EndedAt: at, DueAt: time.Time(dueAt), Latency: parts.Parts()}
			if circuit != nil {
				past.Last.Circuit = *circuit
			}
			if number == 1 {
				past.Sample = past.Last
			}
			return nil
		})
		return err
	})
	return &past, err
}
