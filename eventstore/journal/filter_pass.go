package journal

import (
	"cmp"
	"context"
	"errors"

	"github.com/hookline/hookline/engine"
)

// What a pass reads at once of the payloads that are not cached.
const filterReadAhead, filterReadAheadBytes = 256, 512 << 10

// FilterPass gives filters the data of one tenant's stored messages, in log order.
type FilterPass struct {
	store  *Store
	tenant engine.Tenant
	turn   *filterTurn
	read   map[engine.Position]*engine.Message
	// budget is the work that needs no turn, so that a tenant with plain filters never waits for the costly ones of others.
	budget engine.Work
}

// BeginFilterPass returns a pass over so many messages at most.
func (s *Store) BeginFilterPass(tenant engine.Tenant, messages int) *FilterPass {
	return &FilterPass{store: s, tenant: tenant, turn: s.filters.turn(tenant), budget: ownWork + ownWorkEach*engine.Work(messages)}
}

// End must follow each pass.
func (p *FilterPass) End() { p.turn.end() }

// TakeTurn comes before an evaluation that the caller makes itself.
func (p *FilterPass) TakeTurn(ctx context.Context) error { return p.turn.take(ctx) }

// Input returns the first of the messages, or nil if it is erased. The others will be asked for next.
func (p *FilterPass) Input(ctx context.Context, messages []engine.LoggedMessage) (*engine.FilterInput, error) {
	first := &messages[0]
	m := cmp.Or(p.store.cache.get(first.ID), p.read[first.Position])
	if m == nil {
		p.turn.end()
		positions := make([]int64, min(len(messages), filterReadAhead))
		for i := range positions {
			positions[i] = int64(messages[i].Position)
		}
		loaded, err := p.store.loadMessages(ctx, p.tenant, positions, filterReadAheadBytes)
		if err != nil {
			return nil, err
		}
		p.read = make(map[engine.Position]*engine.Message, len(loaded))
		for _, each := range loaded {
			p.read[each.Position] = each
		}
		m = p.read[first.Position]
	}
	if m == nil {
		return nil, nil
	}
	return engine.NewFilterInput(m), nil
}

// FilterResult is what Filter.Matches gave.
type FilterResult struct {
	Passes bool
	Err    error
}

// Matches evaluates a filter within the budget or, beyond that, in the tenant's turn.
func (p *FilterPass) Matches(ctx context.Context, source string, input *engine.FilterInput) (result FilterResult, err error) {
	filter, err := p.store.filters.compiled(ctx, p.turn, expression{source: source})
	if err != nil {
		return result, err
	}
	if result.Passes, result.Err = filter.matchesWithin(input, &p.budget); !errors.Is(result.Err, engine.ErrOverBudget) {
		return result, nil
	}
	if err = p.turn.take(ctx); err == nil {
		result.Passes, result.Err = filter.matches(input)
	}
	return result, err
}
