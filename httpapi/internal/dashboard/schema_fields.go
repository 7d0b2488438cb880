package dashboard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// References can make a small schema describe more fields than anyone would read.
const (
	maxSchemaFields = 1000
	maxSchemaVisits = 10 * maxSchemaFields
)

// schemaField is a row of a type's reference page.
type schemaField struct {
	// Parent is the path before Name, such as "lines[].".
	Parent, Name, Description string
	Required, Deprecated      bool
	Types, Values             []string
	// Rules are phrases such as "at least 0".
	Rules []string
}

type schemaFields struct {
	Rows []*schemaField
	// Cut says that there are more.
	Cut bool
}

// schemaRules word the keywords that bound a value.
var schemaRules = []struct{ keyword, before, after string }{
	{"format", "", ""}, {"minimum", "at least ", ""}, {"exclusiveMinimum", "more than ", ""}, {"maximum", "at most ", ""}, {"exclusiveMaximum", "less than ", ""},
	{"minLength", "at least ", " characters"}, {"maxLength", "at most ", " characters"}, {"minItems", "at least ", " items"}, {"maxItems", "at most ", " items"},
	{"pattern", "matches ", ""},
}

// schemaWalk reads the JSON and not a compiled schema, to keep the fields in their author's order.
type schemaWalk struct {
	schemaFields
	root    gjson.Result
	targets map[string]gjson.Result
	rows    map[string]*schemaField
	// within are the references that led here.
	within []string
	visits int
}

// fieldsIn lists the fields of a valid JSON Schema, each before those within it.
func fieldsIn(schema []byte) schemaFields {
	w := schemaWalk{root: gjson.ParseBytes(schema), targets: map[string]gjson.Result{}, rows: map[string]*schemaField{}}
	w.visit(w.root, place{field: &schemaField{}})
	return w.schemaFields
}

// place is what a schema describes: a field or, with a prefix such as "array of ", its items.
type place struct {
	field        *schemaField
	path, prefix string
	// maybe says that the schema is one of several alternatives.
	maybe bool
}

func (w *schemaWalk) visit(schema gjson.Result, at place) {
	if w.visits++; w.visits > maxSchemaVisits || len(w.Rows) >= maxSchemaFields {
		w.Cut = true
		return
	}
	keywords := schema.Map()
	at.describe(keywords)
	if ref := keywords["$ref"].Str; ref != "" && slices.Contains(w.within, ref) {
		at.field.Rules = appendNew(at.field.Rules, "nests as above")
	} else if ref != "" {
		w.within = append(w.within, ref)
		w.visit(w.target(ref), at)
		w.within = w.within[:len(w.within)-1]
	}
	for name, property := range keywords["properties"].ForEach {
		w.visitField(property, at, name.Str)
	}
	if values := keywords["additionalProperties"]; values.IsObject() {
		w.visitField(values, at, "*")
	}
	if items := keywords["items"]; items.IsObject() {
		w.visit(items, place{field: at.field, path: at.path + "[]", prefix: at.prefix + "array of ", maybe: at.maybe})
	}
	for _, part := range keywords["allOf"].Array() {
		w.visit(part, at)
	}
	for _, name := range keywords["required"].Array() {
		if row := w.rows[at.parent()+name.Str]; row != nil && !at.maybe {
			row.Required = true
		}
	}
	alternatives := slices.Concat(keywords["anyOf"].Array(), keywords["oneOf"].Array())
	isNull := func(s gjson.Result) bool { return s.Get("type").Str == "null" }
	at.maybe = at.maybe || len(slices.DeleteFunc(slices.Clone(alternatives), isNull)) > 1
	for _, alternative := range alternatives {
		w.visit(alternative, at)
	}
}

func (w *schemaWalk) visitField(schema gjson.Result, in place, name string) {
	path := in.parent() + name
	if w.rows[path] == nil {
		if len(w.Rows) >= maxSchemaFields {
			w.Cut = true
			return
		}
		w.rows[path] = &schemaField{Parent: in.parent(), Name: name}
		w.Rows = append(w.Rows, w.rows[path])
	}
	w.visit(schema, place{field: w.rows[path], path: path})
}

// target follows a reference by pointer. One by anchor or id leads to nothing.
func (w *schemaWalk) target(ref string) gjson.Result {
	found, known := w.targets[ref]
	if address, err := url.Parse(ref); !known && err == nil && strings.HasPrefix(ref, "#") {
		found = w.root
		for token := range jsontext.Pointer(address.Fragment).Tokens() {
			found = found.Get(gjson.Escape(token))
		}
		w.targets[ref] = found
	}
	return found
}

func (p place) parent() string {
	if p.path == "" {
		return ""
	}
	return p.path + "."
}

func (p place) describe(keywords map[string]gjson.Result) {
	f := p.field
	f.Description = cmp.Or(f.Description, keywords["description"].Str, keywords["title"].Str)
	f.Deprecated = f.Deprecated || keywords["deprecated"].Bool()
	for _, kind := range keywords["type"].Array() {
		if general := slices.Index(f.Types, strings.TrimSuffix(p.prefix, " of ")); general >= 0 {
			f.Types[general] = p.prefix + kind.Str
		}
		f.Types = appendNew(f.Types, p.prefix+kind.Str)
	}
	for _, value := range append(keywords["enum"].Array(), keywords["const"]) {
		if value.Exists() {
			f.Values = appendNew(f.Values, value.Raw)
		}
	}
	for _, rule := range schemaRules {
		if bound := keywords[rule.keyword]; bound.Exists() && !bound.IsBool() {
			f.Rules = appendNew(f.Rules, rule.before+bound.String()+rule.after)
		}
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
