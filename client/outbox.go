package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// ListParkedRows lists the parked rows of the SQL outbox: a tenant's, or all for "".
func (c *Client) ListParkedRows(tenant string) List[api.ParkedRow] {
	return newList[api.ParkedRow](c, params{"tenant": tenant}, "/v1/outbox/parked")
}

// RetryParkedRows has parked rows judged again. One that is still unfit is parked anew.
func (c *Client) RetryParkedRows(ctx context.Context, retry api.ParkedRetry, options ...CallOption) (*api.ParkedResult, error) {
	return call[api.ParkedResult](ctx, c, newRequest(http.MethodPost, "/v1/outbox/parked/retry").withBody(retry), options)
}

// DiscardParkedRows deletes parked rows.
func (c *Client) DiscardParkedRows(ctx context.Context, rows api.ParkedSelection, options ...CallOption) (*api.ParkedResult, error) {
	return call[api.ParkedResult](ctx, c, newRequest(http.MethodPost, "/v1/outbox/parked/discard").withBody(rows), options)
}
