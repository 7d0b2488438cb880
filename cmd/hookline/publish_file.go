package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/hookline/hookline/api"
)

// fileBatchBytes keeps one request from holding the server's appender for long.
const fileBatchBytes = 2 << 20

// publishFile reads the input twice, so that a bad line anywhere publishes nothing.
func (c *publishCommand) publishFile(ctx context.Context, server *client) error {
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

	upload := &fileUpload{server: server, json: c.JSON, run: c.Resume, progress: startProgress("Publishing", int64(total))}
	if c.Again && upload.run == "" {
		upload.run = rand.Text()
	}
	keys := newLineKeys(upload.run)
	err = eachLine(checked, 1, func(number int, line []byte) error {
		if key := keys.next(line); number >= c.FromLine {
			return upload.add(ctx, number, line, key)
		}
		return nil
	})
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
	if upload.duplicates > 0 && upload.run == "" && c.FromLine <= 1 {
		fmt.Fprintln(os.Stderr, "What was published before was skipped: --again repeats it, except for lines with their own idempotency_key.")
	}
	return nil
}

// fileUpload publishes lines in batches, one after the other, which keeps their order.
type fileUpload struct {
	server *client
	json   bool
	// run names a deliberate repeat, and is otherwise empty.
	run      string
	progress *progress

	messages [][]byte
	lines    []int
	bytes    int

	published, duplicates int
}

func (u *fileUpload) add(ctx context.Context, number int, line []byte, key string) error {
	m, err := parseLine(line)
	if err != nil {
		return err
	}
	if m.IdempotencyKey == "" {
		m.IdempotencyKey = key
	}
	encoded := encodeMessage(m)
	if len(u.messages) == api.MaxBatchMessages || u.bytes+len(encoded) > fileBatchBytes {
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
	receipts, err := ask[api.List[shown[api.Receipt]]](ctx, u.server, call{
		method: http.MethodPost, path: tenantPath(u.server.tenant) + "/messages/batch", repeatable: true,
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
	goOn := fmt.Sprintf("go on with --from-line %d", u.lines[0])
	if u.run != "" {
		goOn += " --resume " + u.run
	}
	problem, _ := errors.AsType[*api.Problem](err)
	if problem == nil || problem.Status >= http.StatusInternalServerError {
		return fmt.Errorf("%w\n%d messages were published, and lines %d to %d may have been. Nothing is repeated if you %s",
			err, u.published, u.lines[0], u.lines[len(u.lines)-1], goOn)
	}
	var index int
	if _, scanErr := fmt.Sscanf(problem.Field, "messages[%d]", &index); scanErr == nil && index < len(u.lines) {
		err = fmt.Errorf("line %d: %s", u.lines[index], strings.ReplaceAll(problem.Detail, fmt.Sprintf("messages[%d].", index), ""))
	}
	if u.published == 0 {
		return fmt.Errorf("nothing was published:\n%w", err)
	}
	return fmt.Errorf("%w\n%d messages were published: mend that, and %s", err, u.published, goOn)
}
