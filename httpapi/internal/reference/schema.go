package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// shape is a schema as it is shown: an object's fields, or else the whole as one field.
type shape struct {
	Name   string
	Fields []field
	Whole  field
}

type field struct {
	Name, In, Description string
	Type                  []word
	Required, ReadOnly    bool
	Values                []any
	Bounds                []string
	Example               any
}

// word is a part of a type's description.
type word struct {
	Text     string
	IsSchema bool
}

func newShape(name string, schema *huma.Schema) shape {
	s := shape{Name: name, Whole: newField(name, schema, false)}
	for _, property := range slices.Sorted(maps.Keys(schema.Properties)) {
		s.Fields = append(s.Fields, newField(property, schema.Properties[property], slices.Contains(schema.Required, property)))
	}
	slices.SortStableFunc(s.Fields, requiredFirst)
	return s
}

func requiredFirst(a, b field) int {
	switch {
	case a.Required == b.Required:
		return 0
	case a.Required:
		return -1
	default:
		return 1
	}
}

func newField(name string, schema *huma.Schema, required bool) field {
	f := field{Name: name, Description: schema.Description, Type: typeOf(schema), Required: required, ReadOnly: schema.ReadOnly}
	for _, value := range cmp.Or(schema.Items, schema).Enum {
		if value != nil {
			f.Values = append(f.Values, value)
		}
	}
	if len(schema.Examples) > 0 {
		f.Example = schema.Examples[0]
	}
	f.Bounds = slices.Concat(
		bound("at least %s", schema.Minimum), bound("above %s", schema.ExclusiveMinimum), bound("at most %s", schema.Maximum),
		bound("length at least %s", cmp.Or(schema.MinLength, schema.MinItems)), bound("length at most %s", cmp.Or(schema.MaxLength, schema.MaxItems)),
	)
	if schema.Default != nil {
		f.Bounds = append(f.Bounds, fmt.Sprint("by default ", schema.Default))
	}
	return f
}

func bound[N int | float64](format string, limit *N) []string {
	if limit == nil {
		return nil
	}
	return []string{fmt.Sprintf(format, strconv.FormatFloat(float64(*limit), 'f', -1, 64))}
}

func nameOf(reference *huma.Schema) string {
	return reference.Ref[strings.LastIndexByte(reference.Ref, '/')+1:]
}

func typeOf(schema *huma.Schema) (words []word) {
	if schema == nil {
		return []word{{Text: "anything"}}
	}
	values, isMap := schema.AdditionalProperties.(*huma.Schema)
	switch choices := slices.Concat(schema.AnyOf, schema.OneOf); {
	case schema.Ref != "":
		words = []word{{nameOf(schema), true}}
	case len(choices) > 0:
		for _, choice := range choices {
			words = slices.Concat(words, []word{{Text: " or "}}, typeOf(choice))
		}
		words = words[1:]
	case schema.Items != nil:
		words = append([]word{{Text: "array of "}}, typeOf(schema.Items)...)
	case isMap:
		words = append([]word{{Text: "map of "}}, typeOf(values)...)
	case schema.Format == "date-time":
		words = []word{{Text: "date-time"}}
	default:
		words = []word{{Text: cmp.Or(schema.Type, "any JSON")}}
	}
	if schema.Nullable {
		words = append(words, word{Text: ", or null"})
	}
	return words
}
