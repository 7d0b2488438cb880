package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/hookline/hookline/engine"
)

// ErrNoEndpoint means that a name is neither an id, nor the external id of one of the tenant's endpoints.
var ErrNoEndpoint = fmt.Errorf("no endpoint has this external id: %w", engine.ErrNotFound)

// EndpointID returns the id that a name stands for: itself if it has the form of one, or else that of the endpoint with this former or external id.
// It keeps no turn, so that the use case which follows takes one of its own kind.
func (c *Call) EndpointID(ctx context.Context, name string) (id engine.EndpointID, err error) {
	if err := c.allow(Read); err != nil || id.UnmarshalText([]byte(name)) == nil {
		return id, err
	}
	if c.tenant == "" || name == "" || engine.ValidateLabel("external_id", name) != nil {
		return id, ErrNoEndpoint
	}
	if c.endTurn == nil {
		done, err := c.service.turns[readTurn].take(ctx, string(c.tenant))
		if err != nil {
			return id, err
		}
		defer done()
	}
	if id, err = c.service.store.Query.EndpointNamed(ctx, c.tenant, name); errors.Is(err, engine.ErrNotFound) {
		return id, ErrNoEndpoint
	}
	return id, err
}
