package engine

import (
	"bytes"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/go-json-experiment/json/jsontext"
)

// largeValue is the length from which a value is worth keeping once it has been read.
const largeValue = 256

// FilterInput is one message as filters see it. They read its data only as far as they look into it. It is safe for concurrent use.
//
// Whole numbers that fit 64 bits are exact; all others are doubles. Of
// repeated names the last counts, and a lone surrogate reads as U+FFFD.
type FilterInput struct {
	message *Message
	data    string

	mutex    sync.Mutex
	outlines map[dataSpan]dataOutline // the first few large ones, for the next filter
	kept     Work                     // their price, which bounds their memory
}

// NewFilterInput keeps the message without copying it, so what the producer gave must not change.
func NewFilterInput(m *Message) *FilterInput {
	text := unsafe.String(unsafe.SliceData(m.Data), len(m.Data)) //nolint:gosec // only read, and no result refers to it
	return &FilterInput{message: m, data: text}
}

// newDataDecoder reads whatever publishing accepts as data.
func newDataDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

var (
	erasedData = &filterFault{reason: "message.data is erased"}
	errNotJSON = faultError{&filterFault{reason: "message.data is not JSON"}}
)

// requireJSON ends the evaluation. Publishing accepts only JSON, so no step is troubled with that.
func requireJSON(holds bool) {
	if !holds {
		panic(meterStop{errNotJSON})
	}
}

// labelStep reads a part of the message other than its data.
func labelStep(read func(*filterRun, *Message) ref.Val) filterStep {
	return func(r *filterRun) (ref.Val, *filterFault) {
		if r.rehearsing() {
			return nil, rehearsed
		}
		return read(r, r.input.message), nil
	}
}

var (
	typeStep        = labelStep(func(_ *filterRun, m *Message) ref.Val { return types.String(m.Type) })
	orderingKeyStep = labelStep(func(_ *filterRun, m *Message) ref.Val { return types.String(m.OrderingKey) })
	idStep          = labelStep(func(r *filterRun, m *Message) ref.Val {
		r.charge(priceConversion)
		return types.String(m.ID.String())
	})
	tenantStep    = labelStep(func(_ *filterRun, m *Message) ref.Val { return types.String(m.Tenant) })
	timestampStep = labelStep(func(r *filterRun, m *Message) ref.Val {
		r.charge(2 * priceItem)
		return types.Timestamp{Time: m.Timestamp.UTC()}
	})
	channelsStep = labelStep(func(r *filterRun, m *Message) ref.Val {
		r.charge(priceItem * Work(2+len(m.Channels)))
		items := make([]ref.Val, len(m.Channels))
		for i, channel := range m.Channels {
			items[i] = types.String(channel)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	})
)

func (r *filterRun) messageData() (ref.Val, *filterFault) {
	if r.rehearsing() {
		return nil, rehearsed
	}
	if r.input.data == "" {
		return nil, erasedData
	}
	if r.data == nil {
		r.data = r.decode(r.trim(0, len(r.input.data)))
	}
	return r.data, nil
}

// read gives a value of the data. A small one is read again each time, so that a loop over a long list holds no memory.
func (r *filterRun) read(span dataSpan) ref.Val {
	if span.length() < largeValue {
		return r.decode(span)
	}
	r.charge(priceLookup)
	value, known := r.large[span]
	if !known {
		r.charge(priceEntry)
		if value = r.decode(span); r.large == nil {
			r.large = map[dataSpan]ref.Val{}
		}
		r.large[span] = value
	}
	return value
}

func (r *filterRun) decode(span dataSpan) ref.Val {
	r.charge(priceItem)
	text := r.input.data[span.from:span.to]
	if r.makesBody {
		return r.withText(r.parse(span, text), text)
	}
	return r.parse(span, text)
}

func (r *filterRun) parse(span dataSpan, text string) ref.Val {
	switch {
	case text == "null":
		return types.NullValue
	case text == "true" || text == "false":
		return types.Bool(text == "true")
	case enclosed(text, '"', '"'):
		return types.String(r.unquote(text))
	case enclosed(text, '[', ']'):
		return types.NewList((*dataItems)(r), r.outline(span).items)
	case enclosed(text, '{', '}'):
		r.charge(priceItem)
		return &dataObject{run: r, span: span}
	default:
		return r.number(text)
	}
}

func enclosed(text string, first, last byte) bool {
	return len(text) >= 2 && text[0] == first && text[len(text)-1] == last
}

func (r *filterRun) unquote(quoted string) string {
	requireJSON(enclosed(quoted, '"', '"'))
	text := quoted[1 : len(quoted)-1]
	r.charge(Work(len(text)))
	valid := utf8.ValidString(text)
	switch {
	case !valid: // each such byte becomes three
		r.charge(priceParsedByte * Work(len(text)))
	case !strings.Contains(text, `\`):
		return text
	}
	r.charge(priceConversion + priceCopiedByte*Work(len(text)) + priceStep*Work(strings.Count(text, `\`)))
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(text)), quoted) // an error reports what it has replaced with U+FFFD
	return string(plain)
}

func (r *filterRun) number(text string) ref.Val {
	const longestWhole = len("18446744073709551615")
	if len(text) <= longestWhole && !strings.ContainsAny(text, ".eE") {
		r.charge(priceItem + 4*Work(len(text)))
		if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
			return types.Int(signed)
		}
		r.charge(priceConversion)
		if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
			return types.Uint(unsigned)
		}
	}
	r.charge(priceOfDouble(text))
	double, err := strconv.ParseFloat(text, 64)
	requireJSON(!errors.Is(err, strconv.ErrSyntax)) // out of range gives an infinity, which still compares properly
	return types.Double(double)
}

// priceOfDouble allows for strconv's slow path, which many digits or an extreme exponent can take.
func priceOfDouble(text string) Work {
	const exactDigits, ordinaryLength = 16, 40
	if len(text) > ordinaryLength {
		return 50*WorkMicrosecond + 8*Work(len(text))
	}
	switch exponent := strings.IndexAny(text, "eE"); {
	case exponent < 0 && len(text) <= exactDigits:
		return 3 * priceItem
	case exponent < 0:
		return 3 * priceConversion
	case len(strings.TrimLeft(text[exponent+1:], "+-0")) <= 2:
		return 3 * WorkMicrosecond
	}
	return 50 * WorkMicrosecond
}

// dataItems reads the items of a list of the data, when CEL's list asks for them.
type dataItems filterRun

func (d *dataItems) NativeToValue(item any) ref.Val {
	r := (*filterRun)(d)
	r.charge(priceLookup)
	if span, isPointer := item.(*dataSpan); isPointer {
		return r.read(*span)
	}
	return r.read(item.(dataSpan))
}

// dataObject is an object of the data. Only our steps look into it: CEL's functions ask no more than its type and size.
type dataObject struct {
	run      *filterRun
	span     dataSpan
	searched bool
	outline  *dataOutline
}

func (o *dataObject) outlined() *dataOutline {
	if o.outline == nil {
		o.outline = new(o.run.outline(o.span))
	}
	return o.outline
}

func (o *dataObject) length() int { return len(o.outlined().members) }

func (o *dataObject) keyAt(i int) ref.Val {
	o.run.charge(priceItem)
	return types.String(o.outlined().members[i].name)
}

func (o *dataObject) find(key ref.Val, presence bool) ref.Val {
	name, isText := key.(types.String)
	if !isText {
		return nil
	}
	switch value, found := o.search(string(name)); {
	case !found:
		return nil
	case presence:
		return types.True
	default:
		return o.run.read(value)
	}
}

// search outlines a small object only at the second time: a loop often asks each item for just one name.
func (o *dataObject) search(wanted string) (last dataSpan, found bool) {
	if o.searched || o.span.length() >= largeValue {
		outline := o.outlined()
		if i := o.run.indexOf(outline.members, outline.byName, wanted); i >= 0 {
			return outline.members[i].value, true
		}
		return last, false
	}
	o.searched = true
	for name, value := range o.run.parts(o.span) {
		if name == wanted {
			last, found = value, true
		}
	}
	return last, found
}

func (o *dataObject) Size() ref.Val     { return types.Int(o.length()) }
func (o *dataObject) IsZeroValue() bool { return o.length() == 0 }
func (o *dataObject) Type() ref.Type    { return types.MapType }
func (o *dataObject) Value() any        { return o }

func (o *dataObject) Equal(other ref.Val) ref.Val {
	return types.Bool(o.run.equal(o, other))
}

func (o *dataObject) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

func (o *dataObject) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return types.MapType
	}
	return types.NewErr("type conversion error")
}
