package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// The fields of a published message, as indexes into messageFields.
const (
	typeField = iota
	dataField
	timestampField
	idempotencyKeyField
	orderingKeyField
	channelsField
)

var messageFields = [...]string{"type", "data", "timestamp", "idempotency_key", "ordering_key", "channels"}

var errTrailingText = errors.New("text follows the value")

// messageParser reads the body of a publish request in one pass. What it returns does not point into the body.
type messageParser struct {
	source  bytes.Buffer
	decoder jsontext.Decoder

	tenant     engine.Tenant
	maxPayload int64
	now        time.Time
}

var parsers = sync.Pool{New: func() any { return new(messageParser) }}

// Message reads a valid message from UTF-8. Its timestamp is now, unless it has one.
func Message(text []byte, tenant engine.Tenant, maxPayload int64, now time.Time) (*engine.Message, error) {
	p := startParser(text, tenant, maxPayload, now)
	m, err := p.message()
	return m, p.finish(text, err)
}

// Batch reads an api.Batch, each of whose messages is read as by Message.
func Batch(text []byte, tenant engine.Tenant, maxPayload int64, now time.Time) ([]*engine.Message, error) {
	p := startParser(text, tenant, maxPayload, now)
	messages, err := p.batch()
	return messages, p.finish(text, err)
}

func startParser(text []byte, tenant engine.Tenant, maxPayload int64, now time.Time) *messageParser {
	p, _ := parsers.Get().(*messageParser)
	p.source = *bytes.NewBuffer(text) // which the decoder reads in place
	p.decoder.Reset(&p.source, verbatim)
	p.tenant, p.maxPayload, p.now = tenant, maxPayload, now
	return p
}

// finish looks at the whole text again if anything was wrong, because not being JSON comes before any field's fault.
func (p *messageParser) finish(text []byte, err error) error {
	if err == nil && len(bytes.TrimLeft(text[p.decoder.InputOffset():], " \t\r\n")) > 0 {
		err = errTrailingText
	}
	p.source = bytes.Buffer{}
	p.decoder.Reset(&p.source) // lets go of the body
	parsers.Put(p)
	if err != nil {
		return cmp.Or(CheckSyntax(text), err)
	}
	return nil
}

// enter reads the bracket that opens a value of the given kind, if that is what comes.
func (p *messageParser) enter(kind jsontext.Kind) bool {
	token, err := p.decoder.ReadToken()
	return err == nil && token.Kind() == kind
}

// leave reads the bracket that closes the present value, if that is what comes.
func (p *messageParser) leave(kind jsontext.Kind) bool {
	return p.decoder.PeekKind() == kind && p.enter(kind)
}

// name reads an object's next name. It is valid until the next read.
func (p *messageParser) name() ([]byte, error) {
	quoted, err := p.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	name, _ := unquote(quoted) // with a lone surrogate it is no field's name either
	return name, nil
}

// unquote takes a JSON string, and fails only for a lone surrogate.
func unquote(quoted []byte) ([]byte, error) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	return jsontext.AppendUnquote(nil, quoted)
}

func (p *messageParser) batch() (messages []*engine.Message, err error) {
	if !p.enter('{') {
		return nil, Invalid("body", `use a JSON object such as {"messages": [...]}`)
	}
	for seen := false; !p.leave('}'); seen = true {
		name, err := p.name()
		switch {
		case err != nil:
			return nil, err
		case string(name) != "messages":
			return nil, Unknown(string(name), `a batch has only "messages": put each message in that list`)
		case seen:
			return nil, Repeated("messages")
		}
		if messages, err = p.messageList(); err != nil {
			return nil, err
		}
	}
	if len(messages) == 0 {
		return nil, Invalid("messages", "list 1 to %d messages", api.MaxBatchMessages)
	}
	return messages, nil
}

func (p *messageParser) messageList() (messages []*engine.Message, err error) {
	if !p.enter('[') {
		return nil, Invalid("messages", "use a list of messages, in square brackets")
	}
	for !p.leave(']') {
		if len(messages) == api.MaxBatchMessages {
			return nil, Invalid("messages", "list at most %d messages, and send the rest in another batch", api.MaxBatchMessages)
		}
		if p.decoder.PeekKind() != '{' {
			return nil, notAnObject(fmt.Sprintf("messages[%d]", len(messages)))
		}
		m, err := p.message()
		if err != nil {
			return nil, within(fmt.Sprintf("messages[%d].", len(messages)), err)
		}
		messages = append(messages, m)
	}
	return messages, nil
}

// within puts a prefix before the field that an error names.
func within(prefix string, err error) error {
	if field, ok := errors.AsType[*engine.FieldError](err); ok {
		field.Field = prefix + field.Field
	} else if other, ok := errors.AsType[*Error](err); ok {
		other.Field = prefix + other.Field
	}
	return err
}

func (p *messageParser) message() (*engine.Message, error) {
	if !p.enter('{') {
		return nil, Invalid("body", `use a JSON object such as {"type": "invoice.paid", "data": {}}, or send several to /messages/batch`)
	}
	m := &engine.Message{Tenant: p.tenant, Timestamp: p.now}
	var seen [len(messageFields)]bool
	for !p.leave('}') {
		name, err := p.name()
		if err != nil {
			return nil, err
		}
		field := slices.IndexFunc(messageFields[:], func(known string) bool { return known == string(name) })
		switch {
		case field < 0:
			return nil, Unknown(string(name), "a message has only %q: put your own fields in data", messageFields)
		case seen[field]:
			return nil, Repeated(messageFields[field])
		}
		seen[field] = true
		value, err := p.decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		if err := p.set(m, field, value); err != nil {
			return nil, err
		}
	}
	switch {
	case m.Type == "":
		return nil, Invalid("type", `it is required: give a name such as "invoice.paid"`)
	case m.Data == nil:
		return nil, Invalid("data", "it is required: give any JSON value, such as {}")
	}
	return m, m.Validate()
}

func (p *messageParser) set(m *engine.Message, field int, value jsontext.Value) (err error) {
	switch kind := value.Kind(); {
	case field == dataField:
		if err := cmp.Or(CheckSize(value, p.maxPayload), CheckDepth("data", value)); err != nil {
			return err
		}
		data := make([]byte, len(value))
		copy(data, value)
		m.Data = data
		return nil
	case kind == 'n':
		return nil
	case field == channelsField:
		m.Channels, err = engine.ParseChannels(value)
		return err
	case kind != '"' && field == timestampField:
		return Invalid("timestamp", timeRemedy)
	case kind != '"':
		return Invalid(messageFields[field], "use a string, in quotes")
	}
	text, err := unquote(value)
	if err != nil {
		return halfCharacter(messageFields[field])
	}
	switch field {
	case typeField:
		m.Type = engine.MessageType(text)
	case timestampField:
		m.Timestamp, err = Time("timestamp", string(text))
	case idempotencyKeyField:
		m.IdempotencyKey = string(text)
	case orderingKeyField:
		m.OrderingKey = string(text)
	}
	return err
}

// CheckSize refuses a message's data that is over the limit.
func CheckSize(data []byte, maxPayload int64) error {
	if int64(len(data)) > maxPayload {
		return refuse(api.CodeTooLarge, "data", "it has %s bytes, and the limit is %s: send a link to large content, or raise HOOKLINE_MAX_PAYLOAD",
			humanize.Comma(int64(len(data))), humanize.Comma(maxPayload))
	}
	return nil
}
