package engine

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

const (
	maxFilterBytes = 4096
	// maxFilterCost bounds one evaluation, in CEL's units of about one operation each.
	maxFilterCost = 100_000
	// maxFilterRegexSize bounds a compiled regular expression, in instructions.
	maxFilterRegexSize = 1000

	filterTypeVariable = "message.type"
	filterDataVariable = "message.data"
)

// The two variables are declared by their full names, so that a misspelt one does not compile.
var filterEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable(filterTypeVariable, cel.StringType),
		cel.Variable(filterDataVariable, cel.DynType),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		cel.RegexProgramSizeLimit(maxFilterRegexSize),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	)
})

// Filter is a compiled CEL condition over message.type and message.data. It is safe for concurrent use.
type Filter struct {
	program cel.Program
	source  *ast.SourceInfo
}

// CompileFilter compiles a condition. A fault in it is a *FieldError.
func CompileFilter(source string) (*Filter, error) {
	if len(source) > maxFilterBytes {
		return nil, refuse("filter", "use at most %d bytes", maxFilterBytes)
	}
	if !utf8.ValidString(source) || strings.Contains(source, "\x00") {
		return nil, refuse("filter", "use valid UTF-8 without NUL")
	}
	environment, err := filterEnvironment()
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	checked, issues := environment.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, refuse("filter", "line %d, column %d: %.200s; write a CEL condition over message.type and message.data, such as message.data.amount > 100",
			max(first.Location.Line(), 1), max(first.Location.Column(), 0)+1, first.Message)
	}
	if result := checked.OutputType(); result.Kind() != types.BoolKind && result.Kind() != types.DynKind {
		return nil, refuse("filter", "it gives %s, not true or false: write a condition such as message.data.amount > 100", result)
	}
	program, err := environment.Program(checked,
		cel.CostTracking(dataCost{}), cel.CostLimit(maxFilterCost), cel.EvalOptions(cel.OptOptimize), cel.CustomDecoratorV2(markUndecidedCalls))
	if err != nil {
		return nil, refuse("filter", "correct this: %.200s", err)
	}
	return &Filter{program: program, source: checked.NativeRep().SourceInfo()}, nil
}

// Matches evaluates the condition. With an error, which quotes none of the message, it reports no match: see Undecided.
func (f *Filter) Matches(input *FilterInput) (bool, error) {
	result, _, err := f.program.Eval(filterVariables{input})
	if err != nil {
		var id int64
		if failure, placed := errors.AsType[*types.Err](err); placed {
			id = failure.NodeID()
		}
		return false, filterFailure(f.source, id, filterReason(err))
	}
	switch result := result.(type) {
	case types.Bool:
		return bool(result), nil
	case *types.Unknown:
		id := result.IDs()[0]
		reasons, _ := result.GetAttributeTrails(id)
		return false, filterFailure(f.source, id, reasons[0].Variable())
	default:
		return false, filterFailure(f.source, 0, "it gave "+result.Type().TypeName()+", not true or false")
	}
}

// MatchesWithin is Matches, paid for from a budget before the work is done. It returns ErrOverBudget rather than exceed it.
func (f *Filter) MatchesWithin(input *FilterInput, budget *Work) (bool, error) {
	price := 2*WorkMicrosecond + 4*Work(len(input.data))
	if price > *budget {
		return false, ErrOverBudget
	}
	*budget -= price
	return f.Matches(input)
}

// Size estimates the bytes that the filter holds.
func (f *Filter) Size() int { return 4096 }
