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

var errFilterLimit error = faultError{&filterFault{reason: fmt.Sprintf("it passed its cost limit, which is about %d ms of work", MaxFilterWork/WorkMillisecond)}}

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
	// missing says that the message lacks a field. The reason is then its name, if the expression spells that out.
	missing bool
	// ofBody says that a transform has a value, which cannot be written.
	ofBody bool
}

// rehearsed is all of the message in a rehearsal.
var rehearsed = &filterFault{missing: true}

func (f *filterFault) isMissing() bool { return f != nil && f.missing }

func (r *filterRun) fail(at filterPlace, reason string) (ref.Val, *filterFault) {
	r.charge(priceFault)
	return nil, &filterFault{at: at, reason: reason}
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
	if first == nil || (first.missing && second != nil) {
		return second
	}
	return first
}

// err is the fault as a filter's.
func (f *filterFault) err() error {
	if f.missing {
		return ErrMissingField
	}
	return faultError{f}
}

// faultError is a fault that has ended a run.
type faultError struct{ *filterFault }

func (e faultError) Error() string { return e.describe("filter") }

func (f *filterFault) describe(subject string) string {
	reason := f.reason
	switch {
	case f.missing && reason == "":
		reason = "the message has no such field"
	case f.missing:
		reason = fmt.Sprintf("the message has no field %.64q", reason)
	}
	if f.at.line > 0 {
		return fmt.Sprintf("the %s failed at line %d, column %d: %s", subject, f.at.line, f.at.column, reason)
	}
	return "the " + subject + " failed: " + reason
}
