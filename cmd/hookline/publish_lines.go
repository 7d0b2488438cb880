package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

const maxShownErrors = 10

// eachLine skips blank lines, and those before the first.
func eachLine(input io.Reader, first int, do func(number int, line []byte) error) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, api.MaxBatchBytes)
	number := 1
	for ; lines.Scan(); number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && number >= first {
			if err := do(number, line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: longer than 16 MiB, which no server accepts", number)
	}
	return lines.Err()
}

func checkLines(input io.Reader, first int) (count int, err error) {
	var problems []error
	err = eachLine(input, first, func(number int, line []byte) error {
		count++
		if count == 1 && line[0] == '[' {
			return fmt.Errorf("line %d: a JSON array, not JSON Lines: convert it with jq -c '.[]'", number)
		}
		if _, err := parseLine(line); err != nil {
			if len(problems) == maxShownErrors {
				return errors.New("and more")
			}
			problems = append(problems, fmt.Errorf("line %d: %w", number, err))
		}
		return nil
	})
	if err == nil && count == 0 {
		err = errors.New("the file has no messages")
	}
	return count, errors.Join(append(problems, err)...)
}

// asInData lets pass what the server keeps byte for byte.
var asInData = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var timesAsTheAPIReadsThem = jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(func(value []byte, at *time.Time) error {
	var text *string
	err := json.Unmarshal(value, &text)
	if err == nil && text != nil {
		var ok bool
		if *at, ok = api.ParseTime(*text); !ok {
			return errors.New("not a time")
		}
	}
	return err
}))

func parseLine(line []byte) (m api.NewMessage, err error) {
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return m, errors.New("not UTF-8: save the file as UTF-8")
	case line[0] != '{':
		return m, errors.New(`not a JSON object: write one {"type":...,"data":...} to a line`)
	}
	err = jsonv2.Unmarshal(line, &m, jsonv2.RejectUnknownMembers(true), asInData, timesAsTheAPIReadsThem)
	semantic, _ := errors.AsType[*jsonv2.SemanticError](err)
	switch {
	case errors.Is(err, jsonv2.ErrUnknownName):
		return m, fmt.Errorf("unknown field %q: a message has type, data, timestamp, idempotency_key and ordering_key", semantic.JSONPointer.LastToken())
	case semantic != nil && semantic.JSONPointer == "/timestamp":
		return m, errors.New(`timestamp: write it with its zone, as "2030-01-31T09:00:00Z"`)
	case semantic != nil:
		return m, fmt.Errorf("%s: must be a string", semantic.JSONPointer.LastToken())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return m, errors.New("the object does not end on its line: write one message to a line, as jq -c does")
	case err != nil && bytes.IndexByte(line, '\r') >= 0:
		return m, errors.New("the lines end in CR alone: save the file with LF or CRLF")
	case err != nil:
		return m, fmt.Errorf("not JSON: %w", json.Unmarshal(line, new(json.RawMessage)))
	case m.Data == nil:
		return m, errors.New("data: is missing; any JSON value will do")
	case engine.IsTooDeep(m.Data):
		return m, fmt.Errorf("data: nest at most %d levels deep", engine.MaxDataDepth)
	}
	if err := checkEnvelope(line); err != nil {
		return m, err
	}
	return m, (&engine.Message{Type: engine.MessageType(m.Type), Timestamp: m.Timestamp, IdempotencyKey: m.IdempotencyKey, OrderingKey: m.OrderingKey}).Validate()
}

// checkEnvelope refuses, in an object that has been parsed, what the API allows inside data alone.
func checkEnvelope(line []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), asInData)
	_, _ = decoder.ReadToken()
	for seen := []string{}; decoder.PeekKind() == '"'; {
		token, _ := decoder.ReadToken()
		name := token.String()
		switch value, _ := decoder.ReadValue(); {
		case slices.Contains(seen, name):
			return fmt.Errorf("%s: it is given twice: keep one", name)
		case name != "data" && !value.IsValid():
			return fmt.Errorf(`%s: write whole characters: an escape from \uD800 to \uDFFF needs its other half`, name)
		}
		seen = append(seen, name)
	}
	return nil
}
