package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	// fileBatchBytes keeps one request from holding the server's appender for long.
	fileBatchBytes = 2 << 20
	maxShownErrors = 10
)

// publishFile reads the input twice, so that a bad message anywhere publishes nothing.
func (c *publishCommand) publishFile(ctx context.Context, server *connection) error {
	file, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := newSpool(asUTF8(file))
	if err != nil {
		return err
	}
	defer text.Close()
	total, err := checkFile(text, c.FromLine)
	if err != nil {
		return fmt.Errorf("nothing was published:\n%w", err)
	}

	upload := &fileUpload{server: server, json: c.JSON, run: c.Resume, progress: startProgress("Publishing", int64(total))}
	if c.Again && upload.run == "" {
		upload.run = rand.Text()
	}
	err = upload.all(ctx, text, c.FromLine)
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
		fmt.Fprintln(os.Stderr, "What was published before was skipped: --again repeats it, except for messages with their own idempotency_key.")
	}
	return nil
}

// checkFile counts the messages from firstLine on, or lists what is wrong with them.
func checkFile(text io.ReaderAt, firstLine int) (count int, err error) {
	var problems []error
	for e, err := range entries(text, firstLine) {
		if err == nil && e.line >= firstLine {
			count++
			if _, err = e.message(); err != nil {
				err = fmt.Errorf("%s: %w", e.place, err)
			}
		}
		if err != nil && len(problems) == maxShownErrors {
			return count, errors.Join(append(problems, errors.New("and more"))...)
		} else if err != nil {
			problems = append(problems, err)
		}
	}
	if len(problems) == 0 && count == 0 {
		return 0, errors.New("the file has no messages")
	}
	return count, errors.Join(problems...)
}

// fileUpload publishes messages in batches, one after the other, which keeps their order.
type fileUpload struct {
	server *connection
	json   bool
	// run names a deliberate repeat, and is otherwise empty.
	run      string
	progress *progress

	messages []api.NewMessage
	places   []place
	bytes    int

	published, duplicates int
}

func (u *fileUpload) all(ctx context.Context, text io.ReaderAt, firstLine int) error {
	keys := newFileKeys(u.run)
	for e, err := range entries(text, firstLine) {
		if err != nil {
			return err
		}
		if key := keys.next(e.text); e.line >= firstLine {
			if err := u.add(ctx, e, key); err != nil {
				return err
			}
		}
	}
	return u.flush(ctx)
}

func (u *fileUpload) add(ctx context.Context, e entry, key string) error {
	m, err := e.message()
	if err != nil {
		return err
	}
	m.IdempotencyKey = cmp.Or(m.IdempotencyKey, key)
	size := len(e.text) + len(key)
	if len(u.messages) == api.MaxBatchMessages || u.bytes+size > fileBatchBytes {
		if err := u.flush(ctx); err != nil {
			return err
		}
	}
	u.messages, u.places, u.bytes = append(u.messages, m), append(u.places, e.place), u.bytes+size
	return nil
}

func (u *fileUpload) flush(ctx context.Context) error {
	if len(u.messages) == 0 {
		return nil
	}
	var reply client.Reply
	receipts, err := u.server.PublishBatch(ctx, u.server.tenant, u.messages, client.Record(&reply))
	if err != nil {
		return err
	}
	for _, receipt := range showEach(receipts, &reply) {
		if u.published++; receipt.value.Duplicate {
			u.duplicates++
		}
		if u.json {
			err = errors.Join(err, printJSON(receipt.raw))
		}
	}
	u.messages, u.places, u.bytes = u.messages[:0], u.places[:0], 0
	u.progress.set(int64(u.published))
	return err
}

// explain turns the failure of a batch into line numbers.
func (u *fileUpload) explain(err error) error {
	if len(u.places) == 0 {
		return err
	}
	goOn := fmt.Sprintf("go on with --from-line %d", u.places[0].line)
	if u.run != "" {
		goOn += " --resume " + u.run
	}
	problem, _ := errors.AsType[*api.Problem](err)
	if problem == nil || problem.Status >= http.StatusInternalServerError {
		return fmt.Errorf("%w\n%d messages were published, and lines %d to %d may have been. Nothing is repeated if you %s",
			err, u.published, u.places[0].line, u.places[len(u.places)-1].line, goOn)
	}
	var index int
	if _, scanErr := fmt.Sscanf(problem.Field, "messages[%d]", &index); scanErr == nil && index < len(u.places) {
		err = fmt.Errorf("%s: %s", u.places[index], strings.ReplaceAll(problem.Detail, fmt.Sprintf("messages[%d].", index), ""))
	}
	if u.published == 0 {
		return fmt.Errorf("nothing was published:\n%w", err)
	}
	return fmt.Errorf("%w\n%d messages were published: mend that, and %s", err, u.published, goOn)
}
