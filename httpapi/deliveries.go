package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeDeliveries() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/deliveries", action: service.Read,
		id: "listDeliveries", tag: "Deliveries", summary: "List an endpoint's deliveries with their attempts",
		description: "It answers for a deleted endpoint too.",
	}, listDeliveries)
	a.routeSentRequest()
}

type listDeliveriesInput struct {
	param.Item
	param.Paging
	param.DeliveryFilter
}

func parseDeliveryFilter(in param.DeliveryFilter) (query.DeliveryFilter, error) {
	period, err := parsePeriod(in.Period)
	return query.DeliveryFilter{Period: period, Status: engine.DeliveryStatus(in.Status), Unrecovered: in.Unrecovered}, err
}

func listDeliveries(ctx context.Context, c *call, in *listDeliveriesInput) (*reply[api.List[api.Delivery]], error) {
	id, idErr := endpointID(in.Item)
	paging, pagingErr := parsePaging(in.Paging)
	filter, filterErr := parseDeliveryFilter(in.DeliveryFilter)
	if err := cmp.Or(idErr, pagingErr, filterErr); err != nil {
		return nil, err
	}
	list, err := c.Deliveries(ctx, id, filter, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showDelivery), nil
}

func showDelivery(d service.Delivery) api.Delivery {
	return api.Delivery{
		ID: showID[api.DeliveryID](d.Place.DeliveryID(d.Endpoint.ID)), MessageID: showID[api.MessageID](d.MessageID),
		EndpointID: showID[api.EndpointID](d.Endpoint.ID), Type: api.MessageType(d.Type), Status: api.DeliveryStatus(d.Status), Recovered: d.Recovered,
		Replayed: d.Place.Replayed(), AcceptedAt: d.AcceptedAt.UTC(), CreatedAt: d.QueuedAt.UTC(), Attempts: convert.Each(d.Attempts, showAttempt),
		WaitingFor: convert.OrNil(api.WaitReason(d.WaitingFor)), NextAttemptAt: timeOrNull(d.NextAttemptAt),
		Latency: showLatency(d.Delivery),
	}
}

func showAttempt(attempt query.Attempt) api.Attempt {
	return api.Attempt{
		Number: attempt.Number, StartedAt: attempt.StartedAt.UTC(), URL: convert.OrNil(attempt.URL), Answer: showAnswer(&attempt.Answer, attempt.Duration),
	}
}

func showAnswer(answer *engine.Answer, took time.Duration) api.Answer {
	return api.Answer{
		DurationMS: wholeMilliseconds(took), StatusCode: convert.OrNil(answer.StatusCode), Error: convert.OrNil(answer.Error),
		ResponseBody: responseText(answer.Body),
	}
}

// responseText makes text of a response's first bytes, which may be anything, and may end within a character.
func responseText(body []byte) string {
	text := strings.ToValidUTF8(string(body), "\uFFFD")
	// The replacements may have made it longer than what is promised.
	return strings.ToValidUTF8(text[:min(len(text), engine.MaxResponseBytes)], "")
}
