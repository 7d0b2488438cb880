package service

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// SearchDeliveries lists those of the call's tenant, or of all, whatever tenant the search names.
func (c *Call) SearchDeliveries(ctx context.Context, search query.DeliverySearch, paging engine.Paging) (*engine.List[Delivery], error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err := cmp.Or(err, checkDeliveryFilter(search.DeliveryFilter), checkTypePattern(search.Type)); err != nil {
		return nil, err
	}
	search.Tenant, search.Allowed = c.tenant, c.sees
	list, err := c.service.store.Query.SearchDeliveries(ctx, search, paging)
	if err != nil {
		return nil, err
	}
	return c.explain(ctx, list), nil
}
