package eventstore

import (
	"context"
	"errors"

	"github.com/hookline/hookline/engine"
)

// What a pass reads at once of the payloads that are not cached.
const filterReadAhead, filterReadAheadBytes = 256, 512 << 10

// filterPass gives filters the data of one tenant's stored messages, in log order.
type filterPass struct {
	store  *Store
	tenant engine.Tenant
	turn   *filterTurn
	read   map[engine.Position][]byte
}

// filterPass returns one that must be ended.
func (s *Store) filterPass(tenant engine.Tenant) *filterPass {
	return &filterPass{store: s, tenant: tenant, turn: s.filters.turn(tenant)}
}

func (p *filterPass) end() { p.turn.end() }

// input returns the first of the messages, or nil if it is erased. The others will be asked for next.
func (p *filterPass) input(ctx context.Context, messages []loggedMessage) (*engine.FilterInput, error) {
	first := &messages[0]
	data, known := p.read[first.Position]
	if m := p.store.cache.get(first.ID); m != nil {
		data = m.Data
	} else if !known {
		p.turn.end()
		positions := make([]int64, min(len(messages), filterReadAhead))
		for i := range positions {
			positions[i] = int64(messages[i].Position)
		}
		loaded, err := p.store.loadMessages(ctx, p.tenant, positions, filterReadAheadBytes)
		if err != nil {
			return nil, err
		}
		p.read = make(map[engine.Position][]byte, len(loaded))
		for _, m := range loaded {
			p.read[m.Position] = m.Data
		}
		data = p.read[first.Position]
	}
	if data == nil {
		return nil, nil
	}
	return engine.NewFilterInput(first.Type, data), nil
}

// filterResult is what Filter.Matches gave.
type filterResult struct {
	passes bool
	err    error
}

// matches evaluates a filter within the budget or, beyond that, in the tenant's turn.
func (p *filterPass) matches(ctx context.Context, source string, input *engine.FilterInput, budget *engine.Work) (result filterResult, err error) {
	filter, err := p.store.filters.compiled(ctx, p.turn, source)
	if err != nil {
		return result, err
	}
	if result.passes, result.err = filter.matchesWithin(input, budget); !errors.Is(result.err, engine.ErrOverBudget) {
		return result, nil
	}
	if err = p.turn.take(ctx); err == nil {
		result.passes, result.err = filter.matches(input)
	}
	return result, err
}
