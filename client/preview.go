package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

// PreviewRequest returns the request that an endpoint would be sent, and sends nothing. That its transform fails on the message is a result, and not an error.
func (c *Client) PreviewRequest(ctx context.Context, tenant api.Tenant, id api.EndpointID, preview api.PreviewRequest, options ...CallOption) (*api.Preview, error) {
	r := newRequest(http.MethodPost, endpointPath+"/preview", tenant, id).repeated(harmless)
	if data := preview.Data; data == nil {
		r.body = r.encode(preview)
	} else {
		preview.Data = dataMark
		r.body = r.encodeAround(preview, "data", data)
	}
	return call[api.Preview](ctx, c, r, options)
}
