package input

import (
	"cmp"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

const timeRemedy = `use an RFC 3339 time with its zone, such as "2026-01-31T09:00:00Z"`

// verbatim lets pass what JSON's grammar allows and I-JSON does not: repeated
// names and lone surrogates. Whether the bytes are UTF-8 is for Text to say.
var verbatim = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var errNotATime = errors.New(timeRemedy)

// anyRFC3339 reads a time in a body as one in a query is read.
var anyRFC3339 = json.WithUnmarshalers(json.UnmarshalFunc(func(value []byte, moment *time.Time) error {
	var text *string
	if json.Unmarshal(value, &text) != nil {
		return errNotATime
	}
	if text == nil {
		*moment = time.Time{}
		return nil
	}
	parsed, ok := api.ParseTime(*text)
	if !ok {
		return errNotATime
	}
	*moment = parsed
	return nil
}))

// Object reads an object into target, on top of what that holds: nested
// objects merge, and null sets the zero value. carriesData lets pass what a message's data may hold.
func Object[T any](text []byte, target *T, carriesData bool) error {
	if jsontext.Value(text).Kind() != '{' {
		return cmp.Or(CheckSyntax(text), notAnObject("body"))
	}
	err := json.Unmarshal(text, target, json.RejectUnknownMembers(true), anyRFC3339,
		jsontext.AllowDuplicateNames(carriesData), jsontext.AllowInvalidUTF8(carriesData))
	if err == nil {
		return nil
	}
	if err := CheckSyntax(text); err != nil { // not being JSON comes before any field's fault
		return err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Repeated(fieldAt(syntax.JSONPointer))
		}
		return halfCharacter(fieldAt(syntax.JSONPointer))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, json.ErrUnknownName):
		return Unknown(fieldAt(semantic.JSONPointer), "there is no such field: remove it, or see /openapi.json for its spelling")
	default:
		return Invalid(fieldAt(semantic.JSONPointer), "%s", remedyFor(semantic.GoType))
	}
}

// fieldAt writes a JSON pointer as people name a field: "retry.schedule[2]".
func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil && field.Len() > 0 {
			field.WriteString("[" + token + "]")
			continue
		}
		if field.String() == "headers" { // a wrong name may be a whole pasted line, with its secret
			break
		}
		if field.Len() > 0 {
			field.WriteByte('.')
		}
		field.WriteString(token)
	}
	if field.Len() == 0 {
		return "body"
	}
	return field.String()
}

func remedyFor(expected reflect.Type) string {
	switch expected {
	case nil:
		return "see /openapi.json for what it takes"
	case reflect.TypeFor[*time.Time]():
		return timeRemedy
	case reflect.TypeFor[api.Duration]():
		return `use a duration in quotes, with the unit ms, s, m, h, or d for whole days, such as "500ms" or "48h"`
	case reflect.TypeFor[api.MessageID]():
		return `use a message's id: "msg_" and 26 letters or digits`
	}
	switch expected.Kind() {
	case reflect.String:
		return "use a string"
	case reflect.Bool:
		return "use true or false, without quotes"
	case reflect.Int, reflect.Int64:
		return "use a whole number, without quotes or a decimal point"
	case reflect.Float64:
		return "use a number, without quotes"
	case reflect.Slice:
		return "use a list, in square brackets"
	default:
		return "use a JSON object"
	}
}

// Time reads a time as api.ParseTime does.
func Time(field, text string) (time.Time, error) {
	if parsed, ok := api.ParseTime(text); ok {
		return parsed, nil
	}
	return time.Time{}, Invalid(field, timeRemedy)
}
