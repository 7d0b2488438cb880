package service

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// Attempts lists those of an endpoint, or of a message.
func (c *Call) Attempts(ctx context.Context, filter query.AttemptFilter, paging engine.Paging) (*engine.List[*query.LoggedAttempt], error) {
	ctx, err := c.begin(ctx, Read)
	if err := cmp.Or(err, checkPeriod(filter.Period), checkAbout(filter.About)); err != nil {
		return nil, err
	}
	filter.Allowed = c.sees
	list, err := c.service.store.Query.Attempts(ctx, c.tenant, filter, paging)
	if err != nil {
		return nil, err
	}
	for _, a := range list.Items {
		c.maskAnswers(&a.Delivery)
	}
	return list, nil
}

// Attempt returns the attempt of a message that has a position in the log.
func (c *Call) Attempt(ctx context.Context, id engine.MessageID, position engine.Position) (*query.LoggedAttempt, error) {
	list, err := c.Attempts(ctx, query.AttemptFilter{Message: id, Position: position}, engine.Paging{Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 || list.Items[0].Position != position {
		return nil, engine.ErrNotFound
	}
	return list.Items[0], nil
}

// EraseResponse erases what a receiver answered to one attempt.
func (c *Call) EraseResponse(ctx context.Context, id engine.MessageID, position engine.Position) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	a, err := c.Attempt(ctx, id, position)
	if err != nil {
		return err
	}
	return c.service.store.Control.EraseResponse(ctx, c.tenant, a)
}
