package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hookline/hookline/api"
)

// readFile returns what publishing a file would send, with the keys that it would get.
func readFile(t *testing.T, file string, firstLine int) (messages []api.NewMessage, err error) {
	t.Helper()
	text, err := newSpool(asUTF8(strings.NewReader(file)))
	require.NoError(t, err)
	defer text.Close()
	count, err := checkFile(text, firstLine)
	if err != nil {
		return nil, err
	}
	keys := newFileKeys("")
	for e, err := range entries(text, firstLine) {
		require.NoError(t, err)
		key := keys.next(e.text)
		if e.line < firstLine {
			continue
		}
		m, err := e.message()
		require.NoError(t, err)
		var written struct{ Data json.RawMessage }
		require.NoError(t, json.Unmarshal(e.text, &written))
		require.Equal(t, string(written.Data), string(m.Data))
		m.IdempotencyKey = key
		messages = append(messages, m)
	}
	require.Len(t, messages, count)
	return messages, nil
}

func FuzzJSONLinesKeepTheirDataHoweverTheFileIsSaved(f *testing.F) {
	for _, seed := range []string{
		`{"type":"a","data":{"z":1,  "z":"<\ud800>"}}` + "\n\n" + `{"data":null,"type":"b","ordering_key":",\"data\":0"}`,
		`{"type":"a","data":1,"timestamp":"2030-01-31 09:00:00+0100"}`, `{"type":"a","data":1,"timestamp":"2030-01-31T09:00:00+24:00"}`,
		`[{"type":"a","data":1}]`, "{\n \"type\": \"a\",\n \"data\": [\n  1\n ]\n}", "{\n}", `{"type":1}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		messages, err := readFile(t, file, 1)
		if err != nil || (file[0] != '{' && file[0] != '[') || strings.Contains(file, "\r\n") {
			return
		}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		require.NoError(t, err)
		for _, saved := range []string{"\uFEFF" + file, strings.ReplaceAll(file, "\n", "\r\n") + "\r\n", wide} {
			again, err := readFile(t, saved, 1)
			require.NoError(t, err)
			require.Equal(t, messages, again)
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
		_, err := readFile(t, line, 1)
		require.ErrorContains(t, err, want)
	}
	_, err := readFile(t, `{"type":"a","data":{"data":1,"data":"\ud800"}}`, 1)
	require.NoError(t, err)
}

const firstText, secondText = `{"type":"a","data":1}`, `{"type":"b","data":[2]}`

func TestAFileMayHaveArraysAndBeginAtAnyLine(t *testing.T) {
	want, err := readFile(t, firstText+"\n"+secondText, 1)
	require.NoError(t, err)
	require.Len(t, want, 2)
	for _, file := range []string{"[" + firstText + "," + secondText + "]", firstText + secondText, "[]\n[\n  " + firstText + "\n]\n" + secondText} {
		got, err := readFile(t, file, 1)
		require.NoError(t, err)
		require.Equal(t, want, got, file)
	}
	for _, file := range []string{"[\n" + firstText + ",\n" + secondText + "\n]", "a title\n" + firstText + "\n  " + secondText, firstText + "\n{\n  " + secondText} {
		got, err := readFile(t, file, 3)
		require.NoError(t, err)
		require.Equal(t, want[1:], got, file)
	}
}

func TestAFaultInAFileIsNamedOnceWithItsLine(t *testing.T) {
	for file, want := range map[string]string{
		"[\n" + firstText + ",\n{\n\"type\":\"a\"}]":                     "line 3: item 2: data",
		"[" + firstText + "\n" + secondText + "]":                        "line 2: item 2: not JSON",
		"[" + firstText + ",\n]":                                         "line 2: item 2: not JSON",
		"[" + firstText + ",\n" + secondText:                             "line 2: item 3: the file ends too early",
		"\n{\n \"type\": \"a\"\n \"data\": [\n  {}\n ]\n}\n" + firstText: "line 2: not JSON at line 4",
		firstText + "\n" + secondText[:9]:                                "line 2: the file ends too early",
		"{\x00\"\x00":                                                    "line 1: not UTF-8",
		"[ ]":                                                            "the file has no messages",
	} {
		_, err := readFile(t, file, 1)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "\n")
	}
}

// endless repeats a byte after its start.
type endless struct {
	start  string
	filler byte
}

func (e endless) ReadAt(buffer []byte, offset int64) (int, error) {
	copy(buffer, bytes.Repeat([]byte{e.filler}, len(buffer)))
	copy(buffer, e.start[min(int(offset), len(e.start)):])
	return len(buffer), nil
}

func TestAnEndlessValueIsRefused(t *testing.T) {
	t.Parallel()
	_, err := checkFile(endless{"[" + firstText + ",\n\"", 'x'}, 1)
	require.EqualError(t, err, "line 2: item 2: longer than 16 MiB, which no server accepts")
}
