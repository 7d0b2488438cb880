package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// readFile returns what publishing a file would send, or nil if it is refused.
func readFile(t *testing.T, file string) (messages []string) {
	t.Helper()
	var checked bytes.Buffer
	_, err := checked.ReadFrom(asUTF8(strings.NewReader(file)))
	require.NoError(t, err)
	count, err := checkLines(bytes.NewReader(checked.Bytes()), 1)
	if err != nil {
		return nil
	}
	require.NoError(t, eachLine(&checked, 1, func(_ int, line []byte) error {
		m, err := parseLine(line)
		require.NoError(t, err)
		var written, sent struct{ Data json.RawMessage }
		require.NoError(t, json.Unmarshal(line, &written))
		require.NoError(t, json.Unmarshal(encodeMessage(m), &sent))
		require.Equal(t, string(written.Data), string(sent.Data))
		messages = append(messages, string(encodeMessage(m)))
		return nil
	}))
	require.Len(t, messages, count)
	return messages
}

func FuzzJSONLinesKeepTheirDataHoweverTheFileIsSaved(f *testing.F) {
	for _, seed := range []string{
		`{"type":"a","data":{"z":1,  "z":"<\ud800>"}}` + "\n\n" + `{"data":null,"type":"b","ordering_key":",\"data\":0"}`,
		`{"type":"a","data":1,"timestamp":"2030-01-31 09:00:00+0100"}`, `{"type":"a","data":1,"timestamp":"2030-01-31T09:00:00+24:00"}`,
		`[{"type":"a","data":1}]`, "{\n}", `{"type":1}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		messages := readFile(t, file)
		if messages == nil || file[0] != '{' {
			return
		}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		require.NoError(t, err)
		for _, saved := range []string{"\uFEFF" + file, strings.ReplaceAll(file, "\n", "\r\n") + "\r\n", wide} {
			require.Equal(t, messages, readFile(t, saved))
		}
	})
}

func TestALineIsRefusedForWhatTheAPIRefuses(t *testing.T) {
	for line, want := range map[string]string{
		`{"type":"a","data":1,"data":2}`:                                                    "data: it is given twice",
		`{"d\u0061ta":null,"type":"a","data":2}`:                                            "data: it is given twice",
		`{"type":"a","data":{},"type":"a"}`:                                                 "type: it is given twice",
		`{"type":"a","data":1,"ordering_key":null,"ordering_key":"k"}`:                      "ordering_key: it is given twice",
		`{"type":"a","data":1,"idempotency_key":"\ud800"}`:                                  "idempotency_key: write whole characters",
		`{"type":"a","data":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}`: "data: nest at most",
	} {
		_, err := parseLine([]byte(line))
		require.ErrorContains(t, err, want)
	}
	_, err := parseLine([]byte(`{"type":"a","data":{"data":1,"data":"\ud800"}}`))
	require.NoError(t, err)
}
