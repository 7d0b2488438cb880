package service

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/engine"
)

// SentRequest is the request of one attempt.
type SentRequest struct {
	*engine.SentRequest
	MessageID engine.MessageID
	Attempt   int
}

// SentRequest makes again the request of a delivery's attempt, or for zero of its last. That of an erased message is not found.
// Only a caller who could have it sent again gets its signatures.
func (c *Call) SentRequest(ctx context.Context, endpoint engine.EndpointID, delivery engine.DeliveryID, attempt int) (*SentRequest, error) {
	ctx, err := c.begin(ctx, ReadRequest)
	if err != nil {
		return nil, err
	}
	sent, err := c.service.store.Query.SentRequest(ctx, c.tenant, endpoint, delivery, attempt)
	if err != nil {
		return nil, err
	}
	m, err := c.service.store.Query.Message(ctx, c.tenant, sent.MessageID)
	if err != nil {
		return nil, err
	}
	if m.Data == nil || !c.sees.Allow(m.Type) {
		return nil, engine.ErrNotFound
	}
	reshaped, err := c.service.store.Journal.Reshape(ctx, sent.Endpoint.Transform, m)
	if err != nil || reshaped.Message == nil { // a later version may refuse what an earlier one ran
		return nil, cmp.Or(err, engine.ErrNotFound)
	}
	request, err := sent.Request(reshaped.Message, c.caller.may(Manage, c.tenant) == nil)
	return &SentRequest{request, m.ID, sent.Attempt}, err
}
