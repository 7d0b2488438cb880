package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

var (
	errNotUTF8  = errors.New("not UTF-8: save the file as UTF-8")
	errTooLarge = errors.New("longer than 16 MiB, which no server accepts")
)

// place is where an entry begins.
type place struct {
	line int
	// item counts from 1 within an array, which may be all on one line. Outside one it is 0.
	item int64
}

func (p place) String() string {
	if p.item == 0 {
		return fmt.Sprint("line ", p.line)
	}
	return fmt.Sprintf("line %d: item %d", p.line, p.item)
}

// entry is a JSON value of a file that stands where a message should.
type entry struct {
	place
	text []byte
}

func (e entry) message() (api.NewMessage, error) {
	switch {
	case !utf8.Valid(e.text):
		return api.NewMessage{}, errNotUTF8
	case e.text[0] != '{':
		return api.NewMessage{}, errors.New(`not a JSON object: write each message as {"type":...,"data":...}`)
	}
	m, err := input.Message(e.text, "", hookline.LargestPayload, time.Time{})
	if err != nil {
		return api.NewMessage{}, err
	}
	return api.NewMessage{
		Type: api.MessageType(m.Type), Data: m.Data, Timestamp: m.Timestamp,
		IdempotencyKey: m.IdempotencyKey, OrderingKey: m.OrderingKey, Channels: convert.Strings[api.Channel](m.Channels),
	}, nil
}

// entries yields the values of a text, and the items of those that are arrays, holding one at a time.
// After text that is not JSON it goes on at a later line, and yields an error unless that text began before firstLine.
func entries(text io.ReaderAt, firstLine int) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		r := entryReader{text: text, lines: newLineCursor(text, 0, 1)}
		for r.restart(); ; {
			e, err := r.next()
			if errors.Is(err, io.EOF) {
				return
			}
			if err == nil {
				if !yield(e, nil) {
					return
				}
				continue
			}
			syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
			canGoOn := syntax != nil && e.item == 0 // an array that is broken has no next line to go on at
			reported := !canGoOn || e.line >= firstLine
			if reported && (!yield(e, fmt.Errorf("%s: %w", e.place, r.explain(err))) || !canGoOn) {
				return
			}
			// What is indented would only fail as part of the same value, but nothing may be passed over in silence.
			if !r.lines.skipToLine(func() bool { return !reported || r.lines.atOneOf("{[") }) {
				if !reported {
					yield(e, fmt.Errorf("%s: %w", e.place, errTooLarge))
				}
				return
			}
			r.restart()
		}
	}
}

type entryReader struct {
	text    io.ReaderAt
	lines   lineCursor
	decoder *jsontext.Decoder
	// start is the offset at which the decoder began, and read the one up to which it has been given the text.
	start, read int64
	// limit is the offset by which the present value has to end.
	limit int64
}

// restart decodes from the line cursor on.
func (r *entryReader) restart() {
	r.start, r.read = r.lines.offset, r.lines.offset
	r.decoder = jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // the parser judges those
}

// Read feeds the decoder, which asks for more only while its present value is not whole.
func (r *entryReader) Read(buffer []byte) (int, error) {
	room := r.limit - r.read
	if room <= 0 {
		return 0, errTooLarge
	}
	n, err := r.text.ReadAt(buffer[:min(int64(len(buffer)), room)], r.read)
	r.read += int64(n)
	return n, err
}

// next returns the place also with an error.
func (r *entryReader) next() (e entry, err error) {
	for {
		r.lines.moveTo(r.start + r.decoder.InputOffset())
		inArray := r.decoder.StackDepth() > 0
		r.limit = r.lines.offset + api.MaxBatchBytes
		for r.lines.offset < r.limit && (r.lines.atOneOf(" \t\r\n") || (inArray && r.lines.atOneOf(","))) {
			if !r.lines.step() {
				break
			}
		}
		e.place = place{line: r.lines.line}
		if inArray {
			_, before := r.decoder.StackIndex(1)
			e.item = before + 1
		}
		if kind := r.decoder.PeekKind(); (kind == '[' && !inArray) || (kind == ']' && inArray) {
			if _, err := r.decoder.ReadToken(); err != nil {
				return e, err
			}
			continue
		}
		value, err := r.decoder.ReadValue()
		// A line ending belongs to the file. Were it data, saving the file another way would publish it again.
		e.text = bytes.ReplaceAll(value, []byte("\r\n"), []byte("\n"))
		return e, err
	}
}

// explain words the failure of next.
func (r *entryReader) explain(err error) error {
	const remedy = "close each bracket, and write one message to a line, or pretty-printed, or all in one array"
	syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file ends too early: " + remedy)
	case syntax == nil:
		return cmp.Or(errors.Unwrap(err), err) // the reader's own words
	}
	fault := newLineCursor(r.text, r.lines.offset, r.lines.line)
	fault.moveTo(r.start + syntax.ByteOffset)
	switch {
	case fault.atOneOf("\x00"): // as in UTF-16 without a byte order mark
		return errNotUTF8
	case fault.line == r.lines.line:
		return fmt.Errorf("not JSON: %w", syntax.Err)
	case fault.atOneOf("{["): // most likely the next message
		return fmt.Errorf("not JSON at line %d (%w): %s", fault.line, syntax.Err, remedy)
	default:
		return fmt.Errorf("not JSON at line %d: %w", fault.line, syntax.Err)
	}
}

// lineCursor follows the decoder through the text, and counts lines.
type lineCursor struct {
	text   *bufio.Reader
	offset int64
	line   int
}

func newLineCursor(text io.ReaderAt, offset int64, line int) lineCursor {
	return lineCursor{bufio.NewReader(io.NewSectionReader(text, offset, math.MaxInt64-offset)), offset, line}
}

// step passes one byte, unless the text has ended.
func (c *lineCursor) step() bool {
	next, err := c.text.ReadByte()
	if err != nil {
		return false
	}
	if c.offset++; next == '\n' {
		c.line++
	}
	return true
}

func (c *lineCursor) moveTo(offset int64) {
	for c.offset < offset {
		if !c.step() {
			return
		}
	}
}

// skipToLine goes to the start of the next line that is wanted, or to the end.
// It gives up after as much as one message may have, since the input may be endless.
func (c *lineCursor) skipToLine(wanted func() bool) bool {
	for limit := c.offset + api.MaxBatchBytes; c.offset < limit; {
		if line := c.line; !c.step() || (c.line > line && wanted()) {
			return true
		}
	}
	return false
}

// atOneOf reports whether one of the bytes comes next, or the end.
func (c *lineCursor) atOneOf(set string) bool {
	next, err := c.text.Peek(1)
	return err != nil || bytes.ContainsAny(next, set)
}
