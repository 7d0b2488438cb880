package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
)

func (a *server) routeHistory() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/history", access: readers,
		id: "listHistory", tag: "Endpoints", summary: "List an endpoint's events",
		description: "Its changes, attempts, breaker moves and replays, as far back as retention goes. It answers for a deleted endpoint too.",
	}, a.listHistory)
}

type listHistoryInput struct {
	param.Item
	param.Paging
}

func (a *server) listHistory(ctx context.Context, in *listHistoryInput) (*reply[api.List[api.Event]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	if err := cmp.Or(idErr, pagingErr); err != nil {
		return nil, err
	}
	list, err := a.Store.Query.History(ctx, in.Tenant, id, paging)
	if err != nil {
		return nil, err
	}
	events := make([]api.Event, len(list.Items))
	for i, entry := range list.Items {
		events[i] = api.Event{ID: showID[api.EventID](entry.Position.EventID()), Type: api.EventKind(entry.Kind), OccurredAt: entry.OccurredAt.UTC()}
		if events[i].Data, err = showEventData(ctx, id, entry); err != nil {
			return nil, err
		}
	}
	return page(paging, list, events), nil
}

func showEventData(ctx context.Context, id engine.EndpointID, entry *query.HistoryEntry) (api.EventData, error) {
	switch out, replay := entry.Outcome, entry.Replay; {
	case out != nil:
		attempt := showAttempt(query.Attempt{Number: entry.Number, StartedAt: out.StartedAt, Duration: out.Duration, Answer: out.Answer})
		return api.EventData{
			DeliveryID: showID[api.DeliveryID](out.Delivery.Place.DeliveryID(id)), MessageID: showID[api.MessageID](out.Delivery.MessageID),
			MessageType: api.MessageType(out.Type), Attempt: &attempt, Result: api.DeliveryStatus(out.Result), NextAttemptAt: out.DueAt.UTC(),
		}, nil
	case replay != nil:
		return api.EventData{ReplayID: showID[api.ReplayID](replay.ID), Select: api.Selection(replay.Select), Since: replay.Since, Until: replay.Until}, nil
	case entry.Circuit != nil:
		return api.EventData{Failures: entry.Circuit.Failures, OpenUntil: entry.Circuit.OpenUntil.UTC()}, nil
	case entry.After != nil:
		return showChange(ctx, entry.Before, entry.After)
	default:
		return api.EventData{}, nil
	}
}

func showChange(ctx context.Context, before, after *engine.Endpoint) (api.EventData, error) {
	settings, err := showSettings(ctx, after)
	if err != nil || before == nil {
		return api.EventData{Settings: settings}, err
	}
	earlier, err := showSettings(ctx, before)
	// The masks hide these.
	changed := map[string]bool{
		"url": before.URL != after.URL, "secret": before.Secret != after.Secret, "headers": !maps.Equal(before.Headers, after.Headers),
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(earlier)), maps.Keys(settings)) {
		changed[name] = changed[name] || (name != "headers" && !bytes.Equal(earlier[name], settings[name]))
	}
	if changed["status"] {
		delete(changed, "disabled_by") // it goes with the status
	}
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	return api.EventData{Settings: settings, Changed: append([]string{}, slices.Sorted(maps.Keys(changed))...)}, err
}

// showSettings goes through showEndpoint, so that one function decides what is masked.
func showSettings(ctx context.Context, e *engine.Endpoint) (fields map[string]json.RawMessage, err error) {
	text, err := encodeJSON(showEndpoint(ctx, e, query.Workload{}, time.Time{}))
	err = errors.Join(err, json.Unmarshal(text, &fields))
	for _, name := range []string{"id", "tenant", "health", "created_at", "updated_at"} {
		delete(fields, name)
	}
	return fields, err
}

func (a *server) pastEndpoint(ctx context.Context, path param.Item, moment string) (*api.PastEndpoint, error) {
	id, idErr := endpointID(path)
	at, atErr := queryTime("at", moment)
	if err := cmp.Or(idErr, atErr); err != nil {
		return nil, err
	}
	if now := time.Now(); at.After(now) { // the caller's clock may be ahead
		at = now
	}
	e, err := a.Store.Query.EndpointAt(ctx, path.Tenant, id, at)
	if err != nil {
		return nil, err
	}
	shown := showEndpoint(ctx, e, query.Workload{}, at)
	health := &shown.Health
	return &api.PastEndpoint{Endpoint: shown, Health: api.PastHealth{
		Breaker: health.Breaker, LastSuccessAt: health.LastSuccessAt, FailingSince: health.FailingSince, HeldUntil: health.HeldUntil,
	}}, nil
}
