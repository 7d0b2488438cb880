package engine

import (
	"bytes"
	"strconv"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/go-json-experiment/json/jsontext"
)

// FilterInput is one message as filters see it. Its data is parsed when a
// filter first asks for it, and only once. It is safe for concurrent use.
//
// Whole numbers that fit 64 bits are exact; all others are doubles. Of
// repeated names the last counts, and a lone surrogate reads as U+FFFD.
type FilterInput struct {
	messageType MessageType
	data        []byte
	parse       sync.Once
	parsed      ref.Val
}

// NewFilterInput keeps data without copying it.
func NewFilterInput(messageType MessageType, data []byte) *FilterInput {
	return &FilterInput{messageType: messageType, data: data}
}

func (in *FilterInput) value() ref.Val {
	in.parse.Do(func() {
		var err error
		if in.parsed, err = readFilterValue(newDataDecoder(in.data)); err != nil {
			in.parsed = types.NewErr("message.data is erased or not JSON")
		}
	})
	return in.parsed
}

// newDataDecoder reads whatever publishing accepts as data.
func newDataDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// filterVariables keeps CEL's interface off FilterInput.
type filterVariables struct{ input *FilterInput }

func (filterVariables) Parent() cel.Activation { return nil }

func (v filterVariables) ResolveName(name string) (any, bool) {
	switch name {
	case filterTypeVariable:
		return types.String(v.input.messageType), true
	case filterDataVariable:
		return v.input.value(), true
	}
	return nil, false
}

// readFilterValue recurses no deeper than the decoder's own limit on nesting.
func readFilterValue(decoder *jsontext.Decoder) (ref.Val, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readFilterObject(decoder)
	case '[':
		return readFilterArray(decoder)
	case '"':
		return types.String(token.String()), nil
	case '0':
		return filterNumber(token.String()), nil
	case 't', 'f':
		return types.Bool(token.Bool()), nil
	default:
		return types.NullValue, nil
	}
}

func readFilterObject(decoder *jsontext.Decoder) (ref.Val, error) {
	members := map[ref.Val]ref.Val{}
	for decoder.PeekKind() != '}' {
		name, err := readFilterValue(decoder)
		if err != nil {
			return nil, err
		}
		if members[name], err = readFilterValue(decoder); err != nil {
			return nil, err
		}
	}
	_, err := decoder.ReadToken()
	return types.NewRefValMap(types.DefaultTypeAdapter, members), err
}

func readFilterArray(decoder *jsontext.Decoder) (ref.Val, error) {
	var items []ref.Val
	for decoder.PeekKind() != ']' {
		item, err := readFilterValue(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return types.NewRefValList(types.DefaultTypeAdapter, items), err
}

func filterNumber(text string) ref.Val {
	if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
		return types.Int(signed)
	}
	if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
		return types.Uint(unsigned)
	}
	double, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, which still compares properly
	return types.Double(double)
}
