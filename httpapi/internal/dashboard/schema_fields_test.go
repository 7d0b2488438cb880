package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASchemaReadsAsAListOfFields(t *testing.T) {
	t.Parallel()
	fields := fieldsIn([]byte(`{
		"properties": {
			"total": {"type": "integer", "minimum": 0, "description": "In cents."},
			"status": {"enum": ["open", 1], "deprecated": true},
			"lines": {"type": "array", "items": {"$ref": "#/$defs/a.line"}},
			"payer": {"anyOf": [{"type": "object", "properties": {"name": {"type": ["string", "null"]}}, "required": ["name"]}, {"type": "null"}]},
			"tags": {"additionalProperties": {"type": "string"}}
		},
		"required": ["total"],
		"oneOf": [{"properties": {"kind": {"const": "card"}}, "required": ["kind", "payer"]}, {"properties": {"kind": {"const": "bank"}}}],
		"$defs": {"a.line": {"type": "object", "properties": {"part": {"$ref": "#/$defs/a.line"}}}}
	}`))
	assert.Equal(t, schemaFields{Rows: []*schemaField{
		{Name: "total", Description: "In cents.", Required: true, Types: []string{"integer"}, Rules: []string{"at least 0"}},
		{Name: "status", Deprecated: true, Values: []string{`"open"`, "1"}},
		{Name: "lines", Types: []string{"array of object"}},
		{Parent: "lines[].", Name: "part", Rules: []string{"nests as above"}},
		{Name: "payer", Types: []string{"object", "null"}},
		{Parent: "payer.", Name: "name", Required: true, Types: []string{"string", "null"}},
		{Name: "tags"},
		{Parent: "tags.", Name: "*", Types: []string{"string"}},
		{Name: "kind", Values: []string{`"card"`, `"bank"`}},
	}}, fields)
}

func TestTheFieldsOfASchemaAreBounded(t *testing.T) {
	t.Parallel()
	for _, level := range []string{`{"properties":{"a":NEXT,"b":NEXT}}`, `{"allOf":[NEXT,NEXT]}`} {
		var levels strings.Builder
		for i := range 60 {
			fmt.Fprintf(&levels, `"l%d":%s,`, i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/l%d"}`, i+1)))
		}
		fields := fieldsIn([]byte(`{"$ref":"#/$defs/l0","$defs":{` + levels.String() + `"l60":{}}}`))
		assert.True(t, fields.Cut)
		assert.LessOrEqual(t, len(fields.Rows), maxSchemaFields)
	}
}
