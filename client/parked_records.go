package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/hookline/hookline/api"
)

const parkedRecordsPath = sourcePath + "/parked"

// ListParkedRecords lists the records that a source has parked: those that name forTenant, or all for "".
func (c *Client) ListParkedRecords(tenant api.Tenant, id api.SourceID, forTenant string) List[api.ParkedRow] {
	return newList[api.ParkedRow](c, params{"for_tenant": forTenant}, parkedRecordsPath, tenant, id)
}

// GetParkedRecord returns one whole.
func (c *Client) GetParkedRecord(ctx context.Context, tenant api.Tenant, id api.SourceID, number int64, options ...CallOption) (*api.ParkedRecord, error) {
	return call[api.ParkedRecord](ctx, c, newRequest(http.MethodGet, parkedRecordsPath+"/{number}", tenant, id, strconv.FormatInt(number, 10)), options)
}

// RetryParkedRecords has parked records judged again, by the source's present settings. One that is still unfit is parked anew.
func (c *Client) RetryParkedRecords(ctx context.Context, tenant api.Tenant, id api.SourceID, records api.ParkedSelection, options ...CallOption) (*api.ParkedResult, error) {
	return call[api.ParkedResult](ctx, c, newRequest(http.MethodPost, parkedRecordsPath+"/retry", tenant, id).withBody(records), options)
}

// DiscardParkedRecords deletes parked records.
func (c *Client) DiscardParkedRecords(ctx context.Context, tenant api.Tenant, id api.SourceID, records api.ParkedSelection, options ...CallOption) (*api.ParkedResult, error) {
	return call[api.ParkedResult](ctx, c, newRequest(http.MethodPost, parkedRecordsPath+"/discard", tenant, id).withBody(records), options)
}
