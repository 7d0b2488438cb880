package engine

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// series joins count items, in which "#" stands for the item's number.
func series(item, separator string, count int) string {
	if !strings.Contains(item, "#") {
		return strings.Repeat(item+separator, count-1) + item
	}
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, separator)
}

func listOf(item string, count int) string { return "[" + series(item, ",", count) + "]" }

func nested(before, core, after string, depth int) string {
	return strings.Repeat(before, depth) + core + strings.Repeat(after, depth)
}

// endlessly repeats a condition a million times.
func endlessly(condition string) string {
	return nested(listOf("1", 100)+".all(i, ", "("+condition+") || i == 1", ")", 3)
}

type filterCase struct {
	source string
	data   func() string
}

func repeated(before, part, after string, count int) func() string {
	return func() string { return before + strings.Repeat(part, count) + after }
}

func given(data string) func() string { return func() string { return data } }

var ordinaryMessage = `{"id": "in_1042", "amount": 150, "currency": "EUR", "customer": {"id": "cus_7", "email": "ada@example.com"},` +
	series(`"field_#": "a value of some length, #"`, ",", 12) + `, "items": ` + listOf(`{"sku": "sku_#", "quantity": 2, "price": 19.5}`, 9) + "}"

// costlyRuns are filters that pass the limit, each by another kind of work.
var costlyRuns = map[string]filterCase{
	"regex_in_loop":   {listOf("1", 120) + ".exists(i, '" + strings.Repeat("a", 2500) + "'.matches('[a-z]{900}x'))", given("1")},
	"regex":           {"message.data.s.matches('[a-z]{900}x')", repeated(`{"s":"`, "a", `"}`, 240_000)},
	"regex_classes":   {`message.data.matches('\\pL{900}x')`, repeated(`"`, "世", `"`, 80_000)},
	"regex_branches":  {`message.data.matches('(?i)(\\B|k?){150}x')`, repeated(`"`, "k", `"`, 240_000)},
	"regex_simple":    {"message.data.matches('[xy]')", repeated(`"`, "a", `"`, 8<<20)},
	"regex_prefix":    {"message.data.matches('a[xy]')", repeated(`"`, "ab", `"`, 4<<20)},
	"regex_computed":  {"message.data.exists(p, 'a'.matches(p))", func() string { return listOf(`"b{900}#"`, 3000) }},
	"regex_folded":    {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"(?i)[B-\\x{1e942}]#"`, 100) }},
	"regex_tables":    {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"(?i)[`+strings.Repeat(`\\p{Ll}\\PL`, 20)+`]#"`, 100) }},
	"regex_long":      {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"`+series("(a|b)", "|", 200)+`#"`, 200) }},
	"regex_unclosed":  {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"[`+strings.Repeat("[:", 1000)+`#"`, 100) }},
	"regex_merged":    {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"`+nested("(?:", `\\pL`, "|1)", 100)+`#"`, 1000) }},
	"regex_factored":  {"message.data.exists(p, ''.matches(p))", func() string { return listOf(`"`+nested("(?:", "a{2}", "b|c)", 300)+`#"`, 200) }},
	"loops":           {endlessly("false"), given("1")},
	"faults":          {endlessly("message.data + 'a' == ''"), given("1")},
	"lists":           {endlessly("[i, i, i, i].size() == 0"), given("1")},
	"maps":            {endlessly("{i: i}.size() == 0"), given("1")},
	"kept_maps":       {"message.data.map(a, message.data.map(b, {a: b})).size() == 0", given(listOf("1", 2000))},
	"kept_items":      {"message.data.map(a, message.data.map(b, b)).size() == 0", given(listOf("{}", 2000))},
	"doubled_text":    {"['ab']" + strings.Repeat(".map(a, a + a)", 40) + ".size() == 0", given("1")},
	"doubled_list":    {"[[1]]" + strings.Repeat(".map(a, a + a)", 40) + ".exists(a, 2 in a)", given("1")},
	"shared_parts":    {"[1]" + strings.Repeat(".map(a, dyn([a, a]))", 40) + ".all(a, a == a)", given("1")},
	"long_key":        {endlessly("{message.data: 1}[message.data] == 0"), repeated(`"`, "a", `"`, 1<<20)},
	"long_part":       {"message.data[0].contains(message.data[1])", given(`["` + strings.Repeat("a", 400_000) + `","` + strings.Repeat("a", 200_000) + `b"]`)},
	"search":          {endlessly("message.data.contains('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaab')"), repeated(`"`, "a", `"`, 1<<20)},
	"text_size":       {endlessly("size(message.data) == 0"), repeated(`"`, "é", `"`, 1<<19)},
	"conversion":      {endlessly("string(double(i) / 3.0) == ''"), given("1")},
	"wrong_time":      {endlessly("timestamp(message.data) == timestamp(0)"), repeated(`"`, "\u0080", `"`, 1<<18)},
	"wrong_duration":  {endlessly("duration(message.data) == duration('0')"), repeated(`"`, "\u0080", `"`, 1<<18)},
	"time_zone":       {endlessly("timestamp(0).getHours(message.data) == 99"), given(`"No/Where"`)},
	"protobuf":        {endlessly("google.protobuf.Int64Value{value: i} == 0"), given("1")},
	"slow_doubles":    {"message.data.exists(n, n == 1)", given(listOf("2.4703282292062327e-324", 5000))},
	"halfway_doubles": {"message.data.exists(n, n == 1)", func() string { return listOf("9007199254740993.0", 300_000) }},
	"empty_objects":   {"message.data.size() == 0", repeated("[", "{},", "{}]", 5<<20)},
	"sized_objects":   {"message.data.map(i, i.size() > 0 ? i : i).size() == 0", repeated("[", `{"a":1,"b":2},`, "{}]", 400_000)},
	"small_objects":   {"message.data.exists(i, i.a == 0)", repeated("[", `{"a":1,"b":2},`, "{}]", 600_000)},
	"many_names":      {"message.data.size() == 0", func() string { return "{" + series(`"#":1`, ",", 400_000) + "}" }},
	"deep_data":       {"message.data == message.data", given(nested("[", listOf("1", 100_000), "]", 9000))},
	"escapes":         {"message.data == ''", repeated(`"`, `\n`, `"`, 8<<20)},
	"invalid_text":    {"message.data == ''", repeated(`"`, "\xff", `"`, 4<<20)},
	"skipped_texts":   {"message.data[0][0][0].size() == 0", repeated("[[[", `"",`, "1]]]", 5<<20)},
}

// soundRuns match.
var soundRuns = map[string]filterCase{
	"ordinary": {`message.data.amount > 100 && message.data.currency in ["EUR", "USD"]`, given(ordinaryMessage)},
	"items": {`message.data.items.exists(i, i.sku == "b")`,
		repeated(`{"items":[`, `{"sku":"a","name":"A small thing","quantity":1,"price":19.5},`, `{"sku":"b"}]}`, 100_000)},
	"gathering":     {`message.data.filter(n, n % 2 == 0).map(n, n * 2).size() == 50000`, func() string { return listOf("#", 100_000) }},
	"known_values":  {`!message.data.exists(n, n in ` + listOf("1#", 700) + `)`, given(listOf("1", 100_000))},
	"regex":         {`message.data.matches('(?i)[a-z0-9._]+@[a-z]+\\.(com|org)\\b')`, repeated(`"`, "some words, ", `ada@example.org"`, 20_000)},
	"regex_unused":  {`!message.data.matches('[a-z]{900}x')`, repeated(`"`, "some words, ", `"`, 20_000)},
	"regex_reused":  {`message.data.all(s, s.matches(message.data[0] + '$'))`, given(listOf(`"abc"`, 50_000))},
	"attachment":    {`message.data.a.b.id == 1 && message.data.a.b.file.startsWith("QU")`, repeated(`{"a":{"b":{"file":"`, "QUJD", `","id":1}}}`, 4<<20-16)},
	"beside_a_list": {`message.data.id == 1`, repeated(`{"list":[`, "{},", `{}],"id":1}`, 5<<20)},
	"empty_objects": {`message.data.size() > 0`, repeated("[", "{},", "{}]", 1<<20/3)},
}

var costlyCompiles = map[string]string{
	"doubled_type":   "[1]" + strings.Repeat(".map(a,{a:a})", 16) + ".size() > 0",
	"doubled_more":   "[1]" + strings.Repeat(".map(a,{a:a})", 100) + ".size() > 0",
	"doubled_inside": "[1].all(a," + nested("[{a:a}].all(a,", "true", ")", 30) + ")",
	"nested_lists":   nested("[", "1", "]", 200) + ".size() > 0",
	"nested_types":   nested("type(", "1", ")", 200) + " == int",
	"used_type":      "[1]" + strings.Repeat(".map(a,{a:a})", 5) + ".all(a," + series("a==a", "&&", 600) + ")",
	"unknown_names":  listOf("z", 2000),
	"many_regexes":   series("''.matches('a{990}')", "||", 150),
	"folded_ranges":  "''.matches(r'(?i)" + strings.Repeat(`[B-\x{1e942}]`, 300) + "')",
	"unicode_tables": "''.matches(r'(?i)[" + strings.Repeat(`\pL`, 1300) + "]')",
}

// largeCompiles are within the bound, or faulty in another way.
var largeCompiles = map[string]string{
	"ordinary":       soundRuns["ordinary"].source,
	"alternatives":   series("message.data.a.b == #", " || ", 150),
	"sums":           "[" + series(series("dyn(1)", "+", 100), ",", 5) + "].size() > 0",
	"comparisons":    "message.data.all(a," + series("a<a", "||", 800) + ")",
	"indexes":        "message.data.all(a," + series("a"+strings.Repeat("[a]", 100), "||", 13) + ")",
	"macros":         "message.data" + strings.Repeat(".filter(a, a > 1).map(a, a + 1)", 100) + ".size() > 0",
	"nested_lists":   nested("[", "1", "]", 60) + ".size() > 0",
	"doubled_type":   "[1]" + strings.Repeat(".map(a,{a:a})", 5) + ".size() > 0",
	"used_type":      "[" + nested("[", "1", "]", 7) + "].all(a," + series("a+a==a", "&&", 300) + ")",
	"inferred_type":  series("[].all(v#,", "", 40) + "[].all(w," + inferredDoubling(39) + strings.Repeat(")", 41),
	"doubled_option": "optional.of(1)" + strings.Repeat(".optMap(a,{a:a})", 30) + ".hasValue()",
	"undeclared":     listOf("startswith", 370),
	"unknown_calls":  listOf("zz()", 800),
	"unbalanced":     strings.Repeat("a?(b[{", 680),
	"regex_repeats":  "''.matches('(?:" + strings.Repeat("ab", 1500) + "){1000}')",
	"regex_words":    "''.matches('" + series("w#", "|", 700) + "')",
}

// inferredDoubling makes the checker infer that each variable is a map from and to the type of the next.
func inferredDoubling(count int) string {
	terms := make([]string, count)
	for i := range terms {
		terms[i] = fmt.Sprintf("v%d=={v%d:v%[2]d}", i, i+1)
	}
	return strings.Join(terms, "&&")
}

func (c filterCase) prepare(t testing.TB) (*Filter, []byte) {
	t.Helper()
	filter, err := CompileFilter(c.source)
	require.NoError(t, err)
	return filter, []byte(c.data())
}

func TestACostlyFilterStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"regex_in_loop", "regex", "empty_objects", "doubled_text"} {
		filter, data := costlyRuns[name].prepare(t)
		budget := 2 * MaxFilterWork
		_, err := filter.MatchesWithin(NewFilterInput(&Message{Type: "a", Data: data}), &budget)
		assert.Equal(t, errFilterLimit, err, name)
		assert.GreaterOrEqual(t, budget, MaxFilterWork, name)
	}
}

func TestEveryKindOfWorkIsCharged(t *testing.T) {
	t.Parallel()
	for name, c := range costlyRuns {
		filter, data := c.prepare(t)
		_, err := filter.MatchesWithin(NewFilterInput(&Message{Type: "a", Data: data}), new(MaxFilterWork/5))
		assert.Contains(t, []error{ErrOverBudget, errFilterLimit}, err, name)
	}
}

func TestSoundFiltersWorkOnLargeMessages(t *testing.T) {
	t.Parallel()
	for name, c := range soundRuns {
		filter, data := c.prepare(t)
		matches, err := filter.Matches(NewFilterInput(&Message{Type: "a", Data: data}))
		require.NoError(t, err, name)
		assert.True(t, matches, name)
	}
}

func TestACostlyFilterIsRefusedBeforeItIsCompiled(t *testing.T) {
	t.Parallel()
	for name, source := range costlyCompiles {
		_, err := CompileFilter(source)
		require.ErrorContains(t, err, "too costly to compile", name)
		attempt := Screen(source, Delivery{}, &Message{Type: "a", Data: []byte("1")}, judgedAt)
		assert.Equal(t, Failed, attempt.Unsent, name)
		assert.Contains(t, attempt.Answer.Error, "too costly to compile", name)
	}
	faulty := map[string]string{"undeclared": "did you mean 'startsWith'?", "unknown_calls": "undeclared reference", "unbalanced": "line 1", "regex_repeats": "too large"}
	for name, source := range largeCompiles {
		if _, err := CompileFilter(source); faulty[name] != "" {
			assert.ErrorContains(t, err, faulty[name], name)
		} else {
			assert.NoError(t, err, name)
		}
	}
}

func TestAFilterThatIsCostlyWithoutDataIsRefusedWhenSaved(t *testing.T) {
	t.Parallel()
	costly := costlyRuns["regex_in_loop"].source
	for _, source := range []string{
		costly,
		"message.type == 'order.paid' && " + costly,
		"has(message.data.a) ? message.data.items.exists(item, " + costly + ") : false",
		listOf("1", 120) + ".exists(i, (message.type + '" + strings.Repeat("a", 2500) + "').matches('[a-z]{900}x'))",
	} {
		require.ErrorContains(t, ValidateFilter(source), "too costly to run")
	}
	for name, c := range soundRuns {
		require.NoError(t, ValidateFilter(c.source), name)
	}
}

func TestABudgetChangesNoResult(t *testing.T) {
	t.Parallel()
	filter, data := soundRuns["ordinary"].prepare(t)
	spend := func(input *FilterInput, budget Work) (Work, error) {
		left := budget
		matches, err := filter.MatchesWithin(input, &left)
		assert.Equal(t, err == nil, matches)
		assert.GreaterOrEqual(t, left, Work(0))
		return budget - left, err
	}
	shared := NewFilterInput(&Message{Type: "a", Data: data})
	price, err := spend(shared, MaxFilterWork)
	require.NoError(t, err)
	require.Less(t, price, 6*WorkMicrosecond)
	for budget := Work(0); budget < price; budget += 7 {
		_, err := spend(NewFilterInput(&Message{Type: "a", Data: data}), budget)
		require.ErrorIs(t, err, ErrOverBudget)
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			again, err := spend(shared, price)
			if assert.NoError(t, err) {
				assert.Less(t, again, WorkMicrosecond, "the data has been read")
			}
		})
	}
	group.Wait()
}

func TestTheLimitFallsAtTheSamePlaceWhateverWasEvaluatedBefore(t *testing.T) {
	t.Parallel()
	filter, data := filterCase{"message.data.exists(name, message.data[name] == 500)", given("{" + series(`"n#": #`, ",", 1000) + "}")}.prepare(t)
	counted := func(input *FilterInput) Work {
		run := &filterRun{meter: meter{MaxFilterWork, MaxFilterWork}, input: input, variables: make([]filterVariable, filter.variables)}
		_, fault := run.eval(filter.root)
		require.Nil(t, fault)
		return MaxFilterWork - run.limit
	}
	shared := NewFilterInput(&Message{Type: "a", Data: data})
	first := counted(shared)
	require.Equal(t, []Work{first, first}, []Work{counted(shared), counted(NewFilterInput(&Message{Type: "a", Data: data}))})
}

// BenchmarkFilterWorstCases reports the work that is charged, to be read beside the time that is taken.
func BenchmarkFilterWorstCases(b *testing.B) {
	for kind, cases := range map[string]map[string]filterCase{"costly": costlyRuns, "sound": soundRuns} {
		for name, c := range cases {
			b.Run(kind+"/"+name, func(b *testing.B) {
				filter, data := c.prepare(b)
				var left Work
				b.ReportAllocs()
				for b.Loop() {
					left = MaxFilterWork
					_, _ = filter.MatchesWithin(NewFilterInput(&Message{Type: "a", Data: data}), &left)
				}
				b.ReportMetric(float64(MaxFilterWork-left), "work/op")
			})
		}
	}
}

// BenchmarkCompileFilter reports the estimate of a filter's size beside the memory that it holds.
func BenchmarkCompileFilter(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for kind, sources := range map[string]map[string]string{"costly": costlyCompiles, "large": largeCompiles} {
		for name, source := range sources {
			b.Run(kind+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				var filter *Filter
				for b.Loop() {
					filter, _ = CompileFilter(source)
				}
				if filter != nil {
					with := heap()
					b.ReportMetric(float64(filter.Size()), "size")
					b.ReportMetric(with-heap(), "held")
				}
			})
		}
	}
}
