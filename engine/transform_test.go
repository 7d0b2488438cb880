package engine

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/internal/testkit/property"
)

func reshape(t require.TestingT, source string, m *Message) Reshaped {
	transform, err := CompileTransform(source)
	require.NoError(t, err, source)
	reshaped, err := transform.Reshape(m, MaxFilterWork)
	require.NoError(t, err, source)
	return reshaped
}

// transformed returns the body, or else the fault.
func transformed(t require.TestingT, source, data string) string {
	reshaped := reshape(t, source, &Message{
		Tenant: "acme", Type: "ab", Data: []byte(data), OrderingKey: "k", Channels: Channels{"eu"},
		Timestamp: time.Date(2026, 1, 2, 3, 4, 5, 6000, time.FixedZone("", 3600)),
	})
	if reshaped.Message == nil {
		return reshaped.Fault.Error()
	}
	return string(FormatStandard.body(reshaped.Message))
}

func TestWhatPassesThroughATransformKeepsItsText(t *testing.T) {
	t.Parallel()
	for _, value := range []string{
		`12345678901234567890`, `-9007199254740993`, `123456789012345678901234567890`, `1.10`, `1e308`, `1E999`, `-0`, `0.0`,
		`"\u0000"`, `"\ud800"`, `"\u00e9\/<é>"`, `{"z":1.0,  "a":"\ud800","z":2}`, `[ 1.0 , [] ]`, `null`,
	} {
		for source, around := range map[string]string{
			`message.data.v`: `§`, `{"a": [message.data.v]}`: `{"a":[§]}`, `message.data.list.map(x, {"x": x})`: `[{"x":§}]`,
			`message.data.list.filter(x, x == message.data.v) + [1]`: `[§,1]`, `message.type == "ab" ? message.data["v"] : 1`: `§`,
			`{?"a": message.data.?v, ?"b": message.data.?absent}`: `{"a":§}`, `message.data.?absent.orValue(message.data.list[0])`: `§`,
			`optional.of(message.data.v).value()`: `§`, `message.data.list.last()`: `§`, `{"a": message.data.v}.a`: `§`,
			`message.data.?v.optMap(x, [x])`: `[§]`,
		} {
			assert.Equal(t, strings.Replace(around, "§", value, 1), transformed(t, source, `{"v": `+value+` ,"list":[`+value+`]}`), source)
		}
	}
}

func TestEachValueOfATransformHasADefinedResult(t *testing.T) {
	t.Parallel()
	const failed = "the transform failed: "
	for source, want := range map[string]string{
		`{"z": 1, "a": 2, "z": 3}`:     `{"z":3,"a":2}`,
		`message.data.map(k, k)`:       `["z","n","big","a"]`,
		`message.data.n + 1`:           `9007199254740994`,
		`message.data.big + 1u`:        `12345678901234567891`,
		`[0.1 + 0.2, 1e21, 2.0, -0.0]`: `[0.30000000000000004,1e+21,2,-0]`,
		`"<\"\u0000\n\u2028"`:          "\"<\\\"\\u0000\\n\u2028\"",
		`[b"\xff", duration("90.5s"), message.data.?absent, message.data.z == 1 ? null : "a"]`: `["/w==","90.5s",null,"a"]`,
		`[message.timestamp, int(message.timestamp), timestamp("2026-01-01T01:00:00+01:00")]`:  `["2026-01-02T02:04:05.000006Z",1767319445,"2026-01-01T00:00:00Z"]`,
		`[message.id, message.tenant, message.type, message.ordering_key, message.channels]`:   `["` + MessageID{}.String() + `","acme","ab","k",["eu"]]`,

		`[0.0 / 0.0]`:                         failed + "it gives NaN or an infinite number, which JSON cannot hold",
		`-1.0 / 0.0`:                          failed + "it gives NaN or an infinite number, which JSON cannot hold",
		`{message.data.n: 1}`:                 failed + "it gives a map with a key that is not a text: convert that with string()",
		`type(message.data.n)`:                failed + "it gives a value that JSON cannot hold, such as a type",
		`int(message.data.a)`:                 "the transform failed at line 1, column 4: a value cannot be converted to that type",
		`message.timestamp.getHours("Local")`: `the transform failed at line 1, column 27: name a time zone, such as "Europe/Paris"`,
		"[message.data.x || true,\n message.data.y, message.data.w]": `the transform failed at line 2, column 14: the message has no field "y"`,
		`message.data[message.data.a]`:                               "the transform failed at line 1, column 13: the message has no such field",
	} {
		assert.Equal(t, want, transformed(t, source, `{"z":1,"n":9007199254740993,"big":12345678901234567890,"a":"PRIVATE","z":2}`), source)
	}
}

func TestATransformIsBounded(t *testing.T) {
	t.Parallel()
	const tooLarge = "the transform failed: the body is too large: it may hold 64 KiB more than twice the message's data"
	text := func(length int) string { return `"` + strings.Repeat("x", length-2) + `"` }
	const thrice = `[message.data, message.data, message.data]`
	fits := 64<<10 - len(`[,,]`)
	body := reshape(t, thrice, &Message{Data: []byte(text(fits))}).Message.Data
	assert.Len(t, body, MaxBodyBytes(fits))
	assert.Equal(t, len(body), cap(body))
	assert.Equal(t, tooLarge, transformed(t, thrice, text(fits+1)))

	doubled := func(times int, by string) string {
		return "dyn([message.data])" + strings.Repeat(".map(a, dyn("+by+"))", times)
	}
	assert.Equal(t, tooLarge, transformed(t, doubled(50, "[a, a]"), `[]`), "its parts are shared")
	assert.Equal(t, tooLarge, transformed(t, doubled(14, "a + a"), `"\u0001"`), "by its escapes")
	assert.Contains(t, transformed(t, doubled(50, "a + a"), `"x"`), "passed its cost limit")
	assert.Contains(t, transformed(t, doubled(32, "[[a]]"), `1`), "more than 64 levels deep")
	deep := strings.Repeat("[", MaxDataDepth) + strings.Repeat("]", MaxDataDepth)
	assert.Equal(t, "["+deep+"]", transformed(t, `[message.data]`, deep))

	transform, err := CompileTransform(`message.data`)
	require.NoError(t, err)
	_, err = transform.Reshape(&Message{Data: []byte(text(1 << 20))}, 2*WorkMillisecond)
	require.ErrorIs(t, err, ErrOverBudget, "writing is work too")
}

func TestSavingRefusesATransformThatCannotWork(t *testing.T) {
	t.Parallel()
	const ten = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"
	for source, want := range map[string]string{
		"{\n event: message.type}": "line 2, column 2: undeclared reference to 'event'",
		`{"a": message.typ}`:       "did you mean 'message.type'",
		`{"a": `:                   "line 1, column",
		`{1: "a"}`:                 "a key that is not a text",
		strings.Repeat(" ", 4097):  "use at most 4096 bytes",
		"[1]" + strings.Repeat(".map(a, {a: a})", 20):                       "too costly to compile",
		strings.Repeat(ten+".all(x, ", 8) + "true" + strings.Repeat(")", 8): "too costly to run",
	} {
		refusal, refused := errors.AsType[*FieldError](ValidateTransform(source))
		require.True(t, refused, source)
		assert.Equal(t, "transform", refusal.Field)
		assert.Contains(t, refusal.Remedy, want)
	}
	require.NoError(t, ValidateTransform(`{1: "a"}[message.data.n]`))
	require.NoError(t, ValidateTransform(`message.type == "a" ? 0.0 / 0.0 : 1.0`))
	require.Error(t, ValidateFilter(`message.tenant == "a"`), "routing does not have all of a message")
}

func TestOnlyHooklinesOwnMessagesOutliveATransformsFault(t *testing.T) {
	t.Parallel()
	for _, m := range []*Message{{StandIn: true}, {Tenant: SystemTenant}, {ID: noticeID(MessageID{})}} {
		m.Data = []byte(`{"a":1}`)
		reshaped := reshape(t, `message.data.b`, m)
		assert.Same(t, m, reshaped.Message)
		require.Error(t, reshaped.Fault)
		assert.Equal(t, "1", string(reshape(t, `message.data.a`, m).Message.Data))
	}
	assert.Nil(t, reshape(t, `message.data.b`, &Message{Type: "test.ping", Data: []byte(`{"a":1}`)}).Message)
}

func TestATransformsTextStaysTextInChat(t *testing.T) {
	t.Parallel()
	texts := func(source, data string) (slack, discord string) {
		m := reshape(t, source, &Message{Type: "a", Data: []byte(data)}).Message
		var forSlack struct {
			Text   string
			Blocks []struct{ Text struct{ Type, Text string } }
		}
		var forDiscord struct{ Content string }
		require.NoError(t, json.Unmarshal(FormatSlack.body(m), &forSlack))
		require.NoError(t, json.Unmarshal(FormatDiscord.body(m), &forDiscord))
		require.Len(t, forSlack.Blocks, 2)
		require.Equal(t, []string{"a", "plain_text"}, []string{forSlack.Text, forSlack.Blocks[1].Text.Type})
		return forSlack.Blocks[1].Text.Text, forDiscord.Content
	}
	slack, discord := texts(`"Paid by\n" + message.data`, "\"<!channel> @here ```\\u202e\"")
	assert.Equal(t, "Paid by\n‹!channel› @\u200bhere ``` ", slack)
	assert.Equal(t, "```text\na\n\nPaid by\n<!channel> @here ˋˋˋ \n```", discord)
	slack, _ = texts(`{"blocks": [{"type": "mrkdwn"}], "n": message.data}`, `1.10`)
	assert.Equal(t, "blocks[0].\u200btype: mrkdwn\nn: 1.10", slack)
	slack, _ = texts(`message.data`, `" \n"`)
	assert.Equal(t, `" \n"`, slack)
	slack, discord = texts(`message.data`, `"`+strings.Repeat("<`", 5000)+`"`)
	assert.LessOrEqual(t, len(slack), maxChatSummaryBytes)
	assert.Less(t, len(discord), 2000)
}

// writtenAs reports whether decoded JSON stands for a value of cel-go's.
func writtenAs(want ref.Val, got any) bool {
	switch want := want.(type) {
	case *types.Optional:
		return (!want.HasValue() && got == nil) || (want.HasValue() && writtenAs(want.GetValue(), got))
	case traits.Mapper:
		members, isObject := got.(map[string]any)
		for name, member := range members {
			if value, found := want.Find(types.String(name)); !found || !writtenAs(value, member) {
				return false
			}
		}
		return isObject && want.Size() == types.Int(len(members))
	case traits.Lister:
		items, isList := got.([]any)
		if !isList || want.Size() != types.Int(len(items)) {
			return false
		}
		for i, item := range items {
			if !writtenAs(want.Get(types.Int(i)), item) {
				return false
			}
		}
		return true
	case types.Bytes, types.Timestamp, types.Duration:
		text, _ := got.(string)
		if bytes, isBytes := want.(types.Bytes); isBytes {
			encoded, _ := json.Marshal(append([]byte{}, bytes...))
			return string(encoded) == `"`+text+`"`
		}
		return types.String(text).ConvertToType(want.Type()).Equal(want) == types.True
	}
	return types.Equal(want, types.DefaultTypeAdapter.NativeToValue(modelOf(got))) == types.True
}

func decodeExactly(t require.TestingT, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value), text)
	return value
}

func requireAsInterpreted(t require.TestingT, env *cel.Env, source, data string) {
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return
	}
	program, err := env.Program(checked)
	if err != nil {
		return
	}
	want, _, failure := program.Eval(map[string]any{filterTypeVariable: "ab", filterDataVariable: modelOf(decodeExactly(t, data))})
	transform, err := CompileTransform(source)
	require.NoError(t, err, source)
	body, err := transform.body(NewFilterInput(&Message{Type: "ab", Data: []byte(data)}), MaxFilterWork)
	if fault, failed := errors.AsType[faultError](err); failed && fault.ofBody {
		require.NoError(t, failure, source)
		return
	}
	require.Equal(t, failure == nil, err == nil, "%s: %v, %v", source, failure, err)
	if err == nil {
		require.True(t, writtenAs(want, decodeExactly(t, string(body))), "%s: %s is not %v", source, body, want)
	}
}

var transformSources = rapid.Custom(func(t *rapid.T) string {
	form := rapid.SampledFrom([]string{"§v", `{"l": §l}`, `{?"o": §o}`, "§b"}).Draw(t, "kind")
	return filterGrammar.expand(t, "[message.data.§f].map(x, "+form+")", rapid.IntRange(1, 3).Draw(t, "depth"))
})

func TestTransformsAgreeWithCELsInterpreter(t *testing.T) {
	t.Parallel()
	env := newModel(t)
	property.Check(t, func(t *rapid.T) {
		for range 10 {
			requireAsInterpreted(t, env, transformSources.Draw(t, "source"), modelData)
		}
	})
}

func FuzzTransforms(f *testing.F) {
	for seed := range 30 {
		f.Add(transformSources.Example(seed), modelData)
	}
	f.Add(`{"a": message.data.a, "b": [b"x", -0.0, message.timestamp, message.data.a + "\n"]}`, `{"a":"\ud800"}`)
	f.Fuzz(func(t *testing.T, source, data string) {
		if _, err := CompileTransform(source); err != nil {
			require.ErrorAs(t, err, new(*FieldError))
			return
		}
		if ValidateData([]byte(data)) != nil {
			return
		}
		m := &Message{Type: "ab", Data: []byte(data)}
		first := reshape(t, source, m)
		require.Equal(t, first, reshape(t, source, m))
		if first.Message != nil {
			body := first.Message.Data
			require.True(t, json.Valid(body) && utf8.Valid(body), "%s", body)
			require.LessOrEqual(t, cap(body), MaxBodyBytes(len(data)))
			require.True(t, json.Valid(FormatSlack.body(first.Message)) && json.Valid(FormatDiscord.body(first.Message)))
		}
	})
}
