package input

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/property"
)

const (
	plainMessage = `{"type":"a.b","data":{"n":1}}`
	limit        = 1 << 20
)

func batchOf(messages ...string) string { return `{"messages":[` + strings.Join(messages, ",") + `]}` }

func TestParsedDataIsItsOwnAndExactlySized(t *testing.T) {
	t.Parallel()
	text := []byte(`{"type":"a","data":"seventeen bytes","ordering_key":"k"}`)
	m, err := Message(text, "acme", limit, time.Now())
	require.NoError(t, err)
	clear(text)
	assert.Equal(t, []string{"a", `"seventeen bytes"`, "k"}, []string{string(m.Type), string(m.Data), m.OrderingKey})
	assert.Equal(t, 17, cap(m.Data))
}

func FuzzMessages(f *testing.F) {
	property.Fuzz(f, textIsReadHoweverItIsSaved, parserAcceptsOnlyJSON, publishedMessagesReadAsEncodingJSONReadsThem, anyJSONIsPublishedByteForByte)
}

func textIsReadHoweverItIsSaved(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{"", "é", "\"é😀\"", "\xef\xbb\xbf\xff", "\xff\xfe1\x00"} {
		f.Add(seed)
	}
	return func(t *testing.T, sent string) {
		t.Helper()
		text, err := Text([]byte(sent))
		require.True(t, utf8.Valid(text))
		if !utf8.ValidString(sent) {
			require.True(t, err != nil || strings.HasPrefix(sent, "\xff\xfe") || strings.HasPrefix(sent, "\xfe\xff"))
			return
		}
		sent = strings.TrimLeft(sent, "\uFEFF")
		var little, big []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + sent)) {
			little, big = binary.LittleEndian.AppendUint16(little, unit), binary.BigEndian.AppendUint16(big, unit)
		}
		for _, saved := range [][]byte{[]byte(sent), []byte("\uFEFF" + sent), little, big} {
			text, err := Text(saved)
			require.NoError(t, err)
			require.Equal(t, sent, string(text))
		}
	}
}

func parserAcceptsOnlyJSON(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{plainMessage, batchOf(plainMessage, plainMessage), `{"type":"a",}`, `{"messages":[{]}`, `{"":`, `{1:2}`, `{"messages":[]]`} {
		f.Add(seed)
	}
	return func(t *testing.T, sent string) {
		t.Helper()
		text := []byte(sent)
		_, singleErr := Message(text, "acme", limit, time.Now())
		_, batchErr := Batch(text, "acme", limit, time.Now())
		require.False(t, singleErr == nil && batchErr == nil)
		if syntaxErr := CheckSyntax(text); syntaxErr != nil {
			require.Equal(t, syntaxErr, singleErr)
			require.Equal(t, syntaxErr, batchErr)
		}
	}
}

func publishedMessagesReadAsEncodingJSONReadsThem(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		plainMessage, `{"data": {"z":1,  "a":"<b>&","z":2} ,"type":"a.b"}`, `{"type":"a","data":[1e308,1.10,-0,"\ud800\u0000"]}`,
		`{"\u0074ype":"\u0061","data":null,"ordering_key":"\ud83d\ude00","idempotency_key":null,"timestamp":"2030-01-31 09:00:00+0100"}`,
		`{"type":"a","data":1,"data":2}`, `{"type":"a","data":1} x`, `{"type":"a","data":01}`, `{"type":"a","data":1,}`, `[]`,
	} {
		f.Add(seed)
	}
	return func(t *testing.T, text string) {
		t.Helper()
		if !utf8.ValidString(text) {
			return // refused as the body is read
		}
		m, err := Message([]byte(text), "acme", limit, time.Now())
		if err != nil {
			unread, ok := errors.AsType[*Error](err)
			if !ok {
				require.ErrorAs(t, err, new(*engine.FieldError))
			}
			notJSON := ok && (unread.Code == api.CodeInvalidJSON || unread.Code == api.CodeInvalidEncoding)
			require.Equal(t, json.Valid([]byte(text)), !notJSON, err)
			return
		}
		var want struct {
			Type           engine.MessageType `json:"type"`
			Data           json.RawMessage    `json:"data"`
			IdempotencyKey string             `json:"idempotency_key"`
			OrderingKey    string             `json:"ordering_key"`
		}
		require.NoError(t, json.Unmarshal([]byte(text), &want))
		batch, err := Batch([]byte(batchOf(text, text)), "acme", limit, time.Now())
		require.NoError(t, err)
		require.Len(t, batch, 2)
		for _, got := range append(batch, m) {
			require.Equal(t, string(want.Data), string(got.Data))
			require.Equal(t, want.Type, got.Type)
			require.Equal(t, []string{want.IdempotencyKey, want.OrderingKey}, []string{got.IdempotencyKey, got.OrderingKey})
		}
	}
}

func anyJSONIsPublishedByteForByte(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{`{"a":1,  "a":2}`, ` 12345678901234567890 `, `"\ud800"`, `null`, `[[{"":[]}]]`} {
		f.Add(seed)
	}
	return func(t *testing.T, data string) {
		t.Helper()
		if !utf8.ValidString(data) || !json.Valid([]byte(data)) || len(data) > engine.MaxDataDepth {
			return
		}
		m, err := Message([]byte(`{"data":`+data+`,"type":"a"}`), "acme", limit, time.Now())
		require.NoError(t, err)
		require.Equal(t, strings.TrimSpace(data), string(m.Data))
		require.NoError(t, engine.ValidateData(m.Data))
	}
}

func BenchmarkParseMessage(b *testing.B) {
	text := []byte(`{"type":"invoice.paid","data":[` + strings.Repeat(`{"sku":"A-1042","cents":1999,"ok":true},`, 25) + `{}]}`)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Message(text, "acme", limit, time.Now()); err != nil {
			b.Fatal(err)
		}
	}
}
