package engine

import (
	"errors"
	"sync"
	"unicode"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/checker"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	celenv "cel.dev/cel-go/common/env"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
)

const (
	filterTypeVariable     = "message.type"
	filterDataVariable     = "message.data"
	filterKeyVariable      = "message.ordering_key"
	filterChannelsVariable = "message.channels"
	// Only transforms have these.
	transformIDVariable     = "message.id"
	transformTenantVariable = "message.tenant"
	transformTimeVariable   = "message.timestamp"

	// priceTypeCheck is for one node, times the square of its type's size.
	priceTypeCheck Work = 400
	// priceSuggestion is for a name that may be unknown, and is then compared with all others.
	priceSuggestion = 50 * WorkMicrosecond
)

// filterLanguage is what we use of cel-go.
type filterLanguage struct {
	// field is the endpoint's that is written in it, and advice follows a fault of syntax or types.
	field, advice string
	// condition says that the value must be true or false.
	condition bool

	parser    *parser.Parser
	checker   *checker.Env
	provider  types.Provider
	functions map[string]*functions.Overload // by name, and by the id of an overload
}

var (
	loadFilterLanguage = sync.OnceValues(func() (*filterLanguage, error) {
		return setUpLanguage(&filterLanguage{
			field: "filter", condition: true,
			advice: "write a CEL condition over message.type, .data, .channels and .ordering_key, such as message.data.amount > 100",
		})
	})
	loadTransformLanguage = sync.OnceValues(func() (*filterLanguage, error) {
		return setUpLanguage(&filterLanguage{
			field: "transform", advice: `write a CEL expression over message.id, .type, .timestamp and .data, such as {"event": message.type, "id": message.data.id}`,
		}, cel.Variable(transformIDVariable, cel.StringType), cel.Variable(transformTenantVariable, cel.StringType), cel.Variable(transformTimeVariable, cel.TimestampType))
	})
)

func setUpLanguage(l *filterLanguage, variables ...cel.EnvOption) (*filterLanguage, error) {
	// The variables are declared by their full names, so that a misspelt one does not compile.
	env, err := cel.NewEnv(append(variables, cel.Variable(filterTypeVariable, cel.StringType), cel.Variable(filterDataVariable, cel.DynType),
		cel.Variable(filterKeyVariable, cel.StringType), cel.Variable(filterChannelsVariable, cel.ListType(cel.StringType)), cel.OptionalTypes())...)
	if err != nil {
		return nil, err
	}
	l.provider, l.functions = env.CELTypeProvider(), map[string]*functions.Overload{}
	// Unlike the default parser, this one takes linear time and keeps no cache that grows with its input.
	if l.parser, err = parser.NewParser(parser.EnablePrattParser(true), parser.Macros(env.Macros()...), parser.EnableOptionalSyntax(true)); err != nil {
		return nil, err
	}
	names := suggestedNames(env)
	l.checker, err = checker.NewEnv(env.Container, l.provider,
		checker.CrossTypeNumericComparisons(true), checker.Catalog(func() *celenv.Catalog { return names }))
	if err != nil {
		return nil, err
	}
	l.checker.Catalog() // its first use writes what checks on other goroutines read
	for _, function := range env.Functions() {
		bindings, err := function.Bindings()
		if !function.IsDeclarationDisabled() {
			err = errors.Join(err, l.checker.AddFunctions(function))
		}
		if err != nil {
			return nil, err
		}
		for _, binding := range bindings {
			l.functions[binding.Operator] = binding
		}
	}
	return l, l.checker.AddIdents(env.Variables()...)
}

// suggestedNames are those that the checker offers in place of a misspelt one.
func suggestedNames(env *cel.Env) *celenv.Catalog {
	names := celenv.NewCatalog()
	for _, variable := range env.Variables() {
		names.Add(&celenv.CatalogSymbol{Name: variable.Name(), Kind: celenv.VariableKind})
	}
	for name := range env.Functions() {
		if unicode.IsLetter(rune(name[0])) {
			names.Add(&celenv.CatalogSymbol{Name: name, Kind: celenv.FunctionKind})
		}
	}
	for _, macro := range env.Macros() {
		names.Add(&celenv.CatalogSymbol{Name: macro.Function(), Kind: celenv.MacroKind})
	}
	return names
}

// check parses an expression and checks its types, having paid for that first.
func (l *filterLanguage) check(text string, m *meter) (*ast.AST, error) {
	source := common.NewTextSource(text)
	tree, faults := l.parser.Parse(source)
	if len(faults.GetErrors()) == 0 {
		if !l.condition {
			loosenBranches(tree)
		}
		pricer := typePricer{meter: m, nextID: ast.MaxID(tree), variables: map[string]Work{}}
		pricer.bound(tree.Expr())
		tree, faults = checker.Check(tree, source, l.checker)
	}
	if all := faults.GetErrors(); len(all) > 0 {
		at := placeOf(all[0].Location)
		return nil, refuse(l.field, "line %d, column %d: %.200s; %s", max(at.line, 1), max(at.column, 1), all[0].Message, l.advice)
	}
	if result := tree.GetType(tree.Expr().ID()); l.condition && result.Kind() != types.BoolKind && result.Kind() != types.DynKind {
		return nil, refuse("filter", "it gives %.200s, not true or false: write a condition such as message.data.amount > 100", result)
	}
	return tree, nil
}

func placeOf(at common.Location) filterPlace {
	return filterPlace{int32(at.Line()), int32(at.Column() + 1)}
}

// typePricer charges for type checking, which takes long over large types. A macro's
// variable can double a type's size at each use, as in [1].map(a, {a: a}).map(a, {a: a}).
type typePricer struct {
	*meter
	nextID    int64
	variables map[string]Work
}

// typeBound is an upper bound on the nodes in a type. An open type, as that of [], has parts that the checker infers later.
type typeBound struct {
	size Work
	open bool
}

// join bounds a type that is one of two, with its open parts filled from the other.
func (b typeBound) join(other typeBound) typeBound {
	if b.open || other.open {
		return typeBound{b.size + other.size - 1, true}
	}
	return typeBound{size: max(b.size, other.size)}
}

func (p *typePricer) bound(e ast.Expr) typeBound {
	b := typeBound{size: 1}
	switch e.Kind() {
	case ast.IdentKind:
		size := p.variables[e.AsIdent()]
		if b.size = max(size, 1); size == 0 && e.AsIdent() != "message" {
			p.charge(priceSuggestion)
		}
	case ast.SelectKind:
		if b = p.bound(e.AsSelect().Operand()); e.AsSelect().FieldName() == "channels" {
			b.size++ // it may be the message's, which are a list
		}
	case ast.CallKind:
		b = p.boundCall(e.AsCall())
	case ast.ListKind:
		b = p.boundAll(e.AsList().Elements())
		b.size++
	case ast.MapKind:
		keys, values := mapEntries(e.AsMap())
		key, value := p.boundAll(keys), p.boundAll(values)
		b = typeBound{1 + key.size + value.size, key.open || value.open}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			p.bound(field.AsStructField().Value())
		}
	case ast.ComprehensionKind:
		b = p.boundLoop(e.AsComprehension())
	default:
	}
	p.charge(priceTypeCheck * b.size * b.size)
	return b
}

func (p *typePricer) boundAll(all []ast.Expr) typeBound {
	if len(all) == 0 {
		return typeBound{1, true}
	}
	b := p.bound(all[0])
	for _, e := range all[1:] {
		b = b.join(p.bound(e))
	}
	return b
}

func (p *typePricer) boundCall(call ast.CallExpr) typeBound {
	b := p.boundAll(operandsOf(call))
	switch call.FunctionName() {
	case operators.Add, operators.Conditional, operators.Index, "or", "orValue":
		return b
	case operators.OptIndex, operators.OptSelect, overloads.TypeConvertType, "of", "ofNonZeroValue":
		return typeBound{b.size + 1, b.open}
	case "none", "value", "first", "last", "unwrap", "unwrapOpt": // open if the operand is dyn
		return typeBound{b.size + 1, true}
	}
	return typeBound{size: 1}
}

func (p *typePricer) boundLoop(loop ast.ComprehensionExpr) typeBound {
	item := p.boundClosed(loop.IterRange())
	gathers := loop.AccuVar() == parser.HiddenAccumulatorName // which a filter cannot name
	start := Work(2)
	if !gathers {
		start = p.boundClosed(loop.AccuInit())
	}
	defer p.declare(loop.AccuVar(), start)()
	leave := p.declare(loop.IterVar(), max(item-1, 1))
	p.bound(loop.LoopCondition())
	step := p.bound(loop.LoopStep())
	leave()
	if result := p.bound(loop.Result()); !gathers {
		return result
	}
	return step
}

// boundClosed is for what a variable takes its type from. An open type becomes dyn, as it could grow after it has been priced.
func (p *typePricer) boundClosed(e ast.Expr) Work {
	b := p.bound(e)
	if !b.open {
		return b.size
	}
	factory := ast.NewExprFactory()
	inner := factory.NewUnspecifiedExpr(p.nextID)
	p.nextID++
	inner.SetKindCase(e)
	e.SetKindCase(factory.NewCall(e.ID(), overloads.TypeConvertDyn, inner))
	return 1
}

func (p *typePricer) declare(name string, size Work) (leave func()) {
	outer := p.variables[name]
	p.variables[name] = size
	return func() { p.variables[name] = outer }
}

func operandsOf(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}

func mapEntries(literal ast.MapExpr) (keys, values []ast.Expr) {
	for _, entry := range literal.Entries() {
		keys, values = append(keys, entry.AsMapEntry().Key()), append(values, entry.AsMapEntry().Value())
	}
	return keys, values
}
