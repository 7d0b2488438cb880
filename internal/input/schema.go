package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The library has no bounds of its own. Compiling takes time by the square of a schema's parts, and
// a few references can double the steps of a check thirty times over.
const (
	maxSchemaTokens = 30_000
	maxSchemaDepth  = 64
	maxSchemaSteps  = 100_000
	// maxFaultsNamed is how many of a value's faults an error names.
	maxFaultsNamed = 3

	// schemaBase is what references are relative to. It names no place that could be read.
	schemaBase = "schema:///"
)

// hugeNumber matches what the library would write out in full.
var hugeNumber = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}|\d{400}`)

// CheckSchema checks that the JSON in schema is a JSON Schema that refers to nothing
// outside itself, and that the example, unless nil, fits it. The error is a *engine.FieldError.
func CheckSchema(ctx context.Context, schema, example []byte) error {
	document, err := schemaValue("schema", schema)
	if err != nil {
		return err
	}
	if _, err := compile(jsonschema.NewCompiler(), document); err != nil {
		return Invalid("schema", "%s", schemaRemedy(err))
	}
	if example == nil {
		return nil
	}
	value, err := schemaValue("example", example)
	if err != nil {
		return err
	}
	compiled, parts, err := compileWithParts(document)
	if err != nil {
		return err
	}
	steps := 0
	for _, part := range parts {
		beforeEachCheck(part, func() bool {
			steps++
			return steps <= maxSchemaSteps && ctx.Err() == nil
		})
	}
	switch err := compiled.Validate(value); {
	case ctx.Err() != nil, steps > maxSchemaSteps:
		return Invalid("schema", "checking the example against it takes too long: simplify either")
	case err != nil:
		return Invalid("example", "it does not fit the schema: %s", faultsIn(err))
	}
	return nil
}

// schemaValue reads JSON for the library, if that can bear it.
func schemaValue(field string, text []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for count := 0; ; count++ {
		token, err := decoder.ReadToken()
		switch {
		case err != nil:
			return jsonschema.UnmarshalJSON(bytes.NewReader(text))
		case count == maxSchemaTokens:
			return nil, Invalid(field, "use at most %d names, values and brackets", maxSchemaTokens)
		case decoder.StackDepth() > maxSchemaDepth:
			return nil, Invalid(field, "nest at most %d levels deep", maxSchemaDepth)
		case token.Kind() == '0' && hugeNumber.MatchString(token.String()):
			return nil, Invalid(field, "use numbers of under 400 digits, with exponents from -999 to 999")
		}
	}
}

func compile(compiler *jsonschema.Compiler, document any) (*jsonschema.Schema, error) {
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default reads files
	if err := compiler.AddResource(schemaBase, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaBase)
}

// compileWithParts also returns each schema within, which only a vocabulary gets to see.
// With one, the library no longer checks keywords such as "description".
func compileWithParts(document any) (whole *jsonschema.Schema, parts []*jsonschema.Schema, err error) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: schemaBase + "parts",
		Compile: func(c *jsonschema.CompilerContext, _ map[string]any) (jsonschema.SchemaExt, error) {
			parts = append(parts, c.Enqueue(nil))
			return nil, nil
		},
	})
	whole, err = compile(compiler, document)
	return whole, parts, err
}

// beforeEachCheck lets proceed stop a check. It rides on the format, which is checked before any schema within.
func beforeEachCheck(schema *jsonschema.Schema, proceed func() bool) {
	own := schema.Format
	if own == nil {
		own = &jsonschema.Format{Validate: func(any) error { return nil }}
	}
	schema.Format = &jsonschema.Format{Name: own.Name, Validate: func(value any) error {
		if !proceed() {
			return context.Canceled
		}
		return own.Validate(value)
	}}
}

func schemaRemedy(err error) string {
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Sprintf(`it refers to %.200q, and nothing is fetched: copy that under "$defs", and refer to it as "#/$defs/NAME"`,
			strings.TrimPrefix(outside.URL, schemaBase))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return "it is no JSON Schema: " + faultsIn(invalid.Err)
	}
	return fmt.Sprintf("it is no JSON Schema: %.300s", strings.ReplaceAll(err.Error(), schemaBase, ""))
}

// faultsIn names the innermost causes, such as "at '/total': got string, want number".
func faultsIn(err error) string {
	var (
		faults []string
		visit  func(*jsonschema.ValidationError)
	)
	visit = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 {
			faults = append(faults, fmt.Sprintf("%.200s", strings.TrimPrefix(e.Error(), "at '': ")))
		}
		for _, cause := range e.Causes {
			visit(cause)
		}
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		visit(invalid)
	}
	slices.Sort(faults) // the library goes through a map
	faults = slices.Compact(faults)
	if len(faults) > maxFaultsNamed {
		faults = append(faults[:maxFaultsNamed], "and more")
	}
	return strings.ReplaceAll(strings.Join(faults, "; "), schemaBase, "")
}
