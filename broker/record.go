package broker

import (
	"encoding/binary"
	"strings"

	"github.com/ThreeDotsLabs/watermill/message"
)

// Record is a Kafka record or a JetStream message.
type Record struct {
	// Place is the same each time that the record is read, and no other record has it, not even in
	// a topic that was deleted and made again. It is at most 80 characters of ASCII.
	Place string
	// Topic is the Kafka topic, or the subject to which the record was published.
	Topic string
	// Partition is 0 in JetStream.
	Partition int32
	// Offset is the stream's sequence in JetStream.
	Offset int64
	// Key is empty in JetStream.
	Key     []byte
	Headers []Header
	Body    []byte
}

// Header may hold any bytes.
type Header struct{ Name, Value string }

// Header returns the last value under a name, in upper or lower case, or "".
func (r *Record) Header(name string) (value string) {
	for _, header := range r.Headers {
		if strings.EqualFold(header.Name, name) {
			value = header.Value
		}
	}
	return value
}

// Size is about the bytes that the record takes in a page.
func (r *Record) Size() int {
	size := 24 + len(r.Place) + len(r.Topic) + len(r.Key) + len(r.Body)
	for _, header := range r.Headers {
		size += 4 + len(header.Name) + len(header.Value)
	}
	return size
}

// NewPage returns a message that carries the records. Its payload never leaves the process.
func NewPage(records []Record) *message.Message {
	size, id := 0, ""
	for i := range records {
		size, id = size+records[i].Size(), records[i].Place
	}
	page := binary.AppendVarint(make([]byte, 0, size), int64(len(records)))
	for i := range records {
		r := &records[i]
		page = binary.AppendVarint(binary.AppendVarint(page, int64(r.Partition)), r.Offset)
		page = appendField(appendField(page, r.Place), r.Topic)
		page = appendField(appendField(page, r.Key), r.Body)
		page = binary.AppendVarint(page, int64(len(r.Headers)))
		for _, header := range r.Headers {
			page = appendField(appendField(page, header.Name), header.Value)
		}
	}
	return message.NewMessage(id, page)
}

func appendField[T string | []byte](page []byte, field T) []byte {
	return append(binary.AppendVarint(page, int64(len(field))), field...)
}

// Records returns those of a message from [NewPage]. Keys and bodies share its memory, so copy
// what is kept for long.
func Records(page *message.Message) []Record {
	rest := page.Payload
	number := func() int64 {
		value, size := binary.Varint(rest)
		rest = rest[size:]
		return value
	}
	field := func() (value []byte) {
		size := number()
		value, rest = rest[:size:size], rest[size:]
		return value
	}
	records := make([]Record, number())
	for i := range records {
		r := &records[i]
		r.Partition, r.Offset = int32(number()), number()
		r.Place, r.Topic, r.Key, r.Body = string(field()), string(field()), field(), field()
		r.Headers = make([]Header, number())
		for h := range r.Headers {
			r.Headers[h] = Header{string(field()), string(field())}
		}
	}
	return records
}

// A page has at most PageRecords records, and ends with the one that takes it to PageBytes.
const (
	PageRecords = 1000
	PageBytes   = 2 << 20
)
