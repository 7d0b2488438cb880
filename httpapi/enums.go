package httpapi

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// enumRegistry gives the schema of each api.Enum its values, by which huma also checks parameters.
type enumRegistry struct{ huma.Registry }

func newEnumRegistry() enumRegistry {
	return enumRegistry{huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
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
	for name, schema := range r.Map() {
		for _, field := range reflect.VisibleFields(r.TypeFromRef("#/components/schemas/" + name)) {
			property, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			listValues(schema.Properties[property], field.Type)
		}
	}
	return r.Registry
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
