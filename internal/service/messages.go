package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

// Publish stores messages for the call's tenant, in order, all or none. Their data must be as
// package input returns it: it is not parsed again. Deliveries continue the context's trace.
func (c *Call) Publish(ctx context.Context, messages ...*engine.Message) ([]journal.Receipt, error) {
	if err := c.allow(Publish); err != nil { // begin would allocate a context, of which the store needs nothing here
		return nil, err
	}
	if c.tenant == "" {
		return nil, errNoTenant
	}
	for _, m := range messages {
		m.Tenant = c.tenant
		if err := cmp.Or(m.Validate(), input.CheckSize(m.Data, c.service.maxPayload)); err != nil {
			return nil, err
		}
	}
	return c.service.publish(ctx, messages)
}

func (s *Service) publish(ctx context.Context, messages []*engine.Message) ([]journal.Receipt, error) {
	if len(messages) == 0 {
		return nil, nil
	}
	started := time.Now()
	ctx, span := s.instruments.startPublish(ctx, messages)
	receipts, err := s.store.Journal.Publish(ctx, messages...)
	endPublish(span, messages, receipts, err)
	if err == nil {
		s.instruments.publishDuration.Record(ctx, time.Since(started).Seconds())
	}
	return receipts, err
}

// Messages lists the tenant's messages.
func (c *Call) Messages(ctx context.Context, filter query.MessageFilter, paging engine.Paging) (*engine.List[*engine.Message], error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPeriod(filter.Period), engine.ValidateLabel("idempotency_key", filter.IdempotencyKey),
		engine.ValidateLabel("ordering_key", filter.OrderingKey), checkTypePattern(filter.Type), checkAbout(filter.About)); err != nil {
		return nil, err
	}
	filter.Allowed = c.sees
	list, err := c.service.store.Query.Messages(ctx, c.tenant, filter, paging)
	if err != nil {
		return nil, err
	}
	for _, m := range list.Items {
		c.maskData(m)
	}
	return list, nil
}

// FindMessage returns the message that has this id or, for a text that is no id, this idempotency key.
func (c *Call) FindMessage(ctx context.Context, name string) (*engine.Message, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	var id engine.MessageID
	if id.UnmarshalText([]byte(name)) != nil {
		if name == "" || engine.ValidateLabel("", name) != nil {
			return nil, engine.ErrNotFound
		}
		_, first, err := c.service.store.Journal.FirstUse(ctx, c.tenant, name)
		if err != nil {
			return nil, err
		}
		id = first.ID
	}
	return c.message(ctx, id)
}

func (c *Call) message(ctx context.Context, id engine.MessageID) (*engine.Message, error) {
	m, err := c.service.store.Query.Message(ctx, c.tenant, id)
	if err != nil {
		return nil, err
	}
	if !c.sees.Allow(m.Type) {
		return nil, engine.ErrNotFound
	}
	c.maskData(m)
	return m, nil
}

const maxAboutTypes = 100

func checkAbout(about query.About) error {
	if len(about.Types) > maxAboutTypes || slices.ContainsFunc(about.Types, func(t engine.MessageType) bool { return !t.Valid() }) {
		return input.Invalid("event_types", `list up to %d types without wildcards, such as "invoice.paid"`, maxAboutTypes)
	}
	if about.Channel == "" {
		return nil
	}
	return about.Channel.Validate("channel")
}

func checkTypePattern(pattern engine.TypePattern) error {
	if pattern != "" && engine.ValidateTypePatterns("type", []engine.TypePattern{pattern}) != nil {
		return input.Invalid("type", `use one type or pattern, such as "invoice.paid" or "invoice.*"`)
	}
	return nil
}

// Message returns a message and the first of its deliveries.
func (c *Call) Message(ctx context.Context, id engine.MessageID) (*engine.Message, *engine.List[Delivery], error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, nil, err
	}
	m, err := c.message(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	deliveries, err := c.service.store.Query.MessageDeliveries(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	return m, c.explain(ctx, deliveries), nil
}

// MessageTenant returns the tenant that has a message.
func (c *Call) MessageTenant(ctx context.Context, id engine.MessageID) (engine.Tenant, error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return "", err
	}
	return c.service.store.Query.MessageTenant(ctx, id)
}

// ErasePayload erases a message's data and the responses to it, and cancels its pending deliveries.
func (c *Call) ErasePayload(ctx context.Context, id engine.MessageID) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	deed := engine.Deed{Action: engine.AuditAction(engine.EventMessageErased), Tenant: c.tenant, Object: id.String()}
	return c.service.store.Journal.ErasePayload(ctx, c.tenant, id, catalog.Entry(ctx, deed))
}
