package service

import (
	"cmp"
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/input"
)

// SourceFields are what may be set of a source.
type SourceFields struct {
	engine.SourceSettings
	// A secret stays as it is if it is the mask.
	Secret, SecondSecret string
	BrokerSecrets        engine.BrokerSecrets
}

// FieldsOfSource returns a source's present fields, with masks for its secrets.
func FieldsOfSource(s engine.Source) SourceFields {
	s.MaskSecrets()
	return SourceFields{s.SourceSettings, string(s.Secret), string(s.SecondSecret), s.BrokerSecrets}
}

func (f *SourceFields) apply(s *engine.Source, checkBroker func(*engine.Source) error) error {
	before := *s
	s.SourceSettings = f.SourceSettings
	if !s.ID.IsZero() && s.HasBroker() != before.HasBroker() {
		return input.Invalid("broker", "a source has one from its creation, or never: create another source")
	}
	if err := cmp.Or(s.SetSecrets(f.Secret, f.SecondSecret), s.SetBrokerSecrets(f.BrokerSecrets, &before.Broker)); err != nil {
		return err
	}
	s.FollowPreset(&before)
	s.Broker.FollowStart(&before.Broker, time.Now())
	before.Broker.Paused = s.Broker.Paused // a node without the driver can still pause it
	if err := s.Validate(); err != nil || (s.Broker == before.Broker && s.BrokerSecrets == before.BrokerSecrets) {
		return err
	}
	return checkBroker(s)
}

// CreateSource makes a source, whose secret may follow later.
func (c *Call) CreateSource(ctx context.Context, fields SourceFields) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Administer)
	draft := &engine.Source{Tenant: c.tenant}
	if err := cmp.Or(err, fields.apply(draft, c.service.checkBroker)); err != nil {
		return nil, err
	}
	if err := c.requireTenant(ctx); err != nil {
		return nil, err
	}
	source, err := c.service.store.Catalog.CreateSource(ctx, draft)
	if err == nil {
		source.MaskSecrets()
	}
	return source, err
}

// Sources lists the tenant's sources.
func (c *Call) Sources(ctx context.Context, paging engine.Paging) (*engine.List[*catalog.Source], error) {
	ctx, err := c.begin(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	list, err := c.service.store.Catalog.Sources(ctx, c.tenant, paging)
	if err != nil {
		return nil, err
	}
	for _, s := range list.Items {
		s.MaskSecrets()
	}
	return list, c.service.store.Catalog.AddActivity(ctx, list.Items...)
}

// Source returns one of the tenant's sources.
func (c *Call) Source(ctx context.Context, id engine.SourceID) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	source, err := c.service.store.Catalog.Source(ctx, c.tenant, id)
	return c.shownSource(ctx, source, err)
}

// UpdateSource lets edit change the present fields. It is called again if they have changed meanwhile.
func (c *Call) UpdateSource(ctx context.Context, id engine.SourceID, edit func(*SourceFields) error) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return nil, err
	}
	source, err := c.service.store.Catalog.UpdateSource(ctx, c.tenant, id, func(s *engine.Source) error {
		fields := FieldsOfSource(*s)
		if err := edit(&fields); err != nil {
			return err
		}
		return fields.apply(s, c.service.checkBroker)
	})
	return c.shownSource(ctx, source, err)
}

// DeleteSource deletes a source, whose messages stay.
func (c *Call) DeleteSource(ctx context.Context, id engine.SourceID) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	return c.service.store.Catalog.DeleteSource(ctx, c.tenant, id)
}

// shownSource masks a source, and adds its activity.
func (c *Call) shownSource(ctx context.Context, s *catalog.Source, err error) (*catalog.Source, error) {
	if err != nil {
		return nil, err
	}
	s.MaskSecrets()
	return s, c.service.store.Catalog.AddActivity(ctx, s)
}
