package journal

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/fair"
)

const (
	// compiledBytes are kept. A filter beyond largestKept is compiled for each use, so that it pushes out no others.
	compiledBytes, largestKept = 64 << 20, 64 << 10
	// filterSlice is how long a tenant starts more evaluations in one turn.
	filterSlice = 20 * time.Millisecond
)

// filters keeps compiled filters and transforms, and shares out the processor among the
// tenants whose own are too costly to run at once. They get half of the cores at most.
type filters struct {
	cache     *lru.Cache[expression, compiledFilter]
	bytes     atomic.Int64
	processor *fair.Share
}

// expression is the text of a filter or of a transform.
type expression struct {
	source      string
	isTransform bool
}

// compiledFilter keeps the error too: a filter that an earlier version accepted may not compile.
// In place of one that is not kept, that is engine.ErrOverBudget.
type compiledFilter struct {
	filter    *engine.Filter
	transform *engine.Transform
	err       error
}

func (c compiledFilter) matchesWithin(input *engine.FilterInput, budget *engine.Work) (bool, error) {
	if c.err != nil {
		return false, c.err
	}
	return c.filter.MatchesWithin(input, budget)
}

func (c compiledFilter) matches(input *engine.FilterInput) (bool, error) {
	if c.err != nil {
		return false, c.err
	}
	return c.filter.Matches(input)
}

func newFilters() *filters {
	f := &filters{processor: fair.New(fair.Rule{Capacity: int64(max(1, runtime.GOMAXPROCS(0)/2))})}
	f.cache, _ = lru.NewWithEvict(math.MaxInt32, func(e expression, c compiledFilter) { f.bytes.Add(-c.size(e)) }) // it refuses only a size below 1
	return f
}

func (c compiledFilter) size(e expression) int64 {
	const entryBytes = 256
	size := entryBytes + len(e.source)
	if c.filter != nil {
		size += c.filter.Size()
	}
	if c.transform != nil {
		size += c.transform.Size()
	}
	return int64(size)
}

func (f *filters) cached(source string) (compiledFilter, bool) {
	return f.cache.Get(expression{source: source})
}

// compiled fails only if ctx ends before the turn comes.
func (f *filters) compiled(ctx context.Context, turn *filterTurn, e expression) (compiledFilter, error) {
	compiled, known := f.cache.Get(e)
	if known && !errors.Is(compiled.err, engine.ErrOverBudget) {
		return compiled, nil
	}
	if err := turn.take(ctx); err != nil {
		return compiled, err
	}
	if e.isTransform {
		compiled.transform, compiled.err = engine.CompileTransform(e.source)
	} else {
		compiled.filter, compiled.err = engine.CompileFilter(e.source)
	}
	kept := compiled
	if kept.size(e) > largestKept {
		kept = compiledFilter{err: engine.ErrOverBudget}
	}
	if known, _ := f.cache.ContainsOrAdd(e, kept); !known {
		for f.bytes.Add(kept.size(e)); f.bytes.Load() > compiledBytes; {
			f.cache.RemoveOldest()
		}
	}
	return compiled, nil
}

// filterTurn is one goroutine's use of the processor for a run of evaluations.
type filterTurn struct {
	processor *fair.Share
	tenant    engine.Tenant
	// since is zero while it is not held.
	since time.Time
}

func (f *filters) turn(tenant engine.Tenant) *filterTurn {
	return &filterTurn{processor: f.processor, tenant: tenant}
}

// take comes before each evaluation.
func (t *filterTurn) take(ctx context.Context) error {
	if !t.since.IsZero() && time.Since(t.since) < filterSlice {
		return nil
	}
	t.end()
	if err := ctx.Err(); err != nil {
		return pg.Classify(err)
	}
	if err := t.processor.Acquire(ctx, t.tenant, 1); err != nil {
		return pg.Classify(err)
	}
	t.since = time.Now()
	return nil
}

// end comes before any wait, and after the last evaluation.
func (t *filterTurn) end() {
	if !t.since.IsZero() {
		t.since = time.Time{}
		t.processor.Release(t.tenant, 1)
	}
}

// InFilterTurn runs work, which compiles or evaluates one expression, when it is the tenant's turn. It fails if ctx ends first.
func (s *Store) InFilterTurn(ctx context.Context, tenant engine.Tenant, work func()) error {
	turn := s.filters.turn(tenant)
	defer turn.end()
	err := turn.take(ctx)
	if err == nil {
		work()
	}
	return err
}
