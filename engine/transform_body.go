package engine

import (
	"encoding/base64"
	"math"
	"strconv"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"
)

// maxBuiltDepth bounds the lists and maps that a transform builds. Those that it passes on are bounded by MaxDataDepth.
const maxBuiltDepth = 64

// verbatim is a value of the data with its text, which a body keeps: 1.10, 1e999 and "\ud800" would not survive being
// read and written. Steps that only move a value leave it so, and those that look into it take it plain.
type verbatim struct {
	ref.Val
	text string
}

func plain(value ref.Val) ref.Val {
	if kept, isKept := value.(*verbatim); isKept {
		return kept.Val
	}
	return value
}

// withText leaves plain what is written as it was read anyway.
func (r *filterRun) withText(value ref.Val, text string) ref.Val {
	switch value.(type) {
	case types.Null, types.Bool, *dataObject:
		return value
	}
	r.charge(2 * priceItem)
	return &verbatim{value, text}
}

// bodyWriter writes a value as JSON. It pays as it goes, because values share their parts, and stops the run at a fault.
type bodyWriter struct {
	run   *filterRun
	body  []byte
	limit int
}

func (w *bodyWriter) write(value ref.Val, depth int) {
	w.run.charge(priceItem)
	var digits [32]byte
	switch value := value.(type) {
	case *verbatim:
		w.add(value.text)
	case *dataObject:
		w.add(w.run.input.data[value.span.from:value.span.to])
	case types.Null:
		w.add("null")
	case types.Bool:
		w.add(strconv.FormatBool(bool(value)))
	case types.Int:
		w.add(string(strconv.AppendInt(digits[:0], int64(value), 10)))
	case types.Uint:
		w.add(string(strconv.AppendUint(digits[:0], uint64(value), 10)))
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			panic(bodyFault("it gives NaN or an infinite number, which JSON cannot hold"))
		}
		w.run.charge(priceConversion)
		w.add(string(jsontext.AppendFloat(digits[:0], float64(value), 64)))
	case types.String:
		w.quote(string(value))
	case types.Bytes:
		w.makeRoom(base64.StdEncoding.EncodedLen(len(value)) + len(`""`))
		w.body = append(base64.StdEncoding.AppendEncode(append(w.body, '"'), value), '"')
	case types.Timestamp:
		w.run.charge(priceConversion)
		w.quote(value.UTC().Format(time.RFC3339Nano))
	case types.Duration:
		w.run.charge(2 * priceConversion)
		w.write(value.ConvertToType(types.StringType), depth)
	case *types.Optional:
		if !value.HasValue() {
			w.add("null")
			return
		}
		w.write(value.GetValue(), depth)
	case orderedMap:
		w.writeMap(value, deeper(depth))
	case traits.Lister:
		w.writeList(value, deeper(depth))
	default:
		panic(bodyFault("it gives a value that JSON cannot hold, such as a type"))
	}
}

func deeper(depth int) int {
	if depth == maxBuiltDepth {
		panic(bodyFault("it nests lists and maps more than %d levels deep", maxBuiltDepth))
	}
	return depth + 1
}

func (w *bodyWriter) writeMap(object orderedMap, depth int) {
	w.add("{")
	for i := range object.length() {
		name, isText := object.keyAt(i).(types.String)
		if !isText {
			panic(bodyFault("it gives a map with a key that is not a text: convert that with string()"))
		}
		if i > 0 {
			w.add(",")
		}
		w.quote(string(name))
		w.add(":")
		w.run.charge(2 * priceLookup)
		w.write(object.find(name, false), depth)
	}
	w.add("}")
}

func (w *bodyWriter) writeList(list traits.Lister, depth int) {
	w.add("[")
	for i := range list.Size().(types.Int) {
		if i > 0 {
			w.add(",")
		}
		w.run.charge(priceLookup)
		w.write(list.Get(i), depth)
	}
	w.add("]")
}

func (w *bodyWriter) quote(text string) {
	w.run.charge(2 * Work(len(text)))
	length := len(text) + len(`""`)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"', c == '\\', c == '\b', c == '\f', c == '\n', c == '\r', c == '\t':
			length++
		case c < ' ':
			length += len(`u0000`)
		}
	}
	w.makeRoom(length)
	w.body = appendJSONString(w.body, text)
}

func (w *bodyWriter) add(text string) {
	w.makeRoom(len(text))
	w.body = append(w.body, text...)
}

// makeRoom comes before so many bytes are added.
func (w *bodyWriter) makeRoom(length int) {
	needed := len(w.body) + length
	if needed > w.limit {
		panic(bodyFault("the body is too large: it may hold 64 KiB more than twice the message's data"))
	}
	w.run.charge(priceStep + priceCopiedByte*Work(length))
	if needed > cap(w.body) { // append could hold more than the limit, which is what an attempt has room for
		const spare = 256
		w.body = append(make([]byte, 0, min(max(needed+spare, 2*cap(w.body)), w.limit)), w.body...)
	}
}
