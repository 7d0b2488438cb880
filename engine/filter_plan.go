package engine

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/parser"
)

// stepSize estimates the bytes that one step holds.
const stepSize = 64

// filterPlanner turns a checked expression into steps.
type filterPlanner struct {
	*filterLanguage
	meter
	tree    *ast.AST
	program program
	scope   []string // the names of the variables in reach, each at its index in filterRun.variables
	refusal error
}

func (l *filterLanguage) planProgram(source string) (_ program, err error) {
	defer recoverMeter(&err)
	p := &filterPlanner{filterLanguage: l, meter: meter{maxFilterCompileWork, maxFilterCompileWork}}
	if p.tree, err = l.check(source, &p.meter); err != nil {
		return program{}, err
	}
	p.hold(len(source))
	p.program.root = p.plan(p.tree.Expr())
	return p.program, p.refusal
}

func (p *filterPlanner) hold(bytes int) {
	if p.program.size += bytes; p.program.size > maxFilterSize {
		panic(meterStop{errFilterLimit})
	}
}

func (p *filterPlanner) place(e ast.Expr) filterPlace {
	return placeOf(p.tree.SourceInfo().GetStartLocation(e.ID()))
}

// missing is the fault of a lookup, made ahead because most messages may lack the field. The key is nil unless it is a literal.
func (p *filterPlanner) missing(lookup ast.Expr, key ref.Val) *filterFault {
	name, _ := key.(types.String)
	p.hold(stepSize / 2)
	return &filterFault{at: p.place(lookup), missing: true, reason: string(name)}
}

func (p *filterPlanner) refuse(e ast.Expr, reason string) filterStep {
	if at := p.place(e); p.refusal == nil {
		p.refusal = refuse(p.field, "line %d, column %d: %.200s", at.line, at.column, reason)
	}
	return nil
}

func (p *filterPlanner) plan(e ast.Expr) filterStep {
	p.hold(stepSize)
	if value, known := constantOf(e); known {
		if list, isList := value.(traits.Lister); isList {
			p.hold(stepSize * e.AsList().Size())
			value = newConstantList(list)
		}
		return constantStep(value)
	}
	switch e.Kind() {
	case ast.IdentKind:
		return p.planName(e)
	case ast.SelectKind:
		field := e.AsSelect()
		name := types.String(field.FieldName())
		return indexStep(p.missing(e, name), p.plan(field.Operand()), constantStep(name), lookupFor(field))
	case ast.CallKind:
		return p.planCall(e)
	case ast.ListKind:
		return p.planList(e)
	case ast.MapKind:
		return p.planMap(e)
	case ast.StructKind:
		return p.planMessage(e)
	default:
		return p.planLoop(e)
	}
}

func (p *filterPlanner) planAll(all []ast.Expr) []filterStep {
	steps := make([]filterStep, len(all))
	for i, e := range all {
		steps[i] = p.plan(e)
	}
	return steps
}

// constantOf gives the value of a literal, or of a list of them.
func constantOf(e ast.Expr) (ref.Val, bool) {
	if e.Kind() == ast.LiteralKind {
		return e.AsLiteral(), true
	}
	if e.Kind() != ast.ListKind || len(e.AsList().OptionalIndices()) > 0 {
		return nil, false
	}
	var items []ref.Val
	for _, item := range e.AsList().Elements() {
		if item.Kind() != ast.LiteralKind {
			return nil, false
		}
		items = append(items, item.AsLiteral())
	}
	return newFilterList(items), true
}

func constantStep(value ref.Val) filterStep {
	return func(*filterRun) (ref.Val, *filterFault) { return value, nil }
}

func (p *filterPlanner) planName(e ast.Expr) filterStep {
	name := e.AsIdent()
	for i, variable := range slices.Backward(p.scope) {
		if variable == name {
			return func(r *filterRun) (ref.Val, *filterFault) { return r.variables[i].value, r.variables[i].fault }
		}
	}
	switch name = strings.TrimPrefix(name, "."); name {
	case filterTypeVariable:
		return typeStep
	case filterKeyVariable:
		return orderingKeyStep
	case filterChannelsVariable:
		return channelsStep
	case transformIDVariable:
		return idStep
	case transformTenantVariable:
		return tenantStep
	case transformTimeVariable:
		return timestampStep
	case filterDataVariable:
		return (*filterRun).messageData
	}
	if value := p.tree.ReferenceMap()[e.ID()].Value; value != nil {
		return constantStep(value)
	}
	if value, found := p.provider.FindIdent(name); found {
		return constantStep(value)
	}
	return p.refuse(e, name+" has no value")
}

// evalParts evaluates the parts of a literal. Of several faults it gives a missing field, else the first.
func (r *filterRun) evalParts(steps []filterStep) (values []ref.Val, first *filterFault) {
	r.charge(priceContainer + priceItem*Work(len(steps)))
	values = make([]ref.Val, len(steps))
	for i, step := range steps {
		var fault *filterFault
		if values[i], fault = r.eval(step); first == nil || (fault.isMissing() && !first.missing) {
			first = fault
		}
	}
	return values, first
}

// unwrapPart reads a part of a literal that is marked with "?". It gives nil for one that is to be left out.
func (r *filterRun) unwrapPart(at filterPlace, value ref.Val) (ref.Val, *filterFault) {
	optional, isOptional := value.(*types.Optional)
	switch {
	case !isOptional:
		return r.fail(at, reasonWrongType)
	case optional.HasValue():
		return optional.GetValue(), nil
	}
	return nil, nil
}

func (p *filterPlanner) planPart(e ast.Expr, optional bool) filterStep {
	at, step := p.place(e), p.plan(e)
	if !optional {
		return step
	}
	return unaryStep(step, func(r *filterRun, value ref.Val) (ref.Val, *filterFault) { return r.unwrapPart(at, value) })
}

func (p *filterPlanner) planList(e ast.Expr) filterStep {
	var steps []filterStep
	for i, item := range e.AsList().Elements() {
		steps = append(steps, p.planPart(item, e.AsList().IsOptional(int32(i))))
	}
	return func(r *filterRun) (ref.Val, *filterFault) {
		items, fault := r.evalParts(steps)
		return newFilterList(slices.DeleteFunc(items, func(item ref.Val) bool { return item == nil })), fault
	}
}

func (p *filterPlanner) planMap(e ast.Expr) filterStep {
	var steps []filterStep
	for _, entry := range e.AsMap().Entries() {
		entry := entry.AsMapEntry()
		steps = append(steps, p.plan(entry.Key()), p.planPart(entry.Value(), entry.IsOptional()))
	}
	return func(r *filterRun) (ref.Val, *filterFault) {
		parts, fault := r.evalParts(steps)
		if fault != nil {
			return nil, fault
		}
		return r.newMap(parts), nil
	}
}

// planMessage builds one of protobuf's simple messages, such as google.protobuf.Duration{seconds: 60}.
func (p *filterPlanner) planMessage(e ast.Expr) filterStep {
	at, name, provider := p.place(e), e.AsStruct().TypeName(), p.provider
	if slices.Contains([]string{"Any", "Value", "Struct", "ListValue"}, strings.TrimPrefix(name, "google.protobuf.")) {
		return p.refuse(e, "write a plain value, list or map in place of "+name)
	}
	var names []string
	var steps []filterStep
	for _, field := range e.AsStruct().Fields() {
		field := field.AsStructField()
		names, steps = append(names, field.Name()), append(steps, p.planPart(field.Value(), field.IsOptional()))
	}
	return func(r *filterRun) (ref.Val, *filterFault) {
		values, fault := r.evalParts(steps)
		if fault != nil {
			return nil, fault
		}
		r.charge(priceMessage)
		fields := map[string]ref.Val{}
		for i, value := range values {
			if value = plain(value); value == nil {
				continue
			}
			if !types.IsPrimitiveType(value) && value != types.NullValue {
				return r.fail(at, reasonWrongType)
			}
			r.charge(priceMessage + priceParsedByte*Work(textLength(value)))
			fields[names[i]] = value
		}
		return r.result(at, provider.NewValue(name, fields))
	}
}

// filterLoop is what a macro expands to.
type filterLoop struct {
	at                              filterPlace
	over, start, more, step, result filterStep
	index                           int  // of the result so far; the item is the next variable
	gathers                         bool // it builds a list
}

func (p *filterPlanner) planLoop(e ast.Expr) filterStep {
	loop := e.AsComprehension()
	l := &filterLoop{at: p.place(e), over: p.plan(loop.IterRange()), start: p.plan(loop.AccuInit()), index: len(p.scope)}
	l.gathers = loop.AccuVar() == parser.HiddenAccumulatorName && loop.AccuInit().Kind() == ast.ListKind
	p.scope = append(p.scope, loop.AccuVar(), loop.IterVar())
	p.program.variables = max(p.program.variables, len(p.scope))
	l.more, l.step = p.plan(loop.LoopCondition()), p.plan(loop.LoopStep())
	p.scope[l.index+1] = ""
	l.result = p.plan(loop.Result())
	p.scope = p.scope[:l.index]
	return l.run
}

func (l *filterLoop) run(r *filterRun) (ref.Val, *filterFault) {
	over, fault := r.eval(l.over)
	sofar, item := &r.variables[l.index], &r.variables[l.index+1]
	if fault != nil {
		if r.rehearsing() {
			*sofar, *item = filterVariable{fault: fault}, filterVariable{fault: fault}
			_, _ = r.eval(l.step)
		}
		return nil, fault
	}
	length, itemAt, iterable := itemsOf(over)
	if !iterable {
		return r.fail(l.at, reasonWrongType)
	}
	r.charge(priceContainer)
	start, fault := r.eval(l.start)
	*sofar = filterVariable{value: start, fault: fault}
	for i := range length {
		if more, _ := r.eval(l.more); more != types.True {
			break
		}
		item.value, item.fault = itemAt(i), nil
		sofar.value, sofar.fault = r.eval(l.step)
	}
	if l.gathers {
		sofar.value = newFilterList(sofar.items)
	}
	return r.eval(l.result)
}

// planGathering takes the step by which map() and filter() add an item, and adds it in place instead of copying the list.
func (p *filterPlanner) planGathering(call ast.CallExpr) (filterStep, bool) {
	args := call.Args()
	if call.FunctionName() != operators.Add || args[0].AsIdent() != parser.HiddenAccumulatorName || args[1].Kind() != ast.ListKind {
		return nil, false
	}
	index := len(p.scope) - 2
	return binaryStep(p.plan(args[0]), p.plan(args[1].AsList().Elements()[0]), func(r *filterRun, list, item ref.Val) (ref.Val, *filterFault) {
		r.charge(2 * priceItem)
		r.variables[index].items = append(r.variables[index].items, item)
		return list, nil
	}), true
}
