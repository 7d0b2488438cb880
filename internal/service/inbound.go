package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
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

// Answer is what a sender is told of a request that was not refused.
type Answer struct {
	// Status is that of the source's choice, or zero.
	Status int
	// Silent says that there is to be no body. Else it holds Challenge or, without one, the receipt.
	Silent    bool
	Challenge string
	Type      engine.MessageType
	Receipt   journal.Receipt
}

func (s *Service) findSource(ctx context.Context, id engine.SourceID) (*catalog.Source, error) {
	done, err := s.turns[sourceTurn].take(ctx, id.String())
	if err != nil {
		return nil, err
	}
	defer done()
	source, err := s.sources.find(ctx, id)
	if errors.Is(err, engine.ErrNotFound) || (err == nil && source.HasBroker()) {
		return nil, ErrNoSource
	}
	return source, err
}

// CheckSource returns nil if a source exists. It asks for no secret: some senders show theirs only after this check.
func (s *Service) CheckSource(ctx context.Context, id engine.SourceID) error {
	_, err := s.findSource(ctx, id)
	return err
}

// OpenIntake finds a source that has its secret, before the webhook's body is read.
func (s *Service) OpenIntake(ctx context.Context, id engine.SourceID) (Intake, error) {
	source, err := s.findSource(ctx, id)
	if err == nil && source.Secret == "" {
		return Intake{}, ErrNotConfigured
	}
	return Intake{s, source}, err
}

// NoteRefusal keeps a source's last refusal. An id that was made up takes no room.
func (s *Service) NoteRefusal(id engine.SourceID, refusal catalog.Refusal) {
	if s.sources.known.Contains(id) {
		s.store.Catalog.NoteActivity(id, catalog.SourceActivity{RefusedAt: storedNow(), Refusal: refusal})
	}
}

// storedNow is as precise as Postgres, so that a time reads the same before and after it is stored.
func storedNow() time.Time { return time.Now().Truncate(time.Microsecond) }

// Tenant returns the source's tenant.
func (i Intake) Tenant() engine.Tenant { return i.source.Tenant }

// Receive verifies a webhook and, unless it is a handshake, publishes it. It keeps nothing that points into the body.
func (i Intake) Receive(ctx context.Context, webhook engine.Inbound) (answer Answer, err error) {
	if i.source.IsProbe(webhook) {
		return Answer{Status: http.StatusOK, Silent: true}, nil
	}
	if err := i.verify(ctx, webhook); err != nil {
		return answer, err
	}
	var isForm bool
	if webhook.Body, isForm, err = i.data(webhook); err != nil {
		return answer, err
	}
	if challenge := i.source.Challenge(webhook); challenge != "" {
		answer = Answer{Status: http.StatusOK, Challenge: challenge}
	} else {
		answer = Answer{Status: i.source.SuccessStatus, Silent: isForm && i.source.WantsSilence()}
		answer.Type, answer.Receipt, err = i.publish(ctx, i.source.Message(webhook, time.Now()))
	}
	if err == nil {
		i.service.store.Catalog.NoteActivity(i.source.ID, catalog.SourceActivity{AcceptedAt: storedNow()})
	}
	return answer, err
}

func (i Intake) verify(ctx context.Context, webhook engine.Inbound) error {
	if webhook.Compressed != nil { // it may cost a thousand times what a stranger has sent
		done, err := i.service.turns[sourceTurn].take(ctx, i.source.ID.String())
		if err != nil {
			return err
		}
		defer done()
	}
	if err := i.source.Verify(webhook, time.Now()); err != nil {
		return &UnverifiedError{err}
	}
	return nil
}

// data returns a copy of a verified body, as a message's data.
func (i Intake) data(webhook engine.Inbound) (data []byte, isForm bool, err error) {
	if data, err = input.Text(webhook.Body); err != nil {
		return nil, false, err
	}
	if isForm = input.IsForm(webhook.Header.Get("Content-Type"), data); isForm {
		if data, err = input.Form(data); int64(len(data)) > i.service.maxPayload {
			err = ErrFormTooLarge
		}
	} else {
		data, err = bytes.Clone(data), input.CheckSyntax(data)
	}
	if err != nil {
		return nil, false, err
	}
	return data, isForm, input.CheckDepth("body", data)
}

// publish answers a repeat with the first message's type and receipt.
func (i Intake) publish(ctx context.Context, m *engine.Message) (engine.MessageType, journal.Receipt, error) {
	receipts, err := i.service.publish(ctx, []*engine.Message{m})
	switch {
	case errors.Is(err, engine.ErrIdempotencyConflict):
		// The id decides. Senders change a body between tries, and a refusal would only make them try again.
		first, receipt, err := i.service.store.Journal.FirstUse(ctx, m.Tenant, m.IdempotencyKey)
		return cmp.Or(first, m.Type), receipt, err
	case err != nil:
		return "", journal.Receipt{}, err
	default:
		return m.Type, receipts[0], nil
	}
}
