package journal

import (
	"context"

	"github.com/hookline/hookline/engine"
)

// The work of a transform that needs no turn, so that a plain one never waits for the costly
// ones of other tenants. It is of the order of what sending the message takes anyway.
const (
	ownTransformWork     = 200 * engine.WorkMicrosecond
	ownTransformWorkEach = 16 // for each byte of data
	maxOwnTransformWork  = 2 * engine.WorkMillisecond
)

// Reshape applies an endpoint's transform, if it has one. Compiling it and costly
// work wait for the turn of the message's tenant. It fails only if ctx ends first.
func (s *Store) Reshape(ctx context.Context, source string, m *engine.Message) (engine.Reshaped, error) {
	if source == "" {
		return engine.Reshaped{Message: m}, nil
	}
	turn := s.filters.turn(m.Tenant)
	defer turn.end()
	compiled, err := s.filters.compiled(ctx, turn, expression{source: source, isTransform: true})
	if err != nil {
		return engine.Reshaped{}, err
	}
	if compiled.err != nil {
		return engine.Unshaped(m, compiled.err), nil
	}
	budget := min(ownTransformWork+ownTransformWorkEach*engine.Work(len(m.Data)), maxOwnTransformWork)
	if reshaped, overBudget := compiled.transform.Reshape(m, budget); overBudget == nil {
		return reshaped, nil
	}
	if err := turn.take(ctx); err != nil {
		return engine.Reshaped{}, err
	}
	return compiled.transform.Reshape(m, engine.MaxFilterWork)
}
