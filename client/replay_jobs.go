package client

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
)

const (
	jobsPath       = "/v1/tenants/{tenant}/replays"
	globalJobsPath = "/v1/replays"
)

// StartReplayJob sends past messages to many endpoints of a tenant.
func (c *Client) StartReplayJob(ctx context.Context, tenant api.Tenant, job api.ReplayJobRequest, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodPost, jobsPath, tenant).withBody(job).repeated(withKey), options)
}

// CountReplayJob makes a dry run of a tenant's job.
func (c *Client) CountReplayJob(ctx context.Context, tenant api.Tenant, job api.ReplayJobRequest, options ...CallOption) (*api.ReplayJobCount, error) {
	job.DryRun = true
	return call[api.ReplayJobCount](ctx, c, newRequest(http.MethodPost, jobsPath, tenant).withBody(job).repeated(harmless), options)
}

// ListReplayJobs lists the jobs of a tenant, without their progress.
func (c *Client) ListReplayJobs(tenant api.Tenant) List[api.ReplayTerms] {
	return newList[api.ReplayTerms](c, nil, jobsPath, tenant)
}

// GetReplayJob returns the progress of a tenant's job.
func (c *Client) GetReplayJob(ctx context.Context, tenant api.Tenant, id api.ReplayID, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodGet, jobsPath+"/{id}", tenant, id), options)
}

// CancelReplayJob stops a tenant's job, and cancels its replays.
func (c *Client) CancelReplayJob(ctx context.Context, tenant api.Tenant, id api.ReplayID, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodDelete, jobsPath+"/{id}", tenant, id), options)
}

// ListReplaysOfJob lists the replays that a tenant's job has requested.
func (c *Client) ListReplaysOfJob(tenant api.Tenant, id api.ReplayID) List[api.Replay] {
	return newList[api.Replay](c, nil, jobsPath+"/{id}/replays", tenant, id)
}

// StartGlobalReplayJob sends past messages to many endpoints of all tenants.
func (c *Client) StartGlobalReplayJob(ctx context.Context, job api.ReplayJobRequest, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodPost, globalJobsPath).withBody(job).repeated(withKey), options)
}

// CountGlobalReplayJob makes a dry run of a job across tenants.
func (c *Client) CountGlobalReplayJob(ctx context.Context, job api.ReplayJobRequest, options ...CallOption) (*api.ReplayJobCount, error) {
	job.DryRun = true
	return call[api.ReplayJobCount](ctx, c, newRequest(http.MethodPost, globalJobsPath).withBody(job).repeated(harmless), options)
}

// ListGlobalReplayJobs lists the jobs across tenants, without their progress.
func (c *Client) ListGlobalReplayJobs() List[api.ReplayTerms] {
	return newList[api.ReplayTerms](c, nil, globalJobsPath)
}

// GetGlobalReplayJob returns the progress of a job across tenants.
func (c *Client) GetGlobalReplayJob(ctx context.Context, id api.ReplayID, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodGet, globalJobsPath+"/{id}", id), options)
}

// CancelGlobalReplayJob stops a job across tenants, and cancels its replays.
func (c *Client) CancelGlobalReplayJob(ctx context.Context, id api.ReplayID, options ...CallOption) (*api.ReplayJob, error) {
	return call[api.ReplayJob](ctx, c, newRequest(http.MethodDelete, globalJobsPath+"/{id}", id), options)
}

// ListReplaysOfGlobalJob lists the replays that a job across tenants has requested.
func (c *Client) ListReplaysOfGlobalJob(id api.ReplayID) List[api.Replay] {
	return newList[api.Replay](c, nil, globalJobsPath+"/{id}/replays", id)
}
