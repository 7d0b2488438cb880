package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// dryRunTimeout allows for counting through a long log.
const dryRunTimeout = 4 * time.Minute

func (a *restAPI) routeReplays() {
	const replaysPath = endpointPath + "/replays"
	handleBody(a, route{
		method: http.MethodPost, path: replaysPath, action: service.Replay, timeout: dryRunTimeout, repeatable: true,
		id: "startReplay", tag: "Replays", summary: "Send past messages to an endpoint",
		description: "Makes new deliveries, in log order and with each message's own webhook-id, of what the endpoint subscribes to now. " +
			"A dry run answers 200.",
		status: http.StatusAccepted, replies: map[int]reflect.Type{
			http.StatusAccepted: reflect.TypeFor[api.Replay](), http.StatusOK: reflect.TypeFor[api.ReplayCount](),
		},
	}, startReplay)
	handle(a, route{
		method: http.MethodGet, path: replaysPath, action: service.Read,
		id: "listReplays", tag: "Replays", summary: "List an endpoint's replays",
	}, listReplays)
	handle(a, route{
		method: http.MethodGet, path: replaysPath + "/{replay_id}", action: service.Read,
		id: "getReplay", tag: "Replays", summary: "Follow a replay",
	}, withReplay((*call).Replay))
	handle(a, route{
		method: http.MethodDelete, path: replaysPath + "/{replay_id}", action: service.Manage,
		id: "cancelReplay", tag: "Replays", summary: "Cancel a replay", description: "Its pending deliveries are cancelled too. One that has nothing to stop stays as it is.",
	}, withReplay((*call).CancelReplay))
	handle(a, route{
		method: http.MethodGet, path: replaysPath + "/{replay_id}/deliveries", action: service.Read,
		id: "listReplayDeliveries", tag: "Replays", summary: "List the deliveries that a replay has made",
	}, listReplayDeliveries)
	a.routeReplayJobs()
}

// startReplayReply holds what was started or, after a dry run, its count.
type startReplayReply struct {
	Status int
	Body   any
}

func parseReplay(body *api.ReplayRequest) (control.ReplayRequest, error) {
	request := control.ReplayRequest{
		Select: engine.Selection(body.Select), Since: body.Since, Until: body.Until, EventTypes: convert.Strings[engine.TypePattern](body.EventTypes),
		SubscribedOnly: body.SubscribedOnly, Resume: body.Resume, SkipCatchUp: !convert.ValueOr(body.CatchUp, true),
		Background: convert.ValueOr(body.Background, body.Rate != nil), Rate: convert.ValueOr(body.Rate, 0), AsOf: body.AsOf,
		MessageIDs: convert.Each(body.MessageIDs, func(text api.MessageID) (named engine.MessageID) {
			_ = named.UnmarshalText([]byte(text)) // checked on decoding; null names no message
			return named
		}),
	}
	switch {
	case body.Rate == nil:
		return request, nil
	case !request.Background:
		return request, input.Invalid("rate", "live messages would wait at that rate too: put the replay in the background, or give no rate")
	default:
		return request, engine.ValidateReplayRate(request.Rate)
	}
}

func startReplay(ctx context.Context, c *call, in *param.Item, body *api.ReplayRequest) (*startReplayReply, error) {
	id, idErr := endpointID(*in)
	request, requestErr := parseReplay(body)
	if err := cmp.Or(idErr, requestErr); err != nil {
		return nil, err
	}
	if body.DryRun {
		preview, err := c.PreviewReplay(ctx, id, request)
		if err != nil {
			return nil, err
		}
		return &startReplayReply{http.StatusOK, showReplayCount(preview)}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	replay, err := c.StartReplay(ctx, id, request)
	if err != nil {
		return nil, err
	}
	return &startReplayReply{http.StatusAccepted, showReplay(replay)}, nil
}

type listReplaysInput struct {
	param.Item
	param.Paging
}

func listReplays(ctx context.Context, c *call, in *listReplaysInput) (*reply[api.List[api.Replay]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(idErr, pagingErr); err != nil {
		return nil, err
	}
	list, err := c.Replays(ctx, id, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showReplay), nil
}

type replayInput struct {
	param.Item
	ReplayID string `path:"replay_id"`
}

type replayAction func(*call, context.Context, engine.EndpointID, engine.ReplayID) (*query.Replay, error)

func withReplay(action replayAction) func(context.Context, *call, *replayInput) (*reply[api.Replay], error) {
	return func(ctx context.Context, c *call, in *replayInput) (*reply[api.Replay], error) {
		var id engine.ReplayID
		endpoint, endpointErr := endpointID(in.Item)
		if err := cmp.Or(endpointErr, pathID(in.ReplayID, &id)); err != nil {
			return nil, err
		}
		replay, err := action(c, ctx, endpoint, id)
		if err != nil {
			return nil, err
		}
		return replyWith(showReplay(replay)), nil
	}
}

type listReplayDeliveriesInput struct {
	param.Item
	param.Paging
	ReplayID string             `path:"replay_id"`
	Status   api.DeliveryStatus `query:"status"`
}

func listReplayDeliveries(ctx context.Context, c *call, in *listReplayDeliveriesInput) (*reply[api.List[api.Delivery]], error) {
	var id engine.ReplayID
	endpoint, endpointErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(endpointErr, pathID(in.ReplayID, &id), pagingErr); err != nil {
		return nil, err
	}
	list, err := c.ReplayDeliveries(ctx, endpoint, id, engine.DeliveryStatus(in.Status), paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showDelivery), nil
}

func showReplayCount(p *control.ReplayPreview) api.ReplayCount {
	return api.ReplayCount{
		Tenant: api.Tenant(p.Tenant), EndpointID: showID[api.EndpointID](p.Endpoint),
		ReplayTally: api.ReplayTally{AsOf: p.AsOf.UTC(), Matched: p.Matched, Skipped: p.Skipped, Reach: showReach(p.RetainedSince)},
	}
}

func showReplay(r *query.Replay) api.Replay {
	replay := api.Replay{
		ReplayTerms: api.ReplayTerms{
			ID: showID[api.ReplayID](r.ID), Select: api.Selection(r.Select), Since: timeOrNull(r.Since), Until: timeOrNull(r.Until),
			Background: r.Background, Rate: convert.OrNil(r.Rate), CreatedAt: r.CreatedAt.UTC(), Reach: showReach(r.RetainedSince),
		},
		Tenant: api.Tenant(r.Tenant), EndpointID: showID[api.EndpointID](r.Endpoint),
		ReplayProgress: showReplayProgress(&r.ReplayProgress), Status: api.ReplayStatus(r.Status), Progress: r.Progress,
	}
	if !r.Job.IsZero() {
		replay.JobID = new(showID[api.ReplayID](r.Job))
	}
	return replay
}

func showReplayProgress(p *engine.ReplayProgress) api.ReplayProgress {
	return api.ReplayProgress{
		Phase: api.ReplayPhase(p.Phase), Matched: p.Matched, Queued: p.Queued, Skipped: p.Skipped,
		Sent: p.Sent, Failed: p.Failed, Cancelled: p.Cancelled, Pending: p.Pending, EndsAt: timeOrNull(p.EndsAt.Round(time.Second)),
	}
}

func showReach(horizon time.Time) api.Reach {
	return api.Reach{BeyondRetention: !horizon.IsZero(), RetainedSince: timeOrNull(horizon)}
}
