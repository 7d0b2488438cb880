package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// sourceKeySeparator is a control character, which no producer's key may hold.
// So a source's keys collide neither with those nor with another source's.
const sourceKeySeparator = "\x1f"

// Message returns the message for a verified request whose body is valid data. It keeps the body.
func (s *Source) Message(request Inbound, now time.Time) *Message {
	return &Message{
		Tenant: s.Tenant, Type: s.completeType(s.findType(request)), Timestamp: now, Data: request.Body,
		IdempotencyKey: s.key(s.findID(request)), OrderingKey: orderingKey(request.find(s.OrderingKeyHeader, s.OrderingKeyPointer)),
	}
}

// completeType adds what was found, which may be any text, to the source's type.
func (s *Source) completeType(found string) MessageType {
	if found == "" {
		return s.Type
	}
	segments := strings.Split(found[:min(len(found), 4*maxTypeLength)], ".")
	for i, segment := range segments {
		segments[i] = TypeSegment(segment)
	}
	name := string(s.Type) + "." + strings.Join(segments, ".")
	return MessageType(strings.TrimSuffix(name[:min(len(name), maxTypeLength)], "."))
}

// key returns the idempotency key for an id, and none for none.
func (s *Source) key(id string) string {
	if id == "" {
		return ""
	}
	if validateLabel("id", id) != nil {
		id = sourceKeySeparator + hexHash([]byte(id))
	}
	return s.ID.String() + sourceKeySeparator + id
}

// orderingKey hashes what cannot be one as it is, such as a binary Kafka key.
func orderingKey(found string) string {
	if validateLabel("ordering_key", found) != nil {
		return hexHash([]byte(found))
	}
	return found
}

func hexHash(bytes []byte) string {
	sum := sha256.Sum256(bytes)
	return hex.EncodeToString(sum[:])
}

func (s *Source) findType(request Inbound) string {
	if p := presets[s.Preset]; s.TypePointer != "" && s.TypePointer == p.TypePointer {
		return request.findFirst(s.TypePointer, p.otherTypes)
	}
	return request.find(s.TypeHeader, s.TypePointer)
}

func (s *Source) findID(request Inbound) string {
	switch p := presets[s.Preset]; {
	case s.IDPointer != "" && s.IDPointer == p.IDPointer:
		return request.findFirst(s.IDPointer, p.otherIDs)
	case s.IDPointer != "" || s.IDHeader != "":
		return request.find(s.IDHeader, s.IDPointer)
	case s.Scheme == VerifyStandard:
		header, _, _ := request.standardHeaders()
		return request.Header.Get(header)
	case p.datedAt != "" && request.find("", p.datedAt) != "":
		return hexHash(request.Body)
	default:
		return ""
	}
}

func (r Inbound) findFirst(pointer string, others []string) string {
	found := r.find("", pointer)
	if found == "" && len(others) > 0 {
		return r.findFirst(others[0], others[1:])
	}
	return found
}

// TypeSegment makes any text one segment of a type, with "_" for each character that may not be in one.
func TypeSegment(text string) string {
	if text == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if r == rune(byte(r)) && isSegmentByte(byte(r)) {
			return r
		}
		return '_'
	}, text)
}

func (r Inbound) find(header, pointer string) string { return find(r.Header, r.Body, header, pointer) }

// find returns the header's value, or the string, number or boolean at the pointer, or "".
func find[H interface{ Get(name string) string }](headers H, body []byte, header, pointer string) string {
	if pointer == "" {
		return headers.Get(header)
	}
	decoder := newDataDecoder(body)
	for step := range jsontext.Pointer(pointer).Tokens() {
		if !descend(decoder, step) {
			return ""
		}
	}
	token, err := decoder.ReadToken()
	if kind := token.Kind(); err != nil || kind == 'n' || kind == '{' || kind == '[' {
		return ""
	}
	return token.String()
}

// descend moves the decoder from before an object or array to before the member or element of that name.
func descend(decoder *jsontext.Decoder, name string) bool {
	opening, err := decoder.ReadToken()
	kind := opening.Kind()
	if err != nil || (kind != '{' && kind != '[') {
		return false
	}
	for index := 0; decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; index++ {
		if kind == '[' && strconv.Itoa(index) == name {
			return true
		}
		if kind == '{' {
			if member, err := decoder.ReadToken(); err != nil || member.String() == name {
				return err == nil
			}
		}
		if decoder.SkipValue() != nil {
			return false
		}
	}
	return false
}
