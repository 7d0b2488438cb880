package engine_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	names := func(segments ...string) []string { // every name of up to three segments
		all := segments
		for _, first := range segments {
			for _, second := range segments {
				all = append(all, first+"."+second)
				for _, third := range segments {
					all = append(all, first+"."+second+"."+third)
				}
			}
		}
		return all
	}
	for _, pattern := range names("a", "ab", "*") {
		model := regexp.MustCompile(strings.NewReplacer(".", `\.`, "*$", ".+$", "*", `[^.]+`).Replace("^" + pattern + "$"))
		for _, name := range names("a", "ab", "A") {
			require.Equal(t, model.MatchString(name), engine.TypePattern(pattern).Matches(engine.MessageType(name)), "%s on %s", pattern, name)
		}
	}
	assert.True(t, engine.TypePattern("a.b").Exact())
	assert.False(t, engine.TypePattern("*.b").Exact())
}

func evaluateFilter(t *testing.T, source, data string) (bool, error) {
	t.Helper()
	filter, err := engine.CompileFilter(source)
	require.NoError(t, err, source)
	return filter.Matches(engine.NewFilterInput(&engine.Message{Type: "invoice.paid", Data: []byte(data)}))
}

func TestFilterVerdicts(t *testing.T) {
	const data = `{"n": 9007199254740993, "big": 12345678901234567890, "huge": 1e999, "price": 1.50, "count": 3,
		"twice": 1, "twice": 2, "lone": "\ud800", "\ud800": 0, "nothing": null, "tags": ["a", "b"], "user": {"admin": true}}`
	for source, want := range map[string]bool{
		`message.type == "invoice.paid"`:                           true,
		`message.type.startsWith("order.")`:                        false,
		`message.type.matches("^inv.*d$")`:                         true,
		`message.data.n == 9007199254740993`:                       true,
		`message.data.n == 9007199254740992`:                       false,
		`message.data.n > 9007199254740992`:                        true,
		`message.data.big == 12345678901234567890u`:                true,
		`message.data.big == 12345678901234567891u`:                false,
		`message.data.big > 1 && message.data.huge > 1`:            true,
		`message.data.price > 1 && message.data.count < 3.5`:       true,
		`message.data.count == 3.0 && message.data.count % 2 == 1`: true,
		`message.data.count in [1.0, 3.0]`:                         true,
		`message.data.twice == 2`:                                  true,
		`message.data.lone == "\ufffd"`:                            true,
		`message.data.nothing == null`:                             true,
		`"b" in message.data.tags && "user" in message.data`:       true,
		`message.data.tags.exists(tag, tag == "c")`:                false,
		`message.data.user.admin`:                                  true,
		`has(message.data.absent)`:                                 false,
		`message.data.?absent.orValue(1) == 1`:                     true,
	} {
		got, err := evaluateFilter(t, source, data)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
}

func TestFilterThatCannotWorkIsRefused(t *testing.T) {
	for _, source := range []string{
		"", " ", "message.type ==", "message.typo == 1", "data.a == 1", "message.type", "1 + 1", `message.type.matches("(")`,
		"message.type == '\x00'", strings.Repeat("(", 2000) + "true" + strings.Repeat(")", 2000), "true" + strings.Repeat(" ", 4096),
	} {
		_, err := engine.CompileFilter(source)
		requireRefused(t, "filter", err)
	}
}

func TestFilterErrorIsNoMatch(t *testing.T) {
	for source, data := range map[string]string{
		"message.data.absent == 1": `{}`,
		"message.data.a":           `{"a": "yes"}`,
		"message.data.a > 1":       `[1]`,
		"message.data != 1":        ``,
		"message.data != 2":        `{"a": [1,`,
	} {
		matched, err := evaluateFilter(t, source, data)
		require.Error(t, err, source)
		assert.False(t, matched)
	}
}

func TestFilterReadsDataOnlyWhenItMust(t *testing.T) {
	matched, err := evaluateFilter(t, `message.type == "invoice.paid" || message.data.a == 1`, "not JSON")
	require.NoError(t, err)
	assert.True(t, matched)
}

func TestFilterCostIsLimited(t *testing.T) {
	data := `{"list": [` + strings.Repeat("0,", 999) + `0], "text": "` + strings.Repeat("x", 500_000) + `"}`
	for _, source := range []string{
		"message.data.list.all(a, message.data.list.all(b, a == b))",
		"message.data.list.all(a, message.data == message.data)",
		"message.data.list.all(a, message.data in [message.data])",
		"message.data.list.all(a, size(message.data.text) > 0)",
		`message.data.list.all(a, message.data.text.matches("^x+$"))`,
	} {
		_, err := evaluateFilter(t, source, data)
		require.ErrorContains(t, err, "cost limit", source)
	}
	matched, err := evaluateFilter(t, `message.data.list.all(a, a == 0) && !message.data.text.contains("needle")`, data)
	require.NoError(t, err)
	assert.True(t, matched)
}

func BenchmarkFilter(b *testing.B) {
	data := []byte(`{"amount": 150, "list": [` + strings.Repeat("0,", 49_999) + `0]}`)
	for name, source := range map[string]string{"simple": "message.data.amount > 100", "at_cost_limit": "message.data.list.all(a, a == 0)"} {
		filter, err := engine.CompileFilter(source)
		require.NoError(b, err)
		input := engine.NewFilterInput(&engine.Message{Type: "a", Data: data})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = filter.Matches(input)
			}
		})
	}
}
