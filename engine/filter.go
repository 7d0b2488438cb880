package engine

import (
	"errors"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

const (
	maxFilterBytes = 4096
	// maxFilterCompileWork bounds checking a filter's types and compiling its regular expressions.
	maxFilterCompileWork = 40 * WorkMillisecond
	maxFilterSize        = 1 << 20
)

// Filter is a compiled CEL condition over a message. It is safe for concurrent use.
//
// cel-go parses and checks it, and provides its functions. The steps are ours, because
// cel-go's interpreter counts work only after doing it, and walks maps in random order.
type Filter struct {
	root      filterStep
	variables int
	size      int
}

// CompileFilter compiles a condition, within a bound on time and memory. A fault in it is a *FieldError.
func CompileFilter(source string) (*Filter, error) {
	if len(source) > maxFilterBytes {
		return nil, refuse("filter", "use at most %d bytes", maxFilterBytes)
	}
	if !utf8.ValidString(source) || strings.Contains(source, "\x00") {
		return nil, refuse("filter", "use valid UTF-8 without NUL")
	}
	filter, err := planFilter(source)
	if errors.Is(err, errFilterLimit) {
		return nil, refuse("filter", "it is too costly to compile: nest fewer lists, maps and macros, or use fewer and simpler regular expressions")
	}
	return filter, err
}

// ValidateFilter is for a filter that is being saved. It also refuses one that passes the limit by itself, without any data to work on.
func ValidateFilter(source string) error {
	if source == "" {
		return nil
	}
	filter, err := CompileFilter(source)
	if err != nil {
		return err
	}
	for _, input := range []*FilterInput{nil, NewFilterInput(&Message{Type: "a", Data: []byte("{}")})} {
		if _, err := filter.Matches(input); errors.Is(err, errFilterLimit) {
			return refuse("filter", "it is too costly to run, passing its cost limit even on an empty message: use fewer loops, shorter lists or simpler regular expressions")
		}
	}
	return nil
}

// Size estimates the bytes that the filter holds: a few KiB as a rule, and at most 1 MiB.
func (f *Filter) Size() int { return f.size }

// Matches evaluates the condition, within MaxFilterWork. With an error, which quotes none of the message, it reports no match: see Undecided.
func (f *Filter) Matches(input *FilterInput) (bool, error) {
	return f.MatchesWithin(input, new(MaxFilterWork))
}

// MatchesWithin is Matches, paid for from a budget before each piece of work. It returns ErrOverBudget rather than exceed it.
func (f *Filter) MatchesWithin(input *FilterInput, budget *Work) (matches bool, err error) {
	run := &filterRun{meter: meter{limit: MaxFilterWork, budget: *budget}, input: input}
	defer func() { *budget = run.budget }()
	defer recoverMeter(&err)
	run.charge(priceEvaluation + priceItem*Work(f.variables))
	run.variables = make([]filterVariable, f.variables)
	result, fault := run.eval(f.root)
	if fault != nil {
		return false, fault.err()
	}
	verdict, isBool := result.(types.Bool)
	if !isBool {
		return false, (&filterFault{reason: "it gave " + result.Type().TypeName() + ", not true or false"}).err()
	}
	return bool(verdict), nil
}

// filterRun is the state of one evaluation.
type filterRun struct {
	meter
	input     *FilterInput // nil in a rehearsal, where all of the message is missing and every branch is taken
	variables []filterVariable
	data      ref.Val
	large     map[dataSpan]ref.Val
	regexes   map[types.String]*filterRegex
	threads   regexThreads
}

// filterVariable is a macro's variable, or its result so far.
type filterVariable struct {
	value ref.Val
	fault *filterFault
	items []ref.Val // what map() or filter() has gathered
}

// filterStep evaluates one node of the expression, to a value or a fault.
type filterStep func(*filterRun) (ref.Val, *filterFault)

func (r *filterRun) eval(step filterStep) (ref.Val, *filterFault) {
	r.charge(priceStep)
	return step(r)
}

func (r *filterRun) rehearsing() bool { return r.input == nil }
