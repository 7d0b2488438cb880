package httpapi

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hookline/hookline/engine"
)

// documentWebhooks describes what endpoints receive: any message, and each of Hookline's own.
func documentWebhooks(document *huma.OpenAPI) {
	schemas := document.Components.Schemas
	document.Webhooks = map[string]*huma.PathItem{}
	add := func(key, name, summary, description string, schema *huma.Schema) (reference *huma.Schema) {
		reference = component(schemas, name, schema)
		document.Webhooks[key] = &huma.PathItem{Post: &huma.Operation{
			Method: http.MethodPost, OperationID: "on" + name, Summary: summary, Description: description, Parameters: webhookHeaders(),
			RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: reference}}},
			Responses: map[string]*huma.Response{
				"2XX":     {Description: "It is delivered."},
				"410":     {Description: "Disables the endpoint."},
				"default": {Description: "It is tried again, as the endpoint's retry says. Redirects are not followed."},
			},
		}}
		return reference
	}
	add("message", "Webhook", "A message was published", "The body in the format standard. In the format raw it is data alone.", envelope(
		&huma.Schema{Type: huma.TypeString, Examples: []any{"invoice.paid"}}, &huma.Schema{Description: "As it was published, byte for byte."}))

	union := &huma.Schema{Discriminator: &huma.Discriminator{PropertyName: "type", Mapping: map[string]string{}}}
	for _, notice := range engine.NoticeTypes {
		name := string(notice.Type)
		body := add(name, pascalCase(name)+"Webhook", notice.Summary, "Published to the tenant _system.",
			envelope(&huma.Schema{Type: huma.TypeString, Enum: []any{name}}, schemas.Schema(notice.Data, true, "")))
		union.OneOf, union.Discriminator.Mapping[name] = append(union.OneOf, body), body.Ref
	}
	add("system", "SystemWebhook", "Any of Hookline's own messages", "What an endpoint of the tenant _system receives. Later versions may add types.", union)
}

func envelope(messageType, data *huma.Schema) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Required: []string{"type", "timestamp", "data"}, Properties: map[string]*huma.Schema{
		"type": messageType, "timestamp": {Type: huma.TypeString, Format: "date-time", Description: "When it happened."}, "data": data,
	}}
}

func webhookHeaders() []*huma.Param {
	headers := []*huma.Param{
		headerParameter("webhook-id", "The message's id, the same in each attempt and replay. Drop repeats by it."),
		headerParameter("webhook-timestamp", "The time of this attempt, in Unix seconds."),
		headerParameter("webhook-signature", "Standard Webhooks signatures, with spaces between them. One has to verify."),
	}
	for _, header := range headers {
		header.Required = true
	}
	return headers
}

// pascalCase turns endpoint.caught_up into EndpointCaughtUp.
func pascalCase(messageType string) (name string) {
	for word := range strings.FieldsFuncSeq(messageType, func(r rune) bool { return r == '.' || r == '_' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
