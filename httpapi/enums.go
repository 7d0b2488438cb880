package httpapi

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hookline/hookline/api"
)

const schemaPrefix = "#/components/schemas/"

// enumRegistry gives the schema of each api.Enum its values, by which huma also checks parameters.
type enumRegistry struct{ huma.Registry }

func newEnumRegistry() enumRegistry {
	return enumRegistry{huma.NewMapRegistry(schemaPrefix, func(t reflect.Type, hint string) string {
		// In Go, Tenant is the name alone.
		return strings.Replace(huma.DefaultSchemaNamer(t, hint), "TenantSummary", "Tenant", 1)
	})}
}

func (r enumRegistry) Schema(t reflect.Type, allowRef bool, hint string) *huma.Schema {
	schema := r.Registry.Schema(t, allowRef, hint)
	listValues(schema, t)
	return schema
}

// finish lists the values of fields, whose schemas huma makes without a call of Schema, and returns its own registry.
func (r enumRegistry) finish() huma.Registry {
	// A client that refused a new code would lose the error that it was meant to report.
	anyCode := []*huma.Schema{component(r, "KnownCode", r.Schema(reflect.TypeFor[api.Code](), false, "")), {Type: huma.TypeString}}
	for name, schema := range r.Map() {
		t := r.TypeFromRef(schemaPrefix + name)
		if t == nil {
			continue
		}
		for _, field := range reflect.VisibleFields(t) {
			property, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Type == reflect.TypeFor[api.Code]() {
				schema.Properties[property].AnyOf = anyCode
			} else {
				listValues(schema.Properties[property], field.Type)
			}
		}
	}
	return r.Registry
}

// component names a schema that no Go type stands for, and returns a reference to it.
func component(schemas huma.Registry, name string, schema *huma.Schema) *huma.Schema {
	schemas.Map()[name] = schema
	return &huma.Schema{Ref: schemaPrefix + name}
}

func listValues(schema *huma.Schema, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Slice && schema != nil {
		schema, t = schema.Items, t.Elem()
	}
	if t.Kind() != reflect.String || schema == nil {
		return
	}
	if values := reflect.Zero(t).MethodByName("Values"); values.IsValid() {
		for _, value := range values.Call(nil)[0].Seq2() {
			schema.Enum = append(schema.Enum, value.String())
		}
		schema.PrecomputeMessages()
	}
}
