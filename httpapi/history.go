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

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeHistory() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/history", action: service.Read,
		id: "listHistory", tag: "Endpoints", summary: "List an endpoint's events",
		description: "Its changes, attempts, breaker moves and replays, as far back as retention goes. It answers for a deleted endpoint too.",
	}, listHistory)
}

type listHistoryInput struct {
	param.Item
	param.Paging
	Since string             `query:"since" doc:"An RFC 3339 time: the event occurred then or later." example:"2026-01-31T09:00:00Z"`
	Until string             `query:"until" doc:"An RFC 3339 time: the event occurred before then."`
	Type  engine.TypePattern `query:"type" doc:"A type of event, or a pattern such as endpoint.*"`
}

func listHistory(ctx context.Context, c *call, in *listHistoryInput) (*reply[api.List[api.Event]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	period, periodErr := parsePeriod(param.Period{Since: in.Since, Until: in.Until})
	if err := cmp.Or(idErr, pagingErr, periodErr); err != nil {
		return nil, err
	}
	list, err := c.History(ctx, id, period, in.Type, paging)
	if err != nil {
		return nil, err
	}
	shown := page(paging, list, func(entry service.Event) api.Event {
		data, dataErr := showEventData(id, entry)
		err = cmp.Or(err, dataErr)
		return api.Event{
			ID: showID[api.EventID](entry.Position.EventID()), Type: api.EventKind(entry.Kind), OccurredAt: entry.OccurredAt.UTC(),
			Actor: showActor(entry.Actor), Data: data,
		}
	})
	return shown, err
}

func showEventData(id engine.EndpointID, entry service.Event) (api.EventData, error) {
	switch out, replay := entry.Outcome, entry.Replay; {
	case out != nil:
		attempt := showAttempt(query.Attempt{Number: entry.Number, StartedAt: out.StartedAt, Duration: out.Duration, Answer: out.Answer, URL: entry.URL})
		return api.EventData{
			DeliveryID: showID[api.DeliveryID](out.Delivery.Place.DeliveryID(id)), MessageID: showID[api.MessageID](out.Delivery.MessageID),
			MessageType: api.MessageType(out.Type), Attempt: &attempt, Result: api.DeliveryStatus(out.Result), NextAttemptAt: out.DueAt.UTC(),
			Replayed: out.Delivery.Place.Replayed(),
		}, nil
	case replay != nil:
		return api.EventData{ReplayID: showID[api.ReplayID](replay.ID), Select: api.Selection(replay.Select), Since: replay.Since, Until: replay.Until}, nil
	case entry.Task != nil:
		data := api.EventData{TaskID: showID[api.TaskID](entry.Task.ID), Matched: &entry.Task.Matched}
		if plan := entry.Cancel; plan != nil {
			data.Since, data.Until, data.EventTypes = plan.Since, plan.Until, convert.Strings[api.TypePattern](plan.EventTypes)
		}
		return data, nil
	case entry.Circuit != nil:
		return api.EventData{Failures: entry.Circuit.Failures, OpenUntil: entry.Circuit.OpenUntil.UTC()}, nil
	case entry.Change != nil:
		return showChange(entry.Change, entry.OccurredAt)
	default:
		return api.EventData{}, nil
	}
}

func showChange(change *service.Change, at time.Time) (api.EventData, error) {
	before, after := change.Before, change.After
	settings, err := showSettings(after, at)
	if err != nil || before == nil {
		return api.EventData{Settings: settings}, err
	}
	earlier, err := showSettings(before, at)
	changed := map[string]bool{
		"url": change.URL, "secret": change.Secret, "headers": change.Headers, "oauth2": change.OAuth2,
		// These can go from a default to the same value as a setting.
		"ordering": before.OrderingByDefault != after.OrderingByDefault, "max_in_flight": before.MaxInFlight != after.MaxInFlight,
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(earlier)), maps.Keys(settings)) {
		changed[name] = changed[name] || (name != "headers" && !bytes.Equal(earlier[name], settings[name]))
	}
	for name, goesWith := range map[string]string{"disabled_by": "status", "overlap_until": "secret"} {
		changed[name] = changed[name] && !changed[goesWith]
	}
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	maps.DeleteFunc(earlier, func(name string, _ json.RawMessage) bool { return !changed[name] })
	return api.EventData{Settings: settings, Changed: append([]string{}, slices.Sorted(maps.Keys(changed))...), Previous: earlier}, err
}

func showSettings(e *service.Endpoint, at time.Time) (fields map[string]json.RawMessage, err error) {
	text, err := encodeJSON(showEndpoint(e, at))
	err = errors.Join(err, jsonv2.Unmarshal(text, &fields))
	for _, name := range []string{"id", "tenant", "health", "created_at", "updated_at"} {
		delete(fields, name)
	}
	return fields, err
}

func pastEndpoint(ctx context.Context, c *call, id engine.EndpointID, moment string) (*api.PastEndpoint, error) {
	at, err := queryTime("at", moment)
	if err != nil {
		return nil, err
	}
	e, err := c.EndpointAt(ctx, id, at)
	if err != nil {
		return nil, err
	}
	shown := showEndpoint(e, e.At)
	health := &shown.Health
	return &api.PastEndpoint{Endpoint: shown, Health: api.PastHealth{
		Breaker: health.Breaker, LastSuccessAt: health.LastSuccessAt, FailingSince: health.FailingSince, HeldUntil: health.HeldUntil,
	}}, nil
}
