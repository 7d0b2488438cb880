package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/apitypes"
)

const (
	maxNamedMessages = 1000
	// dryRunPatience allows for counting through a long log.
	dryRunPatience = 4 * time.Minute
)

func (a *api) routeReplays() {
	const replaysPath = endpointPath + "/replays"
	handleBody(a, route{
		method: http.MethodPost, path: replaysPath, access: managers, patience: dryRunPatience, repeatable: true,
		id: "startReplay", tag: "Replays", summary: "Send past messages to an endpoint",
		description: "Makes new deliveries, in log order and with each message's own webhook-id, of what the endpoint subscribes to now. " +
			"A dry run answers 200.",
		status: http.StatusAccepted, replies: map[int]reflect.Type{
			http.StatusAccepted: reflect.TypeFor[apitypes.Replay](), http.StatusOK: reflect.TypeFor[apitypes.ReplayCount](),
		},
	}, a.startReplay)
	handle(a, route{
		method: http.MethodGet, path: replaysPath, access: readers,
		id: "listReplays", tag: "Replays", summary: "List an endpoint's replays",
	}, a.listReplays)
	handle(a, route{
		method: http.MethodGet, path: replaysPath + "/{replay_id}", access: readers,
		id: "getReplay", tag: "Replays", summary: "Follow a replay",
	}, withReplay(a.Store.Replay))
	handle(a, route{
		method: http.MethodDelete, path: replaysPath + "/{replay_id}", access: managers,
		id: "cancelReplay", tag: "Replays", summary: "Cancel a replay", description: "Its pending deliveries are cancelled too.",
	}, withReplay(a.Store.CancelReplay))
}

// startReplayReply holds an apitypes.Replay or, after a dry run, an apitypes.ReplayCount.
type startReplayReply struct {
	Status int
	Body   any
}

func (a *api) startReplay(ctx context.Context, in *param.Item, body *apitypes.ReplayRequest) (*startReplayReply, error) {
	id, idErr := endpointID(*in)
	if err := cmp.Or(idErr, checkReplay(body)); err != nil {
		return nil, err
	}
	request := &eventstore.ReplayRequest{
		Select: cmp.Or(body.Select, engine.SelectAll), Since: body.Since, Until: body.Until,
		EventTypes: body.EventTypes, MessageIDs: body.MessageIDs, SubscribedOnly: body.SubscribedOnly, Resume: body.Resume,
		SkipCatchUp: !valueOr(body.CatchUp, true),
	}
	if body.DryRun {
		done, err := a.dryRunTurns.take(ctx, string(in.Tenant))
		if err != nil {
			return nil, err
		}
		defer done()
		preview, err := a.Store.PreviewReplay(ctx, in.Tenant, id, request)
		if err != nil {
			return nil, err
		}
		count := apitypes.ReplayCount{Matched: preview.Matched, Skipped: preview.Skipped, Reach: showReach(preview.RetainedSince)}
		return &startReplayReply{http.StatusOK, count}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, defaultPatience)
	defer cancel()
	replay, err := a.Store.StartReplay(ctx, in.Tenant, id, request)
	if err != nil {
		return nil, err
	}
	return &startReplayReply{http.StatusAccepted, showReplay(replay)}, nil
}

func checkReplay(r *apitypes.ReplayRequest) error {
	named := r.MessageIDs != nil
	switch {
	case named && (len(r.MessageIDs) == 0 || len(r.MessageIDs) > maxNamedMessages): // an empty list must not mean everything
		return invalidField("message_ids", "list 1 to %d ids, or leave the field out", maxNamedMessages)
	case (r.Select != "" || !named) && !slices.Contains([]engine.Selection{engine.SelectFailed, engine.SelectMissed, engine.SelectAll}, r.Select):
		return invalidField("select", `use "failed", "missed" or "all", or name the messages in message_ids`)
	}
	if r.EventTypes != nil {
		if err := engine.ValidateTypePatterns("event_types", r.EventTypes); err != nil {
			return err
		}
	}
	return checkPeriod(eventstore.Period{Since: r.Since, Until: r.Until})
}

type listReplaysInput struct {
	param.Item
	param.Paging
}

func (a *api) listReplays(ctx context.Context, in *listReplaysInput) (*reply[apitypes.List[apitypes.Replay]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(idErr, pagingErr); err != nil {
		return nil, err
	}
	list, err := a.Store.Replays(ctx, in.Tenant, id, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, showReplay)), nil
}

type replayInput struct {
	param.Item
	ReplayID string `path:"replay_id"`
}

type replayAction func(context.Context, engine.Tenant, engine.EndpointID, engine.ReplayID) (*eventstore.Replay, error)

func withReplay(action replayAction) func(context.Context, *replayInput) (*reply[apitypes.Replay], error) {
	return func(ctx context.Context, in *replayInput) (*reply[apitypes.Replay], error) {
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

func showReplay(r *eventstore.Replay) apitypes.Replay {
	return apitypes.Replay{
		ID: r.ID, Status: apitypes.ReplayStatus(r.Status), Select: r.Select, Since: timeOrNull(r.Since), Until: timeOrNull(r.Until),
		Matched: r.Matched, Queued: r.Queued, Skipped: r.Skipped, Progress: r.Progress, CreatedAt: r.CreatedAt.UTC(),
		Reach: showReach(r.RetainedSince),
	}
}

func showReach(horizon time.Time) apitypes.Reach {
	return apitypes.Reach{BeyondRetention: !horizon.IsZero(), RetainedSince: timeOrNull(horizon)}
}
