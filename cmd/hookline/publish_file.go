package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/apitypes"
)

const (
	// fileBatchBytes keeps one request from holding the server's appender for long.
	fileBatchBytes = 2 << 20
	maxShownErrors = 10
)

// publishFile reads the input twice, so that a bad line anywhere publishes nothing.
func (c *publishCommand) publishFile(ctx context.Context, api *client) error {
	input, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer input.Close()
	// A copy can be read again even if the input is a pipe, and cannot change meanwhile.
	checked, err := os.CreateTemp("", "hookline-publish-*")
	if err != nil {
		return err
	}
	defer checked.Close()
	if err := os.Remove(checked.Name()); err != nil {
		return err
	}
	total, err := checkLines(io.TeeReader(asUTF8(input), checked), c.FromLine)
	if err != nil {
		return fmt.Errorf("nothing was published:\n%w", err)
	}
	if _, err := checked.Seek(0, io.SeekStart); err != nil {
		return err
	}

	upload := &fileUpload{api: api, json: c.JSON, run: rand.Text(), progress: startProgress("Publishing", int64(total))}
	err = eachLine(checked, c.FromLine, func(number int, line []byte) error { return upload.add(ctx, number, line) })
	if err == nil {
		err = upload.flush(ctx)
	}
	upload.progress.finish()
	if err != nil {
		return upload.explain(err)
	}
	if !c.JSON {
		fmt.Printf("Published %d messages", upload.published-upload.duplicates)
		if upload.duplicates > 0 {
			fmt.Printf("; %d more were duplicates", upload.duplicates)
		}
		fmt.Println(".")
	}
	return nil
}

// eachLine skips blank lines, and those before the first.
func eachLine(input io.Reader, first int, do func(number int, line []byte) error) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, apitypes.MaxBatchBytes)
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

var timesAsTheAPIReadsThem = jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(func(value []byte, at *time.Time) error {
	var text *string
	err := json.Unmarshal(value, &text)
	if err == nil && text != nil {
		var ok bool
		if *at, ok = apitypes.ParseTime(*text); !ok {
			return errors.New("not a time")
		}
	}
	return err
}))

func parseLine(line []byte) (m apitypes.NewMessage, err error) {
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return m, errors.New("not UTF-8: save the file as UTF-8")
	case line[0] != '{':
		return m, errors.New(`not a JSON object: write one {"type":...,"data":...} to a line`)
	}
	// Inside data, what the server keeps byte for byte has to pass here too.
	err = jsonv2.Unmarshal(line, &m, jsonv2.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), timesAsTheAPIReadsThem)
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
	}
	return m, (&engine.Message{Type: m.Type, Timestamp: m.Timestamp, IdempotencyKey: m.IdempotencyKey, OrderingKey: m.OrderingKey}).Validate()
}

// fileUpload publishes lines in batches, one after the other, which keeps their order.
type fileUpload struct {
	api  *client
	json bool
	// run makes the keys of lines that have none, so that a batch can be sent again safely.
	run      string
	progress *progress

	messages [][]byte
	lines    []int
	bytes    int

	published, duplicates int
}

func (u *fileUpload) add(ctx context.Context, number int, line []byte) error {
	m, err := parseLine(line)
	if err != nil {
		return err
	}
	if m.IdempotencyKey == "" {
		m.IdempotencyKey = "file-" + u.run + "-" + strconv.Itoa(number)
	}
	encoded := encodeMessage(m)
	if len(u.messages) == apitypes.MaxBatchMessages || u.bytes+len(encoded) > fileBatchBytes {
		if err := u.flush(ctx); err != nil {
			return err
		}
	}
	u.messages, u.lines, u.bytes = append(u.messages, encoded), append(u.lines, number), u.bytes+len(encoded)
	return nil
}

func (u *fileUpload) flush(ctx context.Context) error {
	if len(u.messages) == 0 {
		return nil
	}
	receipts, err := ask[apitypes.List[shown[apitypes.Receipt]]](ctx, u.api, call{
		method: http.MethodPost, path: tenantPath(u.api.tenant) + "/messages/batch", repeatable: true,
		body: fmt.Appendf(nil, `{"messages":[%s]}`, bytes.Join(u.messages, []byte(","))),
	})
	if err != nil {
		return err
	}
	for _, receipt := range receipts.Data {
		if u.published++; receipt.value.Duplicate {
			u.duplicates++
		}
		if u.json {
			err = errors.Join(err, printJSON(receipt.raw))
		}
	}
	u.messages, u.lines, u.bytes = u.messages[:0], u.lines[:0], 0
	u.progress.set(int64(u.published))
	return err
}

// explain turns the failure of a batch into line numbers.
func (u *fileUpload) explain(err error) error {
	if len(u.lines) == 0 {
		return err
	}
	problem, _ := errors.AsType[*apitypes.Problem](err)
	if problem == nil || problem.Status >= http.StatusInternalServerError {
		return fmt.Errorf("%w\n%d messages were published, and lines %d to %d may have been: go on with --from-line %[3]d",
			err, u.published, u.lines[0], u.lines[len(u.lines)-1])
	}
	var index int
	if _, scanErr := fmt.Sscanf(problem.Field, "messages[%d]", &index); scanErr == nil && index < len(u.lines) {
		err = fmt.Errorf("line %d: %s", u.lines[index], strings.ReplaceAll(problem.Detail, fmt.Sprintf("messages[%d].", index), ""))
	}
	if u.published == 0 {
		return fmt.Errorf("nothing was published:\n%w", err)
	}
	return fmt.Errorf("%w\n%d messages were published: mend that, and go on with --from-line %d", err, u.published, u.lines[0])
}
