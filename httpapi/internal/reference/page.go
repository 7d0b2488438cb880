package reference

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

type page struct {
	*huma.Info
	Style    template.CSS
	Server   string
	Sections []section
	Schemas  []shape
}

type section struct {
	Name       string
	Operations []operation
}

type operation struct {
	ID, Method, Path, Summary, Description string
	// Callers is empty for a webhook.
	Callers    string
	Parameters []field
	Body       *shape
	Replies    []reply
	// Refusals are the statuses that come with a Problem.
	Refusals []string
}

type reply struct {
	Status, Description string
	Bodies              []body
}

type body struct {
	MediaType string
	Type      []word
}

func newPage(document *huma.OpenAPI, operations []*huma.Operation) page {
	p := page{Info: document.Info, Style: template.CSS(style), Server: strings.TrimSuffix(document.Servers[0].URL, "/")} //nolint:gosec // our own file
	schemas := document.Components.Schemas
	byTag := map[string][]operation{}
	for _, o := range operations {
		shown := newOperation(schemas, o.Path, o)
		shown.Callers = callers(o)
		byTag[o.Tags[0]] = append(byTag[o.Tags[0]], shown)
	}
	for _, tag := range document.Tags {
		p.Sections = append(p.Sections, section{tag.Name, byTag[tag.Name]})
	}
	webhooks := section{Name: "Webhooks"}
	// The general ones, whose names have no dot, come first.
	for _, name := range slices.SortedFunc(maps.Keys(document.Webhooks), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")), cmp.Compare(a, b))
	}) {
		webhooks.Operations = append(webhooks.Operations, newOperation(schemas, name, document.Webhooks[name].Post))
	}
	p.Sections = append(p.Sections, webhooks)
	for _, name := range slices.Sorted(maps.Keys(schemas.Map())) {
		p.Schemas = append(p.Schemas, newShape(name, schemas.Map()[name]))
	}
	return p
}

func newOperation(schemas huma.Registry, path string, o *huma.Operation) operation {
	shown := operation{ID: o.OperationID, Method: o.Method, Path: path, Summary: o.Summary, Description: o.Description}
	for _, parameter := range o.Parameters {
		f := newField(parameter.Name, parameter.Schema, parameter.Required)
		f.In, f.Description = parameter.In, cmp.Or(parameter.Description, f.Description)
		shown.Parameters = append(shown.Parameters, f)
	}
	slices.SortStableFunc(shown.Parameters, requiredFirst)
	if o.RequestBody != nil {
		schema := o.RequestBody.Content["application/json"].Schema
		shown.Body = new(newShape(nameOf(schema), cmp.Or(schemas.SchemaFromRef(schema.Ref), schema)))
		shown.Body.Fields = slices.DeleteFunc(shown.Body.Fields, func(f field) bool { return f.ReadOnly })
	}
	for _, status := range slices.Sorted(maps.Keys(o.Responses)) {
		response := o.Responses[status]
		if response.Content["application/problem+json"] != nil {
			if status != "default" {
				shown.Refusals = append(shown.Refusals, status)
			}
			continue
		}
		r := reply{Status: status, Description: response.Description}
		for _, mediaType := range slices.Sorted(maps.Keys(response.Content)) {
			r.Bodies = append(r.Bodies, body{mediaType, typeOf(response.Content[mediaType].Schema)})
		}
		shown.Replies = append(shown.Replies, r)
	}
	return shown
}

func callers(o *huma.Operation) string {
	if len(o.Security) == 0 {
		return "Needs no key."
	}
	list := func(extension string) string {
		return cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(o.Extensions[extension]), "[]"), " ", ", "), "none")
	}
	return fmt.Sprintf("Keys: %s. Tokens: %s.", list("x-roles"), list("x-scopes"))
}
