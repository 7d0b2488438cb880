package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

const (
	maxNamedMessages = 1000
	// dryRunPatience allows for counting through a long log.
	dryRunPatience = 4 * time.Minute
)

func (a *server) routeReplays() {
	const replaysPath = endpointPath + "/replays"
	handleBody(a, route{
		method: http.MethodPost, path: replaysPath, access: managers, patience: dryRunPatience, repeatable: true,
		id: "startReplay", tag: "Replays", summary: "Send past messages to an endpoint",
		description: "Makes new deliveries, in log order and with each message's own webhook-id, of what the endpoint subscribes to now. " +
			"A dry run answers 200.",
		status: http.StatusAccepted, replies: map[int]reflect.Type{
			http.StatusAccepted: reflect.TypeFor[api.Replay](), http.StatusOK: reflect.TypeFor[api.ReplayCount](),
		},
	}, a.startReplay)
	handle(a, route{
		method: http.MethodGet, path: replaysPath, access: readers,
		id: "listReplays", tag: "Replays", summary: "List an endpoint's replays",
	}, a.listReplays)
	handle(a, route{
		method: http.MethodGet, path: replaysPath + "/{replay_id}", access: readers,
		id: "getReplay", tag: "Replays", summary: "Follow a replay",
	}, withReplay(a.Store.Query.Replay))
	handle(a, route{
		method: http.MethodDelete, path: replaysPath + "/{replay_id}", access: managers,
		id: "cancelReplay", tag: "Replays", summary: "Cancel a replay", description: "Its pending deliveries are cancelled too.",
	}, withReplay(a.Store.Control.CancelReplay))
}

// startReplayReply holds an api.Replay or, after a dry run, an api.ReplayCount.
type startReplayReply struct {
	Status int
	Body   any
}

func (a *server) startReplay(ctx context.Context, in *param.Item, body *api.ReplayRequest) (*startReplayReply, error) {
	id, idErr := endpointID(*in)
	if err := cmp.Or(idErr, checkReplay(body)); err != nil {
		return nil, err
	}
	request := &control.ReplayRequest{
		Select: engine.Selection(cmp.Or(body.Select, api.SelectAll)), Since: body.Since, Until: body.Until,
		EventTypes: convertEach[engine.TypePattern](body.EventTypes), SubscribedOnly: body.SubscribedOnly, Resume: body.Resume,
		SkipCatchUp: !valueOr(body.CatchUp, true),
	}
	for _, text := range body.MessageIDs {
		var named engine.MessageID
		_ = named.UnmarshalText([]byte(text)) // checked on decoding; null names no message
		request.MessageIDs = append(request.MessageIDs, named)
	}
	if body.DryRun {
		done, err := a.dryRunTurns.take(ctx, string(in.Tenant))
		if err != nil {
			return nil, err
		}
		defer done()
		preview, err := a.Store.Control.PreviewReplay(ctx, in.Tenant, id, request)
		if err != nil {
			return nil, err
		}
		count := api.ReplayCount{Matched: preview.Matched, Skipped: preview.Skipped, Reach: showReach(preview.RetainedSince)}
		return &startReplayReply{http.StatusOK, count}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, defaultPatience)
	defer cancel()
	replay, err := a.Store.Control.StartReplay(ctx, in.Tenant, id, request)
	if err != nil {
		return nil, err
	}
	return &startReplayReply{http.StatusAccepted, showReplay(replay)}, nil
}

func checkReplay(r *api.ReplayRequest) error {
	named := r.MessageIDs != nil
	switch {
	case named && (len(r.MessageIDs) == 0 || len(r.MessageIDs) > maxNamedMessages): // an empty list must not mean everything
		return input.Invalid("message_ids", "list 1 to %d ids, or leave the field out", maxNamedMessages)
	case (r.Select != "" || !named) && !slices.Contains(r.Select.Values(), r.Select):
		return input.Invalid("select", `use "failed", "missed" or "all", or name the messages in message_ids`)
	}
	if r.EventTypes != nil {
		if err := engine.ValidateTypePatterns("event_types", convertEach[engine.TypePattern](r.EventTypes)); err != nil {
			return err
		}
	}
	return checkPeriod(engine.Period{Since: r.Since, Until: r.Until})
}

type listReplaysInput struct {
	param.Item
	param.Paging
}

func (a *server) listReplays(ctx context.Context, in *listReplaysInput) (*reply[api.List[api.Replay]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(idErr, pagingErr); err != nil {
		return nil, err
	}
	list, err := a.Store.Query.Replays(ctx, in.Tenant, id, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, showReplay)), nil
}

type replayInput struct {
	param.Item
	ReplayID string `path:"replay_id"`
}

type replayAction func(context.Context, engine.Tenant, engine.EndpointID, engine.ReplayID) (*query.Replay, error)

func withReplay(action replayAction) func(context.Context, *replayInput) (*reply[api.Replay], error) {
	return func(ctx context.Context, in *replayInput) (*reply[api.Replay], error) {
		var id engine.ReplayID
		endpoint, endpointErr := endpointID(in.Item)
		if err := cmp.Or(endpointErr, pathID(in.ReplayID, &id)); err != nil {
			return nil, err
		}
		replay, err := action(ctx, in.Tenant, endpoint, id)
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
