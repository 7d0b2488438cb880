package engine

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/internal/testkit/property"
)

// grammar maps a symbol to its forms, of which the first ones hold no symbol that nests.
type grammar map[byte]struct{ leaves, forms []string }

// expand replaces each "§x" by a form of the symbol x.
func (g grammar) expand(t *rapid.T, form string, depth int) string {
	before, after, found := strings.Cut(form, "§")
	if !found {
		return form
	}
	choices := g[after[0]].forms
	if depth == 0 || len(choices) == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 3 {
		choices = g[after[0]].leaves
	}
	// rapid favours small numbers, which would leave the later forms untried.
	choice := choices[rapid.Uint64().Draw(t, "form")*0x9e3779b97f4a7c15>>32%uint64(len(choices))]
	return before + g.expand(t, choice, max(depth-1, 0)) + g.expand(t, after[1:], depth)
}

// The presence of an optional's field is compared with true, because cel-go fails on it as the branch of a condition.
var filterGrammar = grammar{
	'b': {
		[]string{"true", "false", "message.data.yes", "message.data.absent", "has(message.data.§f)", "§v == §v"},
		[]string{"(§b || §b)", "(§b && §b)", "!(§b)", "(§v == §v)", "(§v != §v)", "(§v < §v)", "(§v >= §v)", "(§v in §l)", "(§v in §v)",
			"has(§v.§f)", "(has(§o.§f) == true)", "(§b ? §b : §b)", "§l.exists(x, §b)", "§l.all(x, §b)", "§l.exists_one(x, §b)", "§v.contains(§v)",
			"§v.startsWith(§v)", "§v.matches(§v)", "matches(§v, '^a')", "§o.hasValue()", "§o.hasValue(§v)", "(§o == §o)", "(§l == §l)", "(type(§v) == §t)"},
	},
	'v': {
		[]string{"message.data.§f", "dyn(§c)", "x", "x", "dyn(message.type)", "message.data"},
		[]string{"§v.§f", "§v[§v]", "§l[§v]", "(§v + §v)", "(§v - §v)", "(§v / §v)", "(§v % §v)", "(-§v)", "dyn(size(§v))", "dyn(§l.size())", "dyn(int(§v))",
			"dyn(double(§v))", "dyn(string(§v))", "dyn(bytes(§v))", "dyn(uint(§v))", "dyn(§l)", "dyn({'a': §v})", "dyn({§c: §v, ?'a': §o}.a)", "(§b ? §v : §v)",
			"§o.orValue(§v)", "§o.value()", "dyn(timestamp(§v).getHours('+02:00'))", "dyn(duration('1h') + §v)", "dyn(google.protobuf.Int64Value{value: §v})"},
	},
	'l': {
		[]string{"message.data.list", "message.data.one", "message.data.objects", "[]", "[1, 2, 3, 4, 5, 6, 7, 8, 9]", "['a', 1.0]", "dyn(message.data.n)"},
		[]string{"[§v, §v]", "[?§o, §v]", "(§l + §l)", "§l.map(x, §v)", "§l.filter(x, §b)", "§l.map(x, §b, §v)", "[§o, §o].unwrapOpt()", "optional.unwrap([§o])"},
	},
	'o': {
		[]string{"message.data.?§f", "optional.none()"},
		[]string{"§v.?§f", "§o.§f", "§v[?§v]", "§o.or(§o)", "optional.of(§v)", "optional.ofNonZeroValue(§v)", "§o.optMap(x, §v)", "§o.optFlatMap(x, §o)", "§l.first()", "§l.last()"},
	},
	'c': {leaves: []string{"0", "1", "2u", "1.0", "2.5", "'a'", "'ab'", "''", "true"}},
	'f': {leaves: []string{"a", "n", "half", "text", "none", "yes", "list", "one", "objects", "empty", "at", "absent"}},
	't': {leaves: []string{"int", "map", "list", "string", "null_type"}},
}

// modelOf reads JSON as the documentation says that filters do.
func modelOf(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		if large, err := strconv.ParseUint(value.String(), 10, 64); err == nil {
			return large
		}
		double, _ := value.Float64()
		return double
	case []any:
		for i := range value {
			value[i] = modelOf(value[i])
		}
	case map[string]any:
		for name := range value {
			value[name] = modelOf(value[name])
		}
	}
	return value
}

// interpret gives the result of cel-go's own interpreter.
func interpret(t require.TestingT, program cel.Program, data string) (verdict types.Bool, decided bool) {
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.UseNumber()
	var parsed any
	require.NoError(t, decoder.Decode(&parsed))
	result, _, _ := program.Eval(map[string]any{filterTypeVariable: "ab", filterDataVariable: modelOf(parsed)})
	verdict, decided = result.(types.Bool)
	return verdict, decided
}

const modelData = `{"a": "a", "n": 1, "half": 2.5, "text": "ab", "none": null, "yes": true, "list": [1, "a", 2.5, null, [1]], "one": {"a": 1},
		"objects": [{"a": 1}, {"n": 2, "a": "a"}, {}], "empty": {}, "at": "2026-01-02T03:04:05Z"}`

func newModel(t require.TestingT) *cel.Env {
	env, err := cel.NewEnv(cel.Variable(filterTypeVariable, cel.StringType), cel.Variable(filterDataVariable, cel.DynType),
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes())
	require.NoError(t, err)
	return env
}

func TestFiltersAgreeWithCELsInterpreter(t *testing.T) {
	t.Parallel()
	env := newModel(t)
	property.Check(t, func(t *rapid.T) {
		source := filterGrammar.expand(t, "[message.data.§f].all(x, §b)", rapid.IntRange(2, 4).Draw(t, "depth"))
		checked, issues := env.Compile(source)
		if issues.Err() != nil {
			return
		}
		program, err := env.Program(checked)
		require.NoError(t, err)
		filter, err := CompileFilter(source)
		require.NoError(t, err, source)
		got, err := filter.Matches(NewFilterInput(&Message{Type: "ab", Data: []byte(modelData)}))
		want, decided := interpret(t, program, modelData)
		require.Equal(t, decided, err == nil, "%s: %v", source, err)
		require.Equal(t, bool(want), got, source)
	})
}

func FuzzFilters(f *testing.F) {
	sources := rapid.Custom(func(t *rapid.T) string { return filterGrammar.expand(t, "[message.data.§f].all(x, §b)", 2) })
	for seed := range 30 {
		f.Add(sources.Example(seed), modelData)
	}
	f.Add(`message.data.a[0] > 1.5 || message.type.matches("^a") && timestamp(message.data.at) < timestamp(0)`, `{"a":[2],"at":"2026-01-02T03:04:05Z"}`)
	f.Add(`{"a": 1, 2: [3u]}[message.data] != -9223372036854775808 / -1`, `2`)
	for _, source := range []string{
		`has(message.data.?a.b) ? true : false`, `true ? has(message.data.?one.a) : false`, `{"a": 1, "a": 2}.a == 2`, `{1: 1, 1u: 2}.size() == 2`,
		`{1.5: 1}.size() == 1`, `{[1]: 1}.size() == 1`, `{null: 1}.size() == 1`, `[{"type": 1}].all(message, message.type == 1)`, `.message.type == "ab"`,
		`0.0 / 0.0 in [0.0 / 0.0]`, `has(message.data.text.a)`, `message.data.list[1.0] == "a"`, `message.data.list[?-1].hasValue()`,
		`message.data.one.all(k, k == "a")`, `message.data.?none.?a.hasValue()`, `message.data.n.?a.hasValue()`, `message.data[1] == 1`,
	} {
		f.Add(source, modelData)
	}
	env := newModel(f)
	// cel-go walks a map in random order, which shows in the lists that these make.
	ordered := regexp.MustCompile(`\b(map|filter)\b`)
	f.Fuzz(func(t *testing.T, source, data string) {
		filter, err := CompileFilter(source)
		if err != nil {
			require.ErrorAs(t, err, new(*FieldError))
			return
		}
		if ValidateData([]byte(data)) != nil {
			return
		}
		got, fault := filter.Matches(NewFilterInput(&Message{Type: "ab", Data: []byte(data)}))
		checked, issues := env.Compile(source)
		if errors.Is(fault, errFilterLimit) || issues.Err() != nil || ordered.MatchString(source) {
			return
		}
		program, err := env.Program(checked)
		if err != nil {
			return
		}
		want, decided := interpret(t, program, data)
		if !decided && strings.Contains(source, "has") && strings.Contains(source, ":") {
			return // as filterGrammar says, cel-go fails on has() as a branch
		}
		require.Equal(t, decided, fault == nil, fault)
		require.Equal(t, bool(want), got)
	})
}

func TestFiltersReadDataAsADecoderDoes(t *testing.T) {
	t.Parallel()
	values := grammar{
		'v': {
			[]string{"§s", "0", "-12", "1.5e3", "1E-400", "9007199254740993", "true", "false", "null", "[§w]", "{§w}"},
			[]string{"[§w§v§w]", "[§v§w,§w§v,§v]", "{§w§s§w:§w§v§w}", "{§s:§v,§w§s:§v,§s:§v}", "{" + strings.Repeat(`"§c§c":§w1,`, 60) + "§s:§v}"},
		},
		's': {leaves: []string{`""`, `"§c"`, `"§c§c§c"`, `"` + strings.Repeat("x", largeValue) + `§c"`}},
		'c': {leaves: []string{"a", `\u0061`, "é", `\"`, `\\`, ",", ":", "]", "{", " ", `\ud800`, `\ud83d\ude00`, "\xff", `\n`}},
		'w': {leaves: []string{"", " ", "\r\n\t"}},
	}
	property.Check(t, func(t *rapid.T) {
		requireDataAsDecoded(t, values.expand(t, "§w§v§w", 3))
	})
}

func requireDataAsDecoded(t require.TestingT, data string) {
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.UseNumber()
	var parsed any
	require.NoError(t, decoder.Decode(&parsed))
	run := &filterRun{meter: meter{MaxFilterWork, MaxFilterWork}, input: NewFilterInput(&Message{Type: "a", Data: []byte(data)})}
	got, fault := run.messageData()
	require.Nil(t, fault, data)
	var check func(want, got any)
	check = func(want, got any) {
		switch want := want.(type) {
		case map[string]any:
			require.Len(t, want, got.(orderedMap).length(), data)
			for name, member := range want {
				check(member, got.(orderedMap).find(types.String(name), false))
			}
		case []any:
			length, itemAt, _ := itemsOf(types.DefaultTypeAdapter.NativeToValue(got))
			require.Len(t, want, length, data)
			for i, item := range want {
				check(item, itemAt(i))
			}
		default:
			require.Equal(t, types.DefaultTypeAdapter.NativeToValue(want), got, data)
		}
	}
	check(modelOf(parsed), got)
}

func filtersReadDataAsADecoderDoes(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(modelData)
	f.Add(` {"a\"" : [1e2, -0, "\\", {"\u0061":1,"a":2}], "":"\ud800", "n":9223372036854775808} `)
	return func(t *testing.T, data string) {
		t.Helper()
		if len(data) < 1<<12 && ValidateData([]byte(data)) == nil { // a longer one may pass the cost limit
			requireDataAsDecoded(t, data)
		}
	}
}

func TestFiltersMatchAsGosRegularExpressionsDo(t *testing.T) {
	t.Parallel()
	patterns := grammar{
		'p': {
			[]string{"a", "b", "ab", "k", "é", ".", "[a-k]", "[^a]", `\pL`, `\d`, `\n`, "^", "$", `\b`, `\B`, `\z`, "", `\x{fffd}`, `[^\x00-\x{10ffff}]`},
			[]string{"§p§p", "§p§p§p", "(§p|§p)", "(§p)*", "(?:§p)+?", "(§p)?", "(§p){2,3}", "(?i:§p)", "(?m:§p)", "(?s:§p)"},
		},
		't': {[]string{"", "a", "b", "ab", "A", "K", "\u212a", "É", "é", "1", " ", "\n", "\xff", strings.Repeat("-", 1023)}, []string{"§t§t", "§t§t§t"}},
	}
	property.Check(t, func(t *rapid.T) {
		pattern := patterns.expand(t, "§p", 4)
		m := &meter{MaxFilterWork, MaxFilterWork}
		regex, err := compileFilterRegex(pattern, m)
		if errors.Is(err, errRegexSize) {
			return
		}
		require.NoError(t, err)
		model, threads := regexp.MustCompile(pattern), &regexThreads{}
		for range 10 {
			text := patterns.expand(t, "§t", 2)
			require.Equal(t, model.MatchString(text), regex.matches(text, m, threads), "%q on %q", pattern, text)
		}
	})
}

func FuzzRegularExpressions(f *testing.F) {
	for _, pattern := range []string{`^a(b|é)*?\b`, `(?i)k+[^a-c]{2,3}$`, `(?ms)^.\pL\B|\z`, `\Qa.\E[[:alpha:]\x{fffd}]`} {
		f.Add(pattern, "ab \u212aÉé\na.\xff")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		defer func() {
			if cause := recover(); cause != nil {
				require.IsType(t, meterStop{}, cause, "only the cost limit may stop it")
			}
		}()
		m := &meter{MaxFilterWork, MaxFilterWork}
		regex, err := compileFilterRegex(pattern, m)
		if errors.Is(err, errRegexSize) {
			return
		}
		model, modelErr := regexp.Compile(pattern)
		require.Equal(t, modelErr == nil, err == nil, err)
		if err == nil {
			require.Equal(t, model.MatchString(text), regex.matches(text, m, &regexThreads{}))
		}
	})
}
