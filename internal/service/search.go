package service

import (
	"cmp"
	"context"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// Tenants lists the tenants.
func (c *Call) Tenants(ctx context.Context, filter query.TenantFilter, paging engine.Paging) (*engine.List[query.TenantSummary], error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	filter.Text = strings.TrimSpace(filter.Text)
	if err := cmp.Or(err, engine.ValidateLabel("q", filter.Text), checkFilter("sort", api.TenantSort(filter.Sort))); err != nil {
		return nil, err
	}
	return c.service.store.Query.Tenants(ctx, filter, paging)
}

// Search finds what a text names, in the call's tenant or in all.
func (c *Call) Search(ctx context.Context, text string) (*query.Found, error) {
	ctx, err := c.beginAcross(ctx, Read)
	search, invalid := engine.ParseSearch("q", text)
	if err := cmp.Or(err, invalid); err != nil {
		return nil, err
	}
	found, err := c.service.store.Query.Search(ctx, c.tenant, &search)
	if err != nil {
		return nil, err
	}
	found.Messages = withoutHidden(c, found.Messages, func(m *engine.Message) engine.MessageType { return m.Type })
	return found, nil
}
