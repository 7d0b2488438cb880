package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
)

const pingType = "test.ping"

// Ping sends one test request now, and records nothing. The type and the data, which is JSON, have defaults:
// that of the data is the type's example.
func (c *Call) Ping(ctx context.Context, id engine.EndpointID, messageType engine.MessageType, data []byte) (engine.Attempt, error) {
	ctx, err := c.begin(ctx, Ping)
	if err != nil {
		return engine.Attempt{}, err
	}
	e, err := c.service.store.Query.Endpoint(ctx, c.tenant, id)
	if err != nil {
		return engine.Attempt{}, err
	}
	m := &engine.Message{
		ID: engine.MessageID(uuid.Must(uuid.NewV7())), Tenant: e.Tenant, Type: cmp.Or(messageType, pingType),
		Timestamp: time.Now().UTC().Truncate(time.Microsecond), Data: data,
	}
	if m.Data == nil && messageType != "" {
		if m.Data, err = c.exampleOf(ctx, messageType); err != nil {
			return engine.Attempt{}, err
		}
	}
	if m.Data == nil {
		m.Data = fmt.Appendf(nil, `{"endpoint_id":"%s"}`, e.ID)
	}
	if err := cmp.Or(m.Validate(), input.CheckSize(m.Data, c.service.maxPayload), input.CheckDepth("data", m.Data)); err != nil {
		return engine.Attempt{}, err
	}
	done, err := c.service.turns[pingTurn].take(ctx, string(e.Tenant))
	if err != nil {
		return engine.Attempt{}, err
	}
	defer done()
	return c.service.deliverer.Ping(ctx, e, m), nil
}
