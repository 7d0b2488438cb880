package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/hookline/hookline/api"
)

// GetSentRequest returns the request of a delivery's attempt, or for zero of its last, as it was signed.
func (c *Client) GetSentRequest(ctx context.Context, tenant api.Tenant, endpoint api.EndpointID, delivery api.DeliveryID, attempt int, options ...CallOption) (*api.SentRequest, error) {
	r := newRequest(http.MethodGet, endpointPath+"/deliveries/{delivery_id}/request", tenant, endpoint, delivery)
	if attempt != 0 {
		r = r.withQuery(params{"attempt": strconv.Itoa(attempt)}.query())
	}
	return call[api.SentRequest](ctx, c, r, options)
}
