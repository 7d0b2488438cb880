package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// pingTimeout outlasts the longest timeout of an endpoint.
const pingTimeout = defaultTimeout + 30*time.Second

func (a *restAPI) routeEndpointActions() {
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/test", action: service.Ping, optionalBody: true, carriesData: true, timeout: pingTimeout,
		id: "testEndpoint", tag: "Endpoints", summary: "Send a test request",
		description: "Sends one signed request now, whatever the endpoint's status. It is not retried or recorded.",
	}, pingEndpoint)
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/secret/rotate", action: service.Manage, optionalBody: true, repeatable: true, conditional: true,
		id: "rotateSecret", tag: "Endpoints", summary: "Rotate the signing secret",
		description: "During the overlap each request is signed with the old secret and with the new one.",
	}, rotateSecret)
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/secret", action: service.Reveal,
		id: "revealSecret", tag: "Endpoints", summary: "Read the signing secret again",
		description: "Only where the operator has set HOOKLINE_REVEAL_SECRETS=true. Each read is in the audit trail. A token cannot read a locked secret.",
	}, revealSecret)
}

func pingEndpoint(ctx context.Context, c *call, in *param.Item, body *api.PingRequest) (*reply[api.PingResult], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	pinged, err := c.Ping(ctx, id, engine.MessageType(body.Type), body.Data, trialIn(body, c.body))
	if err != nil {
		return nil, err
	}
	return replyWith(api.PingResult{
		Success: pinged.Answer.Succeeded(), URL: pinged.URL, HeadersLeftOut: pinged.LeftOut, Answer: showAnswer(&pinged.Answer, pinged.Duration),
		CredentialsLeftOut: pinged.CredentialsLeftOut, Untransformed: reasonOf(pinged.Untransformed),
	}), nil
}

// trialIn returns nil if the endpoint is to be tested as it is.
func trialIn(body *api.PingRequest, text []byte) service.EndpointEdit {
	var named struct { // which tells null from nothing
		OAuth2 jsontext.Value `json:"oauth2"`
		TLS    jsontext.Value `json:"tls"`
	}
	_ = json.Unmarshal(text, &named, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // it has been read once, or is empty
	if body.URL == nil && body.Headers == nil && body.Transform == nil && named.OAuth2 == nil && named.TLS == nil {
		return nil
	}
	return func(fields *api.EndpointFields) (service.Named, error) {
		fields.URL, fields.Headers = cmp.Or(body.URL, fields.URL), service.MergeHeaders(fields.Headers, body.Headers)
		fields.Transform = cmp.Or(body.Transform, fields.Transform)
		proof, _ := json.Marshal(named, json.OmitZeroStructFields(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return service.Named{}, input.Object(proof, fields, false)
	}
}

func rotateSecret(ctx context.Context, c *call, in *param.Item, body *api.RotateRequest) (*reply[api.RotatedSecret], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	rotated, err := c.RotateSecret(ctx, id, *body)
	if err != nil {
		return nil, err
	}
	return replyWith(*rotated), nil
}

func revealSecret(ctx context.Context, c *call, in *param.Item) (*reply[api.RevealedSecret], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	revealed, err := c.RevealSecret(ctx, id)
	if err != nil {
		return nil, err
	}
	return replyWith(*revealed), nil
}
