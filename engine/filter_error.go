package engine

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// ErrMissingField means that a message lacks a field that the filter reads, and so does not match.
var ErrMissingField = errors.New("the message lacks a field that the filter reads")

var errFilterLimit = fmt.Errorf("the filter failed: it passed its cost limit, which is about %d ms of work", MaxFilterWork/WorkMillisecond)

// Undecided reports whether an error of Matches leaves open if the endpoint wants the message.
func Undecided(err error) bool { return err != nil && !errors.Is(err, ErrMissingField) }

const (
	reasonWrongType = "a value has the wrong type, or is null"
	reasonNoItem    = "a list has no item at that index"
	reasonOther     = "it cannot work with a value of this message"
)

// CEL's errors have no types, and quote the message's data, which must be erasable
// and stays out of logs. So each is told by how it begins, and put in our own words.
var filterReasons = []struct{ prefix, reason string }{
	{"no such overload", reasonWrongType},
	{"type conversion error", "a value cannot be converted to that type"},
	{"division by zero", "division by zero"},
	{"modulus by zero", "modulus by zero"},
	{"integer overflow", "a whole number is out of range"},
	{"unsigned integer overflow", "a whole number is out of range"},
	{"invalid RFC 3339 timestamp", "a text is not an RFC 3339 time"},
}

// filterPlace is a place in a filter's text. Both numbers count from 1.
type filterPlace struct{ line, column int32 }

// filterFault is why a step has no value.
type filterFault struct {
	at     filterPlace
	reason string
}

var missingField = &filterFault{}

func (r *filterRun) fail(at filterPlace, reason string) (ref.Val, *filterFault) {
	r.charge(priceFault)
	return nil, &filterFault{at, reason}
}

// result takes what one of CEL's functions returned.
func (r *filterRun) result(at filterPlace, value ref.Val) (ref.Val, *filterFault) {
	err, failed := value.(*types.Err)
	if !failed {
		return value, nil
	}
	r.charge(priceError)
	text := err.Error()
	for _, known := range filterReasons {
		if strings.HasPrefix(text, known.prefix) {
			return r.fail(at, known.reason)
		}
	}
	return r.fail(at, reasonOther)
}

// graver picks what || and && report, and so exists() and all(): a missing field must not hide another fault.
func graver(first, second *filterFault) *filterFault {
	if first == nil || (first == missingField && second != nil) {
		return second
	}
	return first
}

func (f *filterFault) err() error {
	switch {
	case f == missingField:
		return ErrMissingField
	case f.at.line > 0:
		return fmt.Errorf("the filter failed at line %d, column %d: %s", f.at.line, f.at.column, f.reason)
	}
	return errors.New("the filter failed: " + f.reason)
}
