package httpapi

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
)

var errBrokenGzip = newProblem(http.StatusBadRequest, api.CodeInvalidEncoding, "the body starts as gzip, but is damaged or cut short: send it again")

// isGzip goes by the first bytes, which start neither JSON nor a form. Content-Encoding may be lost on the way, or outlive a proxy's inflating.
func (b *body) isGzip() bool { return bytes.HasPrefix(b.text, []byte{0x1f, 0x8b}) }

// inflate returns a second body under the same budget, and stops at the limit.
func (b *body) inflate(limit int64) (*body, error) {
	inflated, _ := b.budget.unused.Get().(*body)
	inflated.tenant = b.tenant
	if err := inflated.fillFromGzip(b.text, limit); err != nil {
		inflated.release()
		return nil, err
	}
	return inflated, nil
}

func (b *body) fillFromGzip(compressed []byte, limit int64) error {
	if !b.charge(int64(len(b.buffer))) {
		return errBodiesFull
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	for size := 0; err == nil; {
		if size == len(b.buffer) && !b.grow(min(limit+1, max(smallBodyBytes, 4*int64(size)))) {
			return errBodiesFull
		}
		var count int
		count, err = reader.Read(b.buffer[size:])
		size += count
		if b.text = b.buffer[:size]; int64(size) > limit {
			return newProblem(http.StatusRequestEntityTooLarge, api.CodeTooLarge,
				"once inflated, the body is over the limit of %s bytes: send less at a time", humanize.Comma(limit))
		}
	}
	if !errors.Is(err, io.EOF) {
		return errBrokenGzip
	}
	return nil
}
