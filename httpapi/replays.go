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
		id: "cancelReplay", tag: "Replays", summary: "Cancel a replay", description: "Its pending deliveries are cancelled too.",
	}, withReplay((*call).CancelReplay))
}

// startReplayReply holds an api.Replay or, after a dry run, an api.ReplayCount.
type startReplayReply struct {
	Status int
	Body   any
}

func startReplay(ctx context.Context, c *call, in *param.Item, body *api.ReplayRequest) (*startReplayReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	request := control.ReplayRequest{
		Select: engine.Selection(body.Select), Since: body.Since, Until: body.Until, EventTypes: convert.Strings[engine.TypePattern](body.EventTypes),
		SubscribedOnly: body.SubscribedOnly, Resume: body.Resume, SkipCatchUp: !convert.ValueOr(body.CatchUp, true),
		MessageIDs: convert.Each(body.MessageIDs, func(text api.MessageID) (named engine.MessageID) {
			_ = named.UnmarshalText([]byte(text)) // checked on decoding; null names no message
			return named
		}),
	}
	if body.DryRun {
		preview, err := c.PreviewReplay(ctx, id, request)
		if err != nil {
			return nil, err
		}
		count := api.ReplayCount{Matched: preview.Matched, Skipped: preview.Skipped, Reach: showReach(preview.RetainedSince)}
		return &startReplayReply{http.StatusOK, count}, nil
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

func showReplay(r *query.Replay) api.Replay {
	return api.Replay{
		ID: showID[api.ReplayID](r.ID), Status: api.ReplayStatus(r.Status), Select: api.Selection(r.Select),
		Since: timeOrNull(r.Since), Until: timeOrNull(r.Until),
		Matched: r.Matched, Queued: r.Queued, Skipped: r.Skipped, Progress: r.Progress, CreatedAt: r.CreatedAt.UTC(),
		Reach: showReach(r.RetainedSince),
	}
}

func showReach(horizon time.Time) api.Reach {
	return api.Reach{BeyondRetention: !horizon.IsZero(), RetainedSince: timeOrNull(horizon)}
}
