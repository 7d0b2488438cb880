package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

const (
	replaysPath = endpointPath + "/replays"
	replayPath  = replaysPath + "/{replay_id}"
)

// StartReplay sends past messages to an endpoint. With DryRun, the result has only what CountReplay returns.
func (c *Client) StartReplay(ctx context.Context, tenant api.Tenant, endpoint api.EndpointID, replay api.ReplayRequest, options ...CallOption) (*api.Replay, error) {
	return call[api.Replay](ctx, c, newRequest(http.MethodPost, replaysPath, tenant, endpoint).withBody(replay).repeated(withKey), options)
}

// CountReplay makes a dry run.
func (c *Client) CountReplay(ctx context.Context, tenant api.Tenant, endpoint api.EndpointID, replay api.ReplayRequest, options ...CallOption) (*api.ReplayCount, error) {
	replay.DryRun = true
	return call[api.ReplayCount](ctx, c, newRequest(http.MethodPost, replaysPath, tenant, endpoint).withBody(replay).repeated(harmless), options)
}

// ListReplays lists an endpoint's replays.
func (c *Client) ListReplays(tenant api.Tenant, endpoint api.EndpointID) List[api.Replay] {
	return newList[api.Replay](c, nil, replaysPath, tenant, endpoint)
}

// GetReplay returns a replay's progress.
func (c *Client) GetReplay(ctx context.Context, tenant api.Tenant, endpoint api.EndpointID, id api.ReplayID, options ...CallOption) (*api.Replay, error) {
	return call[api.Replay](ctx, c, newRequest(http.MethodGet, replayPath, tenant, endpoint, id), options)
}

// CancelReplay cancels a replay and its pending deliveries.
func (c *Client) CancelReplay(ctx context.Context, tenant api.Tenant, endpoint api.EndpointID, id api.ReplayID, options ...CallOption) (*api.Replay, error) {
	return call[api.Replay](ctx, c, newRequest(http.MethodDelete, replayPath, tenant, endpoint, id), options)
}

// ListReplayDeliveries lists the deliveries that a replay has made: all, or those of one status.
func (c *Client) ListReplayDeliveries(tenant api.Tenant, endpoint api.EndpointID, id api.ReplayID, status api.DeliveryStatus) List[api.Delivery] {
	return newList[api.Delivery](c, params{"status": string(status)}, replayPath+"/deliveries", tenant, endpoint, id)
}
