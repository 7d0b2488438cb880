package engine

import (
	"errors"
	"fmt"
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

const tooCostlyToRun = "it is too costly to run, passing its cost limit even on an empty message: use fewer loops, shorter lists or simpler regular expressions"

// program is a compiled CEL expression over a message: a filter or a transform.
//
// cel-go parses and checks it, and provides its functions. The steps are ours, because
// cel-go's interpreter counts work only after doing it, and walks maps in random order.
type program struct {
	root      filterStep
	variables int
	size      int
}

func compile(source string, load func() (*filterLanguage, error)) (program, error) {
	language, err := load()
	switch {
	case err != nil:
		return program{}, fmt.Errorf("set up CEL: %w", err)
	case len(source) > maxFilterBytes:
		return program{}, refuse(language.field, "use at most %d bytes", maxFilterBytes)
	case !utf8.ValidString(source) || strings.Contains(source, "\x00"):
		return program{}, refuse(language.field, "use valid UTF-8 without NUL")
	}
	compiled, err := language.planProgram(source)
	if errors.Is(err, errFilterLimit) {
		err = refuse(language.field, "it is too costly to compile: nest fewer lists, maps and macros, or use fewer and simpler regular expressions")
	}
	return compiled, err
}

// Size estimates the bytes that it holds: a few KiB as a rule, and at most 1 MiB.
func (p *program) Size() int { return p.size }

// Filter is a compiled CEL condition over a message. It is safe for concurrent use.
type Filter struct{ program }

// CompileFilter compiles a condition, within a bound on time and memory. A fault in it is a *FieldError.
func CompileFilter(source string) (*Filter, error) {
	compiled, err := compile(source, loadFilterLanguage)
	if err != nil {
		return nil, err
	}
	return &Filter{compiled}, nil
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
			return refuse("filter", tooCostlyToRun)
		}
	}
	return nil
}

// Matches evaluates the condition, within MaxFilterWork. With an error, which quotes none of the message, it reports no match: see Undecided.
func (f *Filter) Matches(input *FilterInput) (bool, error) {
	return f.MatchesWithin(input, new(MaxFilterWork))
}

// MatchesWithin is Matches, paid for from a budget before each piece of work. It returns ErrOverBudget rather than exceed it.
func (f *Filter) MatchesWithin(input *FilterInput, budget *Work) (matches bool, err error) {
	run := &filterRun{meter: meter{limit: MaxFilterWork, budget: *budget}, input: input}
	defer func() { *budget = run.budget }()
	defer recoverMeter(&err)
	result, fault := run.start(&f.program)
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
	makesBody bool // it is a transform's, whose values are verbatim
}

// filterVariable is a macro's variable, or its result so far.
type filterVariable struct {
	value ref.Val
	fault *filterFault
	items []ref.Val // what map() or filter() has gathered
}

// filterStep evaluates one node of the expression, to a value or a fault.
type filterStep func(*filterRun) (ref.Val, *filterFault)

func (r *filterRun) start(p *program) (ref.Val, *filterFault) {
	r.charge(priceEvaluation + priceItem*Work(p.variables))
	r.variables = make([]filterVariable, p.variables)
	return r.eval(p.root)
}

func (r *filterRun) eval(step filterStep) (ref.Val, *filterFault) {
	r.charge(priceStep)
	return step(r)
}

func (r *filterRun) rehearsing() bool { return r.input == nil }
