package input

import (
	"fmt"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// maxQuotedName bounds a name from the input that an error repeats.
const maxQuotedName = 80

// Error is a fault of the input other than a field's wrong value.
type Error struct {
	Code api.Code
	// Field is empty for a fault of the whole text.
	Field  string
	Remedy string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Remedy
	}
	return e.Field + ": " + e.Remedy
}

func refuse(code api.Code, field, remedy string, args ...any) error {
	return &Error{code, field, fmt.Sprintf(remedy, args...)}
}

// Invalid returns a *engine.FieldError.
func Invalid(field, remedy string, args ...any) error {
	return &engine.FieldError{Field: field, Remedy: fmt.Sprintf(remedy, args...)}
}

// Unknown refuses a name that means nothing.
func Unknown(name, remedy string, args ...any) error {
	return refuse(api.CodeUnknownField, fmt.Sprintf("%.*s", maxQuotedName, name), remedy, args...)
}

// Repeated refuses a name that comes twice.
func Repeated(field string) error { return Invalid(field, "it is given twice: keep one") }

// CheckDepth takes JSON, or a start of it.
func CheckDepth(field string, text []byte) error {
	if engine.IsTooDeep(text) {
		return refuse(api.CodeTooDeep, field, "nest at most %d levels deep", engine.MaxDataDepth)
	}
	return nil
}

func notAnObject(field string) error { return Invalid(field, "use a JSON object") }

func halfCharacter(field string) error {
	return Invalid(field, `write whole characters: an escape from \uD800 to \uDFFF needs its other half`)
}
