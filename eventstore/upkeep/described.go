package upkeep

import (
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// described returns e with the name and the last error, which the searches for what to announce do not read.
// A notice is worth sending without them, so it does not fail.
func (s *Store) described(ctx context.Context, e engine.Endpoint) *engine.Endpoint {
	if whole, err := pg.OneByIndex(ctx, s.db, s.db.ScanEndpoint, pg.SelectEndpoints+`WHERE e.id = $1`, e.ID); err == nil {
		e.Name, e.Circuit.LastError = whole.Name, whole.Circuit.LastError
	}
	return &e
}
