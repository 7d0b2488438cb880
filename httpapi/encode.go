package httpapi

import (
	"bytes"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

const jsonType = "application/json"

// encoding turns invalid UTF-8, as in the name of an unknown parameter, into U+FFFD.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// jsonHeader is shared by all replies, which saves an allocation each.
var jsonHeader = []string{jsonType}

func writeJSON(w http.ResponseWriter, status int, text []byte) {
	w.Header()["Content-Type"] = jsonHeader
	w.WriteHeader(status)
	_, _ = w.Write(text) //nolint:gosec // JSON, and labelled so
}

// encodeJSON writes a reply. Messages take a way of their own, because an encoder would respell their data.
func encodeJSON(value any) (text []byte, err error) {
	switch value := value.(type) {
	case api.Message:
		text, err = appendMessage(nil, value)
	case api.List[api.Message]:
		text, err = encodeMessages(value)
	default:
		text, err = json.Marshal(value, encoding)
	}
	return append(text, '\n'), err
}

func appendMessage(text []byte, m api.Message) ([]byte, error) {
	data := m.Data
	m.Data = nil
	return appendWithData(text, m, data)
}

// appendWithData appends an object, with data as it is for a last member.
func appendWithData(text []byte, object any, data []byte) ([]byte, error) {
	if data == nil {
		data = []byte("null")
	}
	rest, err := json.Marshal(object, encoding)
	text = append(text, bytes.TrimSuffix(rest, []byte("}"))...)
	return append(append(append(text, `,"data":`...), data...), '}'), err
}

func encodeMessages(list api.List[api.Message]) (text []byte, err error) {
	const opening = `{"data":[`
	text = []byte(opening)
	for i, m := range list.Data {
		if i > 0 {
			text = append(text, ',')
		}
		if text, err = appendMessage(text, m); err != nil {
			return nil, err
		}
	}
	list.Data = nil
	rest, err := json.Marshal(list, encoding)
	return append(text, bytes.TrimPrefix(rest, []byte(opening))...), err
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// showID shows an id that is unset as "".
func showID[Shown ~string, K engine.Prefixer](id engine.ID[K]) Shown {
	if id.IsZero() {
		return ""
	}
	return Shown(id.String())
}
