package service

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/input"
)

// Intake takes one webhook for a source. The source's secret stands in for a key, so it has no Caller.
type Intake struct {
	service *Service
	source  *catalog.Source
}

// OpenIntake finds a source that has its secret, before the webhook's body is read.
func (s *Service) OpenIntake(ctx context.Context, id engine.SourceID) (Intake, error) {
	done, err := s.turns[sourceTurn].take(ctx, id.String())
	if err != nil {
		return Intake{}, err
	}
	defer done()
	source, err := s.sources.find(ctx, id)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return Intake{}, ErrNoSource
	case err == nil && source.Secret == "":
		return Intake{}, ErrNotConfigured
	default:
		return Intake{s, source}, err
	}
}

// Tenant returns the source's tenant.
func (i Intake) Tenant() engine.Tenant { return i.source.Tenant }

// Receive verifies a webhook and publishes it. It keeps nothing that points into the body.
func (i Intake) Receive(ctx context.Context, webhook engine.Inbound) (_ engine.MessageType, receipt journal.Receipt, err error) {
	if err := i.source.Verify(webhook, time.Now()); err != nil {
		return "", receipt, &UnverifiedError{err}
	}
	if webhook.Body, err = inboundData(webhook.Body); err != nil {
		return "", receipt, err
	}
	m := i.source.Message(webhook, time.Now())
	receipts, err := i.service.publish(ctx, []*engine.Message{m})
	switch {
	case errors.Is(err, engine.ErrIdempotencyConflict):
		// The id decides. Senders change a body between tries, and a refusal would only make them try again.
		receipt, err = i.service.store.Journal.FirstUse(ctx, m.Tenant, m.IdempotencyKey)
	case err == nil:
		receipt = receipts[0]
	}
	return m.Type, receipt, err
}

// inboundData returns a copy of a verified body, as a message's data.
func inboundData(body []byte) ([]byte, error) {
	data, err := input.Text(body)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("payload=")) { // what GitHub sends unless it is told otherwise
		return nil, ErrFormBody
	}
	if err := input.CheckSyntax(data); err != nil {
		return nil, err
	}
	return bytes.Clone(data), input.CheckDepth("body", data)
}
