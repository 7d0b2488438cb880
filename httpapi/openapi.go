package httpapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/httpapi/internal/reference"
	"github.com/hookline/hookline/internal/service"
)

const securityScheme = "bearer"

// Document returns the OpenAPI document that a server of this version serves.
func Document(version string) ([]byte, error) {
	a := &restAPI{Options: Options{Version: version, Metrics: http.NotFoundHandler()}, mux: http.NewServeMux(), schemas: newEnumRegistry()}
	a.routeREST()
	if err := a.routeDocument(); err != nil {
		return nil, err
	}
	return json.MarshalIndent(a.huma.OpenAPI(), "", "  ")
}

func (a *restAPI) newDocument() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title:   "Hookline",
			Version: cmp.Or(a.Version, "dev"),
			Description: "Publish a message for a tenant, and each of its subscribed endpoints gets a signed webhook. " +
				"Request bodies are read as UTF-8 JSON, whatever their Content-Type. Later versions may add fields to replies, and values to enums.",
		},
		Servers: []*huma.Server{{URL: cmp.Or(a.PublicURL, "/")}},
		Components: &huma.Components{Schemas: a.schemas, SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {
			Type: "http", Scheme: "bearer",
			Description: "A key or a token. Each operation's x-roles and x-scopes name the roles of the keys, and the scopes of the tokens, that may call it.",
		}}},
		OnAddOperation: []huma.AddOpFunc{documentBody, documentExternalID, a.documentOrder},
	}
}

func (a *restAPI) operation(r *route) huma.Operation {
	operation := huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Tags: []string{r.tag}, Summary: r.summary, Description: r.description,
		DefaultStatus: r.status,
		Metadata:      map[string]any{routeKey: r},
		Responses:     map[string]*huma.Response{},
	}
	if !r.public {
		operation.Security = []map[string][]string{{securityScheme: {}}}
		operation.Extensions = map[string]any{"x-scopes": r.action.Scopes(), "x-roles": r.action.Roles()}
	}
	if r.repeatable {
		operation.Parameters = append(operation.Parameters, headerParameter(keyHeader,
			"Makes it safe to send the request again: for 24 hours, the same caller, path and body get the first reply. Up to 255 characters."))
	}
	if r.conditional {
		operation.Parameters = append(operation.Parameters, headerParameter("If-Match",
			"The ETag of an earlier reply. If the settings have changed since, the answer is 412 and nothing is done."))
	}
	schemas := a.huma.OpenAPI().Components.Schemas
	describe := func(status int, mediaType string, body reflect.Type) *huma.Response {
		return &huma.Response{
			Description: cmp.Or(http.StatusText(status), "Any other problem"),
			Content:     map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(body, true, "")}},
		}
	}
	for status, body := range r.replies {
		mediaType := jsonType
		if body.Kind() == reflect.String {
			mediaType = "text/plain"
		}
		response := describe(status, mediaType, body)
		if status == http.StatusOK && r.hasDryRun() {
			response.Description = "A dry run's count. Nothing was changed."
		}
		operation.Responses[strconv.Itoa(status)] = response
	}
	if r.streams != nil {
		streamed := &huma.Response{Description: http.StatusText(r.status), Content: map[string]*huma.MediaType{}}
		for mediaType, line := range r.streams {
			streamed.Content[mediaType] = &huma.MediaType{Schema: schemas.Schema(line, true, "")}
		}
		operation.Responses[strconv.Itoa(r.status)] = streamed
	}
	problemBody := reflect.TypeFor[api.Problem]()
	operation.Responses["default"] = describe(0, problemType, problemBody)
	for _, status := range r.refusals() {
		response := describe(status, problemType, problemBody)
		if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			response.Headers = map[string]*huma.Header{"Retry-After": {Description: "Seconds to wait.", Schema: &huma.Schema{Type: huma.TypeInteger}}}
		}
		operation.Responses[strconv.Itoa(status)] = response
	}
	return operation
}

func (r *route) hasDryRun() (has bool) {
	if r.body != nil && r.body.Kind() == reflect.Struct {
		_, has = r.body.FieldByName("DryRun")
	}
	return has
}

func headerParameter(name, description string) *huma.Param {
	return &huma.Param{Name: name, In: "header", Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
}

func (r *route) refusals() (statuses []int) {
	if !r.public {
		statuses = append(statuses, http.StatusUnauthorized, http.StatusForbidden)
	}
	if strings.HasPrefix(r.path, "/v1/") {
		statuses = append(statuses, http.StatusUnprocessableEntity, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	}
	if strings.HasPrefix(r.path, inboundPath) {
		statuses = append(statuses, http.StatusUnauthorized, http.StatusUnprocessableEntity, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	}
	if strings.Contains(r.path, "{") || r.repeatable || strings.HasPrefix(r.path, parkedPath) { // what an earlier try made may have been deleted
		statuses = append(statuses, http.StatusNotFound)
	}
	if r.body != nil {
		statuses = append(statuses, http.StatusBadRequest, http.StatusRequestTimeout, http.StatusRequestEntityTooLarge)
	}
	if r.conflicts || r.repeatable {
		statuses = append(statuses, http.StatusConflict)
	}
	if r.action == service.Publish || r.action == service.Grant { // for a tenant that was deleted
		statuses = append(statuses, http.StatusGone)
	}
	if r.conditional {
		statuses = append(statuses, http.StatusPreconditionFailed)
	}
	return statuses
}

// documentBody runs once huma has decided not to read the body itself.
func documentBody(document *huma.OpenAPI, operation *huma.Operation) {
	r := routeOf(operation)
	if r.body == nil {
		return
	}
	media := &huma.MediaType{Schema: document.Components.Schemas.Schema(r.body, true, "")}
	operation.RequestBody = &huma.RequestBody{Required: !r.optionalBody, Content: map[string]*huma.MediaType{jsonType: media}}
	if r.method == http.MethodPatch {
		operation.RequestBody.Content["application/merge-patch+json"] = media
	}
}

// documentOrder keeps the order of the routes and of their tags, which the document's map of paths loses.
func (a *restAPI) documentOrder(document *huma.OpenAPI, operation *huma.Operation) {
	a.operations = append(a.operations, operation)
	for _, name := range operation.Tags {
		if !slices.ContainsFunc(document.Tags, func(tag *huma.Tag) bool { return tag.Name == name }) {
			document.Tags = append(document.Tags, &huma.Tag{Name: name})
		}
	}
}

// routeDocument serves the document, so it comes after all other routes.
func (a *restAPI) routeDocument() error {
	var text []byte
	handlePlain[struct{}](a, route{
		method: http.MethodGet, path: "/openapi.json", public: true,
		id: "getOpenAPI", tag: "Operations", summary: "Get this document",
		status: http.StatusOK, replies: map[int]reflect.Type{http.StatusOK: reflect.TypeFor[map[string]any]()},
	}, func(w http.ResponseWriter, _ *http.Request, _ service.Call) { writeJSON(w, http.StatusOK, text) })

	document := a.huma.OpenAPI()
	documentWebhooks(document)
	document.Components.Schemas = a.schemas.finish()
	schemas := a.schemas.Map()
	// huma registers its own error types, which no route returns.
	delete(schemas, "ErrorModel")
	delete(schemas, "ErrorDetail")
	for name, schema := range schemas {
		documentNulls(schema, strings.HasSuffix(name, "Fields") || name == "NewEndpoint")
	}
	documentReplies(a.schemas, a.operations)
	a.mux.Handle("GET /docs", reference.Handler(document, a.operations))
	a.mux.HandleFunc("GET /docs/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "../docs") // relative, like the page's link, so that both work under a proxy's prefix
		w.WriteHeader(http.StatusFound)
	})
	text, err := document.MarshalJSON()
	return err
}

// documentReplies mends the schemas that no request holds. They allow further fields, or a client that
// validates would refuse a later version's replies; and their lists are never null.
func documentReplies(schemas huma.Registry, operations []*huma.Operation) {
	inRequests := map[*huma.Schema]bool{}
	var mark func(*huma.Schema)
	mark = func(schema *huma.Schema) {
		if schema == nil || inRequests[schema] || schema.ReadOnly {
			return
		}
		inRequests[schema] = true
		values, _ := schema.AdditionalProperties.(*huma.Schema)
		for _, part := range slices.Concat(slices.Collect(maps.Values(schema.Properties)), schema.AnyOf, []*huma.Schema{schema.Items, values, schemas.SchemaFromRef(schema.Ref)}) {
			mark(part)
		}
	}
	for _, operation := range operations {
		if operation.RequestBody != nil {
			mark(operation.RequestBody.Content[jsonType].Schema)
		}
	}
	for _, schema := range schemas.Map() {
		if inRequests[schema] {
			continue
		}
		schema.AdditionalProperties = nil
		for _, property := range schema.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray
		}
	}
}

// documentNulls allows null where huma's tags cannot: in an enum and, in a patch, for an object.
func documentNulls(schema *huma.Schema, patch bool) {
	for name, property := range schema.Properties {
		if property.Nullable && len(property.Enum) > 0 {
			property.Enum = append(slices.Clip(property.Enum), nil)
		}
		if patch && property.Ref != "" {
			schema.Properties[name] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
		}
	}
}
