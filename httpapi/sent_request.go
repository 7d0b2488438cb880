package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeSentRequest() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/deliveries/{delivery_id}/request", action: service.ReadRequest,
		id: "getSentRequest", tag: "Deliveries", summary: "Get an attempt's request as it was signed",
		description: "There is none if the attempt made no request, the message is erased, or retention has taken the settings of that time.",
	}, getSentRequest)
}

type sentRequestInput struct {
	param.Item
	DeliveryID string `path:"delivery_id"`
	Attempt    int    `query:"attempt" minimum:"1" maximum:"32767" doc:"Its number. By default the last."`
}

func getSentRequest(ctx context.Context, c *call, in *sentRequestInput) (*reply[api.SentRequest], error) {
	var delivery engine.DeliveryID
	endpoint, endpointErr := endpointID(in.Item)
	if err := cmp.Or(endpointErr, pathID(in.DeliveryID, &delivery)); err != nil {
		return nil, err
	}
	sent, err := c.SentRequest(ctx, endpoint, delivery, in.Attempt)
	if err != nil {
		return nil, err
	}
	return replyWith(api.SentRequest{
		MessageID: showID[api.MessageID](sent.MessageID), Attempt: sent.Attempt, URL: sent.URL, Body: string(sent.Body),
		Headers: convert.Each(sent.Headers, func(h engine.Header) api.Header { return api.Header(h) }),
	}), nil
}
