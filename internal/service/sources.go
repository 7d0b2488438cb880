package service

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// SourceFields are what may be set of a source.
type SourceFields struct {
	engine.SourceSettings
	// Secret stays as it is if it is the mask.
	Secret string
}

func (f *SourceFields) apply(s *engine.Source) error {
	s.SourceSettings = f.SourceSettings
	if err := s.SetSecret(f.Secret); err != nil {
		return err
	}
	return s.Validate()
}

// CreateSource makes a source, whose secret may follow later.
func (c *Call) CreateSource(ctx context.Context, fields SourceFields) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Administer)
	draft := &engine.Source{Tenant: c.tenant}
	if err := cmp.Or(err, fields.apply(draft)); err != nil {
		return nil, err
	}
	if err := c.requireTenant(ctx); err != nil {
		return nil, err
	}
	return maskSource(c.service.store.Catalog.CreateSource(ctx, draft))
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
		s.Secret = engine.Secret(s.MaskedSecret())
	}
	return list, nil
}

// Source returns one of the tenant's sources.
func (c *Call) Source(ctx context.Context, id engine.SourceID) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	return maskSource(c.service.store.Catalog.Source(ctx, c.tenant, id))
}

// UpdateSource lets edit change the present fields. It is called again if they have changed meanwhile.
func (c *Call) UpdateSource(ctx context.Context, id engine.SourceID, edit func(*SourceFields) error) (*catalog.Source, error) {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return nil, err
	}
	return maskSource(c.service.store.Catalog.UpdateSource(ctx, c.tenant, id, func(s *engine.Source) error {
		fields := SourceFields{s.SourceSettings, s.MaskedSecret()}
		if err := edit(&fields); err != nil {
			return err
		}
		return fields.apply(s)
	}))
}

// DeleteSource deletes a source, whose messages stay.
func (c *Call) DeleteSource(ctx context.Context, id engine.SourceID) error {
	ctx, err := c.begin(ctx, Administer)
	if err != nil {
		return err
	}
	return c.service.store.Catalog.DeleteSource(ctx, c.tenant, id)
}

func maskSource(s *catalog.Source, err error) (*catalog.Source, error) {
	if err != nil {
		return nil, err
	}
	s.Secret = engine.Secret(s.MaskedSecret())
	return s, nil
}
