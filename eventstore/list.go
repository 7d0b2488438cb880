package eventstore

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Cursor is an item's place in a list. The zero Cursor stands before the first item in either direction.
type Cursor struct{ Major, Minor int64 }

// Paging asks for a part of a list.
type Paging struct {
	Limit int
	// Ascending puts the oldest first.
	Ascending bool
	After     Cursor
}

// List is a part of a list.
type List[T any] struct {
	Items []T
	// Last is where the next part starts, also if there is none yet.
	Last Cursor
	More bool
}

// Period bounds the time at which messages were accepted. Since is inclusive, Until is not, and zero is no bound.
type Period struct{ Since, Until time.Time }

var (
	ascending  = strings.NewReplacer("{past}", ">", "{upto}", "<=", "{order}", "ASC")
	descending = strings.NewReplacer("{past}", "<", "{upto}", ">=", "{order}", "DESC")
)

// direct fills in the parts of a query that depend on the direction.
func (p Paging) direct(query string) string {
	if p.Ascending {
		return ascending.Replace(query)
	}
	return descending.Replace(query)
}

// start returns the cursor that every item of the part is {past}.
func (p Paging) start() Cursor {
	if p.After == (Cursor{}) && !p.Ascending {
		return Cursor{math.MaxInt64, math.MaxInt64}
	}
	return p.After
}

// newList cuts items, of which one more than the limit were asked for, to size.
func newList[T any](p Paging, items []T, cursor func(T) Cursor) *List[T] {
	list := &List[T]{Items: items[:min(len(items), p.Limit)], Last: p.After, More: len(items) > p.Limit}
	if len(list.Items) > 0 {
		list.Last = cursor(list.Items[len(list.Items)-1])
	}
	return list
}

// collectByIndex runs a query for which only the index that its ORDER BY names
// will do. Statistics lag behind a burst, and they would have it sort a million
// rows, or pass over a busy tenant's to find a quiet one's.
func collectByIndex[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	var (
		batch pgx.Batch // one transaction, with which the settings end
		items []T
	)
	batch.Queue(`SELECT set_config(name, 'off', true)
		FROM unnest('{enable_seqscan, enable_bitmapscan, enable_sort, enable_incremental_sort, jit}'::text[]) AS name
		UNION ALL SELECT set_config('max_parallel_workers_per_gather', '0', true)`)
	batch.Queue(query, args...).Query(func(rows pgx.Rows) (err error) {
		items, err = pgx.CollectRows(rows, scan)
		return err
	})
	return items, classify(s.queries.SendBatch(ctx, &batch).Close())
}

// oneByIndex is collectByIndex for a query that has one row or none.
func oneByIndex[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], query string, args ...any) (item T, err error) {
	items, err := collectByIndex(ctx, s, scan, query, args...)
	if len(items) == 0 && err == nil {
		err = ErrNotFound
	}
	if err != nil {
		return item, err
	}
	return items[0], nil
}

// span is the positions from First to Last, inclusive.
type span struct{ First, Last int64 }

func (s *Store) spanOf(ctx context.Context, period Period) (span, error) {
	if period.Since.IsZero() && period.Until.IsZero() {
		return span{0, math.MaxInt64}, nil
	}
	return oneByIndex(ctx, s, pgx.RowToStructByPos[span], `
		SELECT coalesce(hookline.position_at($1), 0), coalesce(hookline.position_at($2) - 1, $3)`,
		nullTime(period.Since), nullTime(period.Until), int64(math.MaxInt64))
}

func nullTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
