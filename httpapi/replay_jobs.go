package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

type (
	tenantJobsInput struct {
		param.InTenant
		param.Paging
	}
	globalJobInput struct {
		ID string `path:"id"`
	}
	globalJobReplaysInput struct {
		param.Paging
		ID string `path:"id"`
	}
)

func (a *restAPI) routeReplayJobs() {
	const (
		ofTenant, global = tenantPath + "/replays", "/v1/replays"
		description      = "Requests a replay, with subscribed_only, for each selected endpoint that has something to be sent. " +
			"Disabled ones are left out, but resume revives those that were disabled as failing or exhausted. A dry run answers 200."
		cancelling = "It requests no more replays, and those that have not finished are cancelled."
	)
	replies := map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.ReplayJob](), http.StatusOK: reflect.TypeFor[api.ReplayJobCount]()}
	handleBody(a, route{
		method: http.MethodPost, path: ofTenant, action: service.Replay, timeout: dryRunTimeout, repeatable: true,
		id: "startReplayJob", tag: "Replays", summary: "Send past messages to many endpoints", description: description,
		status: http.StatusAccepted, replies: replies,
	}, startReplayJob[param.InTenant])
	handle(a, route{
		method: http.MethodGet, path: ofTenant, action: service.Read,
		id: "listReplayJobs", tag: "Replays", summary: "List the replay jobs",
	}, func(ctx context.Context, c *call, in *tenantJobsInput) (*reply[api.List[api.ReplayTerms]], error) {
		return listReplayJobs(ctx, c, &in.Paging)
	})
	handle(a, route{
		method: http.MethodGet, path: ofTenant + "/{id}", action: service.Read,
		id: "getReplayJob", tag: "Replays", summary: "Follow a replay job",
	}, func(ctx context.Context, c *call, in *param.Item) (*reply[api.ReplayJob], error) {
		return withReplayJob(ctx, in.ID, c.ReplayJob)
	})
	handle(a, route{
		method: http.MethodDelete, path: ofTenant + "/{id}", action: service.Manage,
		id: "cancelReplayJob", tag: "Replays", summary: "Cancel a replay job", description: cancelling,
	}, func(ctx context.Context, c *call, in *param.Item) (*reply[api.ReplayJob], error) {
		return withReplayJob(ctx, in.ID, c.CancelReplayJob)
	})
	handle(a, route{
		method: http.MethodGet, path: ofTenant + "/{id}/replays", action: service.Read,
		id: "listReplaysOfJob", tag: "Replays", summary: "List the replays of a job",
	}, func(ctx context.Context, c *call, in *listReplaysInput) (*reply[api.List[api.Replay]], error) {
		return listReplaysOfJob(ctx, c, in.ID, in.Paging)
	})

	handleBody(a, route{
		method: http.MethodPost, path: global, timeout: dryRunTimeout, repeatable: true,
		id: "startGlobalReplayJob", tag: "Replays", summary: "Send past messages to many endpoints across tenants", description: description,
		status: http.StatusAccepted, replies: replies,
	}, startReplayJob[struct{}])
	handle(a, route{
		method: http.MethodGet, path: global, action: service.Inspect,
		id: "listGlobalReplayJobs", tag: "Replays", summary: "List the replay jobs across tenants",
	}, listReplayJobs)
	handle(a, route{
		method: http.MethodGet, path: global + "/{id}", action: service.Inspect,
		id: "getGlobalReplayJob", tag: "Replays", summary: "Follow a replay job across tenants",
	}, func(ctx context.Context, c *call, in *globalJobInput) (*reply[api.ReplayJob], error) {
		return withReplayJob(ctx, in.ID, c.ReplayJob)
	})
	handle(a, route{
		method: http.MethodDelete, path: global + "/{id}",
		id: "cancelGlobalReplayJob", tag: "Replays", summary: "Cancel a replay job across tenants", description: cancelling,
	}, func(ctx context.Context, c *call, in *globalJobInput) (*reply[api.ReplayJob], error) {
		return withReplayJob(ctx, in.ID, c.CancelReplayJob)
	})
	handle(a, route{
		method: http.MethodGet, path: global + "/{id}/replays", action: service.Inspect,
		id: "listReplaysOfGlobalJob", tag: "Replays", summary: "List the replays of a job across tenants",
	}, func(ctx context.Context, c *call, in *globalJobReplaysInput) (*reply[api.List[api.Replay]], error) {
		return listReplaysOfJob(ctx, c, in.ID, in.Paging)
	})
}

func startReplayJob[I any](ctx context.Context, c *call, _ *I, body *api.ReplayJobRequest) (*startReplayReply, error) {
	request, err := parseReplay(&body.ReplayRequest)
	if err != nil {
		return nil, err
	}
	endpoints := journal.EndpointSelector{
		Tenants: convert.Strings[engine.Tenant](body.Endpoints.Tenants), Status: engine.Status(body.Endpoints.Status), Type: engine.MessageType(body.Endpoints.EventType),
	}
	if endpoints.IDs, err = c.endpointIDs(ctx, body.Endpoints.IDs); err != nil {
		return nil, err
	}
	if body.DryRun {
		p, err := c.PreviewReplayJob(ctx, request, endpoints)
		if err != nil {
			return nil, err
		}
		return &startReplayReply{http.StatusOK, api.ReplayJobCount{
			ReplayTally: api.ReplayTally{AsOf: p.AsOf.UTC(), Matched: p.Matched, Skipped: p.Skipped, Reach: showReach(p.RetainedSince)},
			Endpoints:   api.JobEndpoints{Selected: p.Examined, Replayed: p.Replayed, LeftOut: p.LeftOut},
			Replays:     append([]api.ReplayCount{}, convert.Each(p.Replays, showReplayCount)...),
		}}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	job, err := c.StartReplayJob(ctx, request, endpoints)
	if err != nil {
		return nil, err
	}
	return &startReplayReply{http.StatusAccepted, showReplayJob(job)}, nil
}

func listReplayJobs(ctx context.Context, c *call, in *param.Paging) (*reply[api.List[api.ReplayTerms]], error) {
	paging, err := parsePaging(*in)
	if err != nil {
		return nil, err
	}
	list, err := c.ReplayJobs(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showJobTerms), nil
}

func withReplayJob(ctx context.Context, text string, action func(context.Context, engine.ReplayID) (*query.ReplayJobProgress, error)) (*reply[api.ReplayJob], error) {
	var id engine.ReplayID
	if err := pathID(text, &id); err != nil {
		return nil, err
	}
	job, err := action(ctx, id)
	if err != nil {
		return nil, err
	}
	return replyWith(showReplayJob(job)), nil
}

func listReplaysOfJob(ctx context.Context, c *call, text string, in param.Paging) (*reply[api.List[api.Replay]], error) {
	var id engine.ReplayID
	paging, pagingErr := parsePaging(in)
	if err := cmp.Or(pathID(text, &id), pagingErr); err != nil {
		return nil, err
	}
	list, err := c.ReplaysOfJob(ctx, id, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showReplay), nil
}

func showJobTerms(job *query.ReplayJob) api.ReplayTerms {
	plan := &job.Plan.Replay
	return api.ReplayTerms{
		ID: showID[api.ReplayID](job.ID), Select: api.Selection(plan.Select), Since: timeOrNull(plan.Since), Until: timeOrNull(plan.Until),
		Background: plan.Background, Rate: convert.OrNil(plan.Rate), CreatedAt: job.CreatedAt.UTC(), Reach: showReach(plan.RetainedSince),
	}
}

func showReplayJob(job *query.ReplayJobProgress) api.ReplayJob {
	return api.ReplayJob{
		ReplayTerms: showJobTerms(job.ReplayJob), ReplayProgress: showReplayProgress(&job.Sum),
		Endpoints: api.JobEndpoints{Selected: job.Examined, Replayed: job.Replayed, LeftOut: job.LeftOut},
	}
}
