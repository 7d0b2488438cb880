package engine

import (
	"cmp"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

type (
	unaryOperation  func(r *filterRun, operand ref.Val) (ref.Val, *filterFault)
	binaryOperation func(r *filterRun, left, right ref.Val) (ref.Val, *filterFault)
)

func (p *filterPlanner) planCall(e ast.Expr) filterStep {
	call := e.AsCall()
	if step, gathers := p.planGathering(call); gathers {
		return step
	}
	at, name, operands := p.place(e), call.FunctionName(), operandsOf(call)
	steps := p.planAll(operands)
	switch name {
	case operators.LogicalOr, operators.LogicalAnd:
		return logicalStep(at, steps, name == operators.LogicalOr)
	case operators.Conditional:
		return conditionalStep(at, steps[0], steps[1], steps[2])
	case operators.NotStrictlyFalse:
		return notFalseStep(steps[0])
	case operators.LogicalNot:
		return notStep(at, steps[0])
	case operators.Equals, operators.NotEquals:
		return equalStep(steps[0], steps[1], name == operators.Equals)
	case operators.Index:
		return indexStep(p.missing(e, operands[1].AsLiteral()), steps[0], steps[1], lookupValue)
	case operators.OptIndex, operators.OptSelect:
		return indexStep(p.missing(e, operands[1].AsLiteral()), steps[0], steps[1], lookupOptional)
	case "or", "orValue":
		return fallbackStep(at, steps[0], steps[1], name == "orValue")
	case "optional.unwrap", "unwrapOpt":
		return unaryStep(steps[0], func(r *filterRun, list ref.Val) (ref.Val, *filterFault) { return r.unwrapAll(at, list) })
	case overloads.TypeConvertDyn:
		return steps[0]
	case overloads.Matches:
		return binaryStep(steps[0], steps[1], p.planMatch(at, operands[1]))
	}
	f := filterFunction{at: at, name: name, Overload: p.functions[name]}
	if ids := p.tree.GetOverloadIDs(e.ID()); len(ids) == 1 {
		f.Overload = cmp.Or(p.functions[ids[0]], f.Overload)
	}
	switch len(steps) {
	case 0:
		return constantStep(f.Function())
	case 1:
		if operands[0].Kind() == ast.LiteralKind && (name == overloads.TypeConvertTimestamp || name == overloads.TypeConvertDuration) {
			value := f.call(operands[0].AsLiteral())
			if types.IsError(value) {
				return p.refuse(operands[0], "invalid "+name+" argument")
			}
			return constantStep(value)
		}
		return unaryStep(steps[0], f.unary)
	default:
		return binaryStep(steps[0], steps[1], f.binary)
	}
}

func unaryStep(step filterStep, operation unaryOperation) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		operand, fault := r.eval(step)
		if fault != nil {
			return nil, fault
		}
		return operation(r, operand)
	}
}

func binaryStep(first, second filterStep, operation binaryOperation) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		left, fault := r.eval(first)
		if fault != nil && !r.rehearsing() {
			return nil, fault
		}
		right, other := r.eval(second)
		if fault != nil || other != nil {
			return nil, cmp.Or(fault, other)
		}
		return operation(r, left, right)
	}
}

func (r *filterRun) evalBool(at filterPlace, step filterStep) (types.Bool, *filterFault) {
	value, fault := r.eval(step)
	verdict, isBool := value.(types.Bool)
	if fault == nil && !isBool {
		_, fault = r.fail(at, reasonWrongType)
	}
	return verdict, fault
}

// logicalStep is || or &&. A term with the decisive value makes up for a fault in another.
func logicalStep(at filterPlace, terms []filterStep, decisive bool) filterStep {
	return func(r *filterRun) (_ ref.Val, worst *filterFault) {
		for _, term := range terms {
			verdict, fault := r.evalBool(at, term)
			if fault == nil && bool(verdict) == decisive {
				return verdict, nil
			}
			worst = graver(worst, fault)
		}
		return types.Bool(!decisive), worst
	}
}

func conditionalStep(at filterPlace, condition, then, otherwise filterStep) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		verdict, fault := r.evalBool(at, condition)
		switch {
		case fault != nil:
			if r.rehearsing() {
				_, _ = r.evalParts([]filterStep{then, otherwise})
			}
			return nil, fault
		case bool(verdict):
			return r.eval(then)
		}
		return r.eval(otherwise)
	}
}

func notStep(at filterPlace, step filterStep) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		verdict, fault := r.evalBool(at, step)
		return !verdict, fault
	}
}

func notFalseStep(step filterStep) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		value, fault := step(r)
		return types.Bool(fault != nil || value != types.False), nil
	}
}

// equalStep finds no match if either side is missing, whatever is wrong with the other.
func equalStep(first, second filterStep, want bool) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		left, fault := r.eval(first)
		if fault.isMissing() && !r.rehearsing() {
			return nil, fault
		}
		right, other := r.eval(second)
		switch {
		case other.isMissing():
			return nil, other
		case fault != nil || other != nil:
			return nil, cmp.Or(fault, other)
		}
		return types.Bool(r.equal(left, right) == want), nil
	}
}

// fallbackStep is or() or orValue().
func fallbackStep(at filterPlace, first, fallback filterStep, unwrap bool) filterStep {
	return unaryStep(first, func(r *filterRun, value ref.Val) (ref.Val, *filterFault) {
		content, fault := r.unwrapPart(at, value)
		switch {
		case content == nil && fault == nil:
			return r.eval(fallback)
		case unwrap:
			return content, fault
		}
		return value, fault
	})
}

// lookupKind says what a lookup gives.
type lookupKind int

const (
	lookupValue    lookupKind = iota // a.b
	lookupOptional                   // a.?b
	lookupPresence                   // has(a.b)
)

func lookupFor(field ast.SelectExpr) lookupKind {
	if field.IsTestOnly() {
		return lookupPresence
	}
	return lookupValue
}

func indexStep(missing *filterFault, from, index filterStep, planned lookupKind) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		container, fault := r.eval(from)
		if fault != nil {
			return nil, fault
		}
		kind := planned
		if optional, isOptional := container.(*types.Optional); isOptional {
			if kind = max(kind, lookupOptional); !optional.HasValue() {
				return kind.absent(), nil
			}
			container = optional.GetValue()
		}
		key, fault := r.eval(index)
		if fault != nil {
			return nil, fault
		}
		value, fault := r.lookup(missing, plain(container), plain(key), kind)
		switch {
		case fault != nil || kind == lookupValue:
			return value, fault
		case value == nil:
			return kind.absent(), nil
		case kind == lookupPresence:
			return types.True, nil
		}
		r.charge(priceItem)
		return types.OptionalOf(value), nil
	}
}

func (k lookupKind) absent() ref.Val {
	if k == lookupPresence {
		return types.False
	}
	return types.OptionalNone
}

// filterFunction is a call of one of CEL's functions. Those whose work it cannot price from their operands, it does itself.
type filterFunction struct {
	*functions.Overload
	at   filterPlace
	name string
}

func (f filterFunction) accepts(first ref.Val) bool {
	return f.OperandTrait == 0 || first.Type().HasTrait(f.OperandTrait)
}

func (f filterFunction) call(operand ref.Val) ref.Val {
	if f.Unary != nil {
		return f.Unary(operand)
	}
	return f.Function(operand)
}

func (f filterFunction) unary(r *filterRun, given ref.Val) (ref.Val, *filterFault) {
	operand := plain(given)
	if !f.accepts(operand) {
		return r.fail(f.at, reasonWrongType)
	}
	r.charge(f.priceOf(operand))
	result := f.call(operand)
	if optional, isOptional := result.(*types.Optional); isOptional && optional.HasValue() && strings.HasPrefix(f.name, "optional.of") {
		return types.OptionalOf(given), nil
	}
	return r.result(f.at, result)
}

func (f filterFunction) priceOf(operand ref.Val) Work {
	length := Work(textLength(operand))
	switch f.name {
	case overloads.Size:
		return priceCall + 2*length
	case overloads.TypeConvertString, overloads.TypeConvertBytes:
		return 2*priceConversion + 4*length
	case overloads.TypeConvertDouble:
		text, _ := operand.(types.String)
		return priceConversion + priceOfDouble(string(text))
	case overloads.TypeConvertInt, overloads.TypeConvertUint, overloads.TypeConvertBool:
		return priceConversion + 4*length
	case overloads.TypeConvertTimestamp, overloads.TypeConvertDuration:
		return priceConversion + priceParsedByte*length
	case operators.Negate:
		return priceCall
	}
	return priceConversion
}

func (f filterFunction) binary(r *filterRun, left, right ref.Val) (ref.Val, *filterFault) {
	left, right = plain(left), plain(right)
	r.charge(priceCall + priceOfScan(min(textLength(left), textLength(right))))
	switch f.name {
	case operators.In:
		return r.contains(f.at, right, left)
	case operators.Add:
		if first, isList := left.(traits.Lister); isList {
			return r.concatenate(f.at, first, right)
		}
		r.charge(priceCopiedByte * Work(textLength(left)+textLength(right)))
	case overloads.Contains:
		text, isText := left.(types.String)
		if part, isPart := right.(types.String); isText && isPart {
			return types.Bool(r.containsText(string(text), string(part))), nil
		}
	case "hasValue":
		content, fault := r.unwrapPart(f.at, left)
		if content == nil {
			return types.False, fault
		}
		return types.Bool(r.equal(content, right)), nil
	}
	if zone, isText := right.(types.String); isText && strings.HasPrefix(f.name, "get") {
		r.charge(priceOfZone(string(zone)))
		if zone == "Local" && r.makesBody { // it would differ from node to node
			return r.fail(f.at, `name a time zone, such as "Europe/Paris"`)
		}
	}
	switch {
	case !f.accepts(left):
		return r.fail(f.at, reasonWrongType)
	case f.Binary != nil:
		return r.result(f.at, f.Binary(left, right))
	}
	return r.result(f.at, f.Function(left, right))
}

func priceOfZone(zone string) Work {
	price := 2*priceConversion + priceParsedByte*Work(len(zone))
	if zone == "UTC" || (len(zone) <= len("+00:00") && strings.Contains(zone, ":")) {
		return price
	}
	return price + priceTimeZone
}
