package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routePreview() {
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/preview", action: service.ReadRequest, optionalBody: true, carriesData: true,
		id: "previewRequest", tag: "Endpoints", summary: "Show the request for a stored message or an example",
		description: "Sends and saves nothing. A draft of the transform is refused as it would be on saving; that it fails on the message is a result.",
	}, previewRequest)
}

func previewRequest(ctx context.Context, c *call, in *param.Item, body *api.PreviewRequest) (*reply[api.Preview], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	q := service.PreviewQuery{Type: engine.MessageType(body.Type), Data: body.Data, Transform: body.Transform}
	if body.MessageID != "" {
		if q.MessageID.UnmarshalText([]byte(body.MessageID)) != nil {
			return nil, input.Invalid("message_id", "use the id of a message")
		}
	}
	preview, err := c.Preview(ctx, id, q)
	if err != nil {
		return nil, err
	}
	if preview.Request == nil {
		return replyWith(api.Preview{URL: preview.URL, Headers: []api.Header{}, Error: new(preview.Fault.Error())}), nil
	}
	return replyWith(api.Preview{
		URL: preview.URL, Body: new(string(preview.Request.Body)), Untransformed: reasonOf(preview.Fault),
		Headers: convert.Each(preview.Request.Headers, func(h engine.Header) api.Header { return api.Header(h) }),
	}), nil
}

func reasonOf(fault error) string {
	if fault == nil {
		return ""
	}
	return fault.Error()
}
