package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

const (
	cancelPath   = endpointPath + "/deliveries/cancel"
	erasuresPath = tenantPath + "/erasures"
)

// CancelDeliveries cancels some of an endpoint's pending deliveries. With DryRun, the result has only Matched.
func (c *Client) CancelDeliveries(ctx context.Context, tenant api.Tenant, id api.EndpointID, chosen api.CancelRequest, options ...CallOption) (*api.Task, error) {
	return call[api.Task](ctx, c, newRequest(http.MethodPost, cancelPath, tenant, id).withBody(chosen).repeated(withKey), options)
}

// CountCancel makes a dry run of CancelDeliveries.
func (c *Client) CountCancel(ctx context.Context, tenant api.Tenant, id api.EndpointID, chosen api.CancelRequest, options ...CallOption) (*api.CancelCount, error) {
	chosen.DryRun = true
	return call[api.CancelCount](ctx, c, newRequest(http.MethodPost, cancelPath, tenant, id).withBody(chosen).repeated(harmless), options)
}

// SendNow closes an endpoint's breaker, and makes its retries due.
func (c *Client) SendNow(ctx context.Context, tenant api.Tenant, id api.EndpointID, options ...CallOption) (*api.Task, error) {
	return call[api.Task](ctx, c, newRequest(http.MethodPost, endpointPath+"/deliveries/send-now", tenant, id).repeated(withKey), options)
}

// EraseMessages erases the messages of an ordering key for good. With DryRun, the result has only Matched.
func (c *Client) EraseMessages(ctx context.Context, tenant api.Tenant, erasure api.ErasureRequest, options ...CallOption) (*api.Task, error) {
	return call[api.Task](ctx, c, newRequest(http.MethodPost, erasuresPath, tenant).withBody(erasure).repeated(withKey), options)
}

// CountErasure makes a dry run of EraseMessages.
func (c *Client) CountErasure(ctx context.Context, tenant api.Tenant, erasure api.ErasureRequest, options ...CallOption) (*api.ErasureCount, error) {
	erasure.DryRun = true
	return call[api.ErasureCount](ctx, c, newRequest(http.MethodPost, erasuresPath, tenant).withBody(erasure).repeated(harmless), options)
}

// GetTask returns the progress of a cancellation, a send-now or an erasure.
func (c *Client) GetTask(ctx context.Context, tenant api.Tenant, id api.TaskID, options ...CallOption) (*api.Task, error) {
	return call[api.Task](ctx, c, newRequest(http.MethodGet, tenantPath+"/tasks/{id}", tenant, id), options)
}
