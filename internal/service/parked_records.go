package service

import (
	"cmp"
	"context"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// beginAtSource opens a use case about one of the tenant's sources.
func (c *Call) beginAtSource(ctx context.Context, action Action, id engine.SourceID) (context.Context, error) {
	ctx, err := c.begin(ctx, action)
	if err != nil {
		return ctx, err
	}
	_, err = c.service.store.Catalog.Source(ctx, c.tenant, id)
	return ctx, err
}

// ParkedRecords lists what a source has parked: a tenant's records, or all for "".
func (c *Call) ParkedRecords(ctx context.Context, id engine.SourceID, tenant string, paging engine.Paging) (*engine.List[engine.ParkedRow], error) {
	ctx, err := c.beginAtSource(ctx, Inspect, id)
	if err := cmp.Or(err, engine.ValidateLabel("tenant", tenant)); err != nil {
		return nil, err
	}
	return c.service.store.Catalog.ParkedRecords(ctx, id, tenant, paging)
}

// ParkedRecord returns one whole. A key without payloads gets masks for its body and the values of its headers.
func (c *Call) ParkedRecord(ctx context.Context, id engine.SourceID, number int64) (*engine.HeldRecord, error) {
	ctx, err := c.beginAtSource(ctx, Inspect, id)
	if err != nil {
		return nil, err
	}
	record, err := c.service.store.Catalog.ParkedRecord(ctx, id, number)
	if err == nil && !c.caller.seesPayloads() {
		record.Body = []byte(api.Mask)
		for i := range record.Headers {
			record.Headers[i].Value = api.Mask
		}
	}
	return record, err
}

// ChangeParkedRecords retries or discards what a source has parked.
func (c *Call) ChangeParkedRecords(ctx context.Context, id engine.SourceID, action engine.ParkedAction, rows api.ParkedSelection) (engine.ParkedResult, error) {
	ctx, err := c.beginAtSource(ctx, Administer, id)
	if err := cmp.Or(err, checkParkedSelection(rows)); err != nil {
		return engine.ParkedResult{}, err
	}
	return c.service.store.Catalog.ChangeParkedRecords(ctx, id, engine.ParkedChange{Action: action, Numbers: rows.Numbers, Tenant: rows.Tenant})
}
