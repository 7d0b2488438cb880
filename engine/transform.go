package engine

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/parser"
)

// Transform is a compiled CEL expression over a message, whose value is a request's body. It
// runs on the steps of filters, within their bounds, and is safe for concurrent use.
type Transform struct{ program }

// CompileTransform compiles one, within a bound on time and memory. A fault in it is a *FieldError.
func CompileTransform(source string) (*Transform, error) {
	compiled, err := compile(source, loadTransformLanguage)
	if err != nil {
		return nil, err
	}
	return &Transform{compiled}, nil
}

// ValidateTransform is for a transform that is being saved. It also refuses one that fails whatever the message.
func ValidateTransform(source string) error {
	if source == "" {
		return nil
	}
	t, err := CompileTransform(source)
	if err != nil {
		return err
	}
	return t.Validate()
}

// Validate is the part of ValidateTransform that follows compiling.
func (t *Transform) Validate() error {
	for _, input := range []*FilterInput{nil, NewFilterInput(&Message{Type: "a", Data: []byte("{}")})} {
		_, err := t.body(input, MaxFilterWork)
		if errors.Is(err, errFilterLimit) {
			return refuse("transform", tooCostlyToRun)
		}
		// A rehearsal gets as far as writing only if the value owes nothing to the message.
		if fault, failed := errors.AsType[faultError](err); failed && input == nil && fault.ofBody {
			return refuse("transform", "%s", fault.reason)
		}
	}
	return nil
}

// MaxBodyBytes is the most that a transform may make of so many bytes of data.
func MaxBodyBytes(dataBytes int) int { return 2*dataBytes + 64<<10 }

// Reshaped is what an endpoint's transform has made of a message.
type Reshaped struct {
	// Message is the one to send, or nil if the delivery fails.
	Message *Message
	// Fault is why the transform gave no body. It quotes none of the message.
	Fault error
}

// Reshape is the same for one message on every node. It fails, with ErrOverBudget, only if the budget is less than MaxFilterWork.
func (t *Transform) Reshape(m *Message, budget Work) (Reshaped, error) {
	body, err := t.body(NewFilterInput(m), budget)
	if errors.Is(err, ErrOverBudget) {
		return Reshaped{}, err
	}
	if fault, failed := errors.AsType[faultError](err); failed {
		return Unshaped(m, errors.New(fault.describe("transform"))), nil
	}
	reshaped := *m
	reshaped.Data, reshaped.envelope, reshaped.reshaped = body, nil, true
	return Reshaped{Message: &reshaped}, nil
}

// Unshaped is for a message on which a transform has failed. One that Hookline made goes out as
// it is: transforms are written for the producer's, and a test or an alarm must still arrive.
func Unshaped(m *Message, fault error) Reshaped {
	if m.StandIn || m.Tenant == SystemTenant || IsNotice(m.ID) {
		return Reshaped{m, fault}
	}
	return Reshaped{Fault: fault}
}

// body fails with a faultError, or with ErrOverBudget.
func (t *Transform) body(input *FilterInput, budget Work) (_ []byte, err error) {
	run := &filterRun{meter: meter{limit: MaxFilterWork, budget: budget}, input: input, makesBody: true}
	defer recoverMeter(&err)
	value, fault := run.start(&t.program)
	if fault != nil {
		return nil, faultError{fault}
	}
	w := bodyWriter{run: run, limit: MaxBodyBytes(0)}
	if input != nil {
		w.limit = MaxBodyBytes(len(input.data))
	}
	w.write(value, 0)
	return w.body, nil
}

// loosenBranches lets the two sides of "?:" differ in type, as the values of JSON do. CEL would refuse `paid ? amount : null`.
func loosenBranches(tree *ast.AST) {
	factory, nextID := ast.NewExprFactory(), ast.MaxID(tree)
	loose := func(e ast.Expr) ast.Expr {
		nextID++
		return factory.NewCall(nextID, overloads.TypeConvertDyn, e)
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.Conditional {
			return
		}
		if args := e.AsCall().Args(); args[2].AsIdent() != parser.HiddenAccumulatorName { // which is a macro's own
			e.SetKindCase(factory.NewCall(e.ID(), operators.Conditional, args[0], loose(args[1]), loose(args[2])))
		}
	}))
}

func bodyFault(format string, args ...any) meterStop {
	return meterStop{faultError{&filterFault{reason: fmt.Sprintf(format, args...), ofBody: true}}}
}
