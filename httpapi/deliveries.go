package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
)

// inFlightPatience bounds the time that one request spends asking the actors what they have open.
const inFlightPatience = time.Second

func (a *server) routeDeliveries() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/deliveries", access: readers,
		id: "listDeliveries", tag: "Deliveries", summary: "List an endpoint's deliveries with their attempts",
	}, a.listDeliveries)
}

type listDeliveriesInput struct {
	param.Item
	param.Paging
	param.Period
	Status api.DeliveryStatus `query:"status"`
}

func (a *server) listDeliveries(ctx context.Context, in *listDeliveriesInput) (*reply[api.List[api.Delivery]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	period, periodErr := parsePeriod(in.Period)
	if err := cmp.Or(idErr, pagingErr, periodErr); err != nil {
		return nil, err
	}
	list, err := a.Store.Query.Deliveries(ctx, in.Tenant, id, query.DeliveryFilter{Period: period, Status: engine.DeliveryStatus(in.Status)}, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, a.showDeliveries(ctx, list.Items)), nil
}

func (a *server) showDeliveries(ctx context.Context, deliveries []*query.Delivery) []api.Delivery {
	ctx, cancel := context.WithTimeout(ctx, inFlightPatience)
	defer cancel()
	inFlight := map[engine.EndpointID][]engine.Place{}
	now := time.Now()
	return showEach(deliveries, func(d *query.Delivery) api.Delivery {
		endpoint := &d.Endpoint
		shown := api.Delivery{
			ID: showID[api.DeliveryID](d.Place.DeliveryID(endpoint.ID)), MessageID: showID[api.MessageID](d.MessageID),
			EndpointID: showID[api.EndpointID](endpoint.ID), Type: api.MessageType(d.Type), Status: api.DeliveryStatus(d.Status),
			Replayed: d.Place.Replayed(), CreatedAt: d.QueuedAt.UTC(), Attempts: showEach(d.Attempts, showAttempt),
		}
		if d.Status != engine.Pending {
			return shown
		}
		if a.DeliveryOff {
			shown.WaitingFor = new(api.WaitPaused)
			return shown
		}
		places, asked := inFlight[endpoint.ID]
		if !asked && ctx.Err() == nil {
			places = a.Courier.InFlight(ctx, endpoint.ID)
			inFlight[endpoint.ID] = places
		}
		d.Waiting.InFlight = slices.Contains(places, d.Place)
		shown.WaitingFor = new(api.WaitReason(endpoint.WaitingFor(d.Waiting, now)))
		if !d.Waiting.InFlight {
			shown.NextAttemptAt = timeOrNull(endpoint.NotBefore(d.Waiting.DueAt, now))
		}
		return shown
	})
}

func showAttempt(attempt query.Attempt) api.Attempt {
	return api.Attempt{Number: attempt.Number, StartedAt: attempt.StartedAt.UTC(), Answer: showAnswer(&attempt.Answer, attempt.Duration)}
}

func showAnswer(answer *engine.Answer, took time.Duration) api.Answer {
	return api.Answer{
		DurationMS: took.Round(time.Millisecond).Milliseconds(), StatusCode: orNull(answer.StatusCode), Error: orNull(answer.Error),
		ResponseBody: responseText(answer.Body),
	}
}

// responseText makes text of a response's first bytes, which may be anything, and may end within a character.
func responseText(body []byte) string {
	text := strings.ToValidUTF8(string(body), "\uFFFD")
	// The replacements may have made it longer than what is promised.
	return strings.ToValidUTF8(text[:min(len(text), engine.MaxResponseBytes)], "")
}
