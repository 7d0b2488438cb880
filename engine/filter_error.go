package engine

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// ErrMissingField means that a message lacks a field that the filter reads, and so does not match.
var ErrMissingField = errors.New("the message lacks a field that the filter reads")

// Undecided reports whether an error of Matches leaves open if the endpoint wants the message.
func Undecided(err error) bool { return err != nil && !errors.Is(err, ErrMissingField) }

// CEL's errors have no types, and quote the message's data, which must be erasable
// and stays out of logs. So each is told by how it begins, and put in our own words.
var filterReasons = []struct{ prefix, reason string }{
	{"operation cancelled", fmt.Sprintf("it passed its cost limit of %d operations", maxFilterCost)},
	{"no such overload", "a value has the wrong type, or is null"},
	{"type conversion error", "a value cannot be converted to that type"},
	{"index out of bounds", "a list has no item at that index"},
	{"division by zero", "division by zero"},
	{"modulus by zero", "modulus by zero"},
	{"integer overflow", "a whole number is out of range"},
	{"unsigned integer overflow", "a whole number is out of range"},
	{"invalid RFC 3339 timestamp", "a text is not an RFC 3339 time"},
	{"error parsing regexp", "a text is not a regular expression"},
}

// filterReason returns nothing for a missing field.
func filterReason(err error) string {
	text := err.Error()
	if strings.HasPrefix(text, "no such key") || strings.HasPrefix(text, "unsupported index type 'string' in list") {
		return ""
	}
	for _, known := range filterReasons {
		if strings.HasPrefix(text, known.prefix) {
			return known.reason
		}
	}
	return "it cannot work with a value of this message"
}

// filterFailure names the place of an expression, if id is one's.
func filterFailure(source *ast.SourceInfo, id int64, reason string) error {
	if reason == "" {
		return ErrMissingField
	}
	if at := source.GetStartLocation(id); at.Line() > 0 {
		return fmt.Errorf("the filter failed at line %d, column %d: %s", at.Line(), at.Column()+1, reason)
	}
	return errors.New("the filter failed: " + reason)
}

// undecidedCall turns each error but a missing field into an unknown value that
// carries the reason. Of several errors, ||, && and exists() report the first, so a
// missing field would hide the others. An unknown value outranks it.
type undecidedCall struct{ interpreter.InterpretableCall }

func markUndecidedCalls(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if call, isCall := step.(interpreter.InterpretableCall); isCall {
		return undecidedCall{call}, nil
	}
	return step, nil
}

func (c undecidedCall) Eval(variables interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(variables, c.Exec)
}

func (c undecidedCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	result := c.InterpretableCall.Exec(frame)
	if err, failed := result.(*types.Err); failed {
		if reason := filterReason(err); reason != "" {
			return types.NewUnknown(c.ID(), types.NewAttributeTrail(reason))
		}
	}
	return result
}
