package httpapi

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
	"github.com/hookline/hookline/internal/input"
)

const (
	// maxSettingsBytes bounds a body that carries no message.
	maxSettingsBytes = 256 << 10
	// envelopeBytes is the room for a message's other fields beside its data.
	envelopeBytes = 16 << 10

	// maxHeldBytes bounds the bodies of all open requests. A quarter is for small ones.
	maxHeldBytes = 128 << 20
	// Buffers start small and grow with what arrives, so that a Content-Length alone claims little.
	firstBufferBytes = 4 << 10
	smallBodyBytes   = 64 << 10

	// A body may pause for readTimeout, and fall that far behind minBodyRate, in bytes a second.
	readTimeout = 10 * time.Second
	minBodyRate = 16 << 10
)

var (
	errCompressed = newProblem(http.StatusBadRequest, api.CodeInvalidEncoding,
		"the body has a Content-Encoding, which is not supported: send plain JSON in the encoding UTF-8")
	errBodiesFull = newProblem(http.StatusTooManyRequests, api.CodeOverloaded,
		"the server holds as many request bodies as it may, of this tenant or of all: nothing was stored, so send it again shortly")
	errSlowBody = newProblem(http.StatusRequestTimeout, api.CodeBodyTimeout,
		"the body arrived too slowly: send %s a second or more, and as many bytes as Content-Length says", humanize.IBytes(minBodyRate))
	errBrokenBody = newProblem(http.StatusBadRequest, api.CodeIncompleteBody,
		"the body broke off: send it again, with as many bytes as Content-Length says")
)

// bodyBudget reads request bodies, and bounds the memory that they take together.
type bodyBudget struct {
	small, large *fair.Share
	unused       sync.Pool
}

// body is a request's body. Nothing may point into its text after release.
type body struct {
	text []byte

	budget *bodyBudget
	tenant engine.Tenant
	buffer []byte
	// charged is what it holds of the share.
	share   *fair.Share
	charged int64
}

func newBodyBudget(maxPayload int64) *bodyBudget {
	limit := max(maxHeldBytes, 4*maxPayload)
	budget := &bodyBudget{
		small: fair.New(fair.Rule{Capacity: limit / 4, Reserve: limit / 16}),
		large: fair.New(fair.Rule{Capacity: limit - limit/4, Reserve: limit / 8}),
	}
	budget.unused.New = func() any { return &body{budget: budget, buffer: make([]byte, firstBufferBytes)} }
	return budget
}

// readJSON reads a body that is to be JSON: its text is UTF-8, without a byte order mark.
func (b *bodyBudget) readJSON(w http.ResponseWriter, r *http.Request, limit int64) (*body, error) {
	read, err := b.read(w, r, engine.Tenant(r.PathValue("tenant")), limit)
	if err != nil {
		return nil, err
	}
	text, err := input.Text(read.text)
	if len(text) > len(read.buffer) && !read.grow(int64(len(text))) {
		err = errBodiesFull
	}
	if err != nil {
		read.release()
		return nil, err
	}
	read.text = read.buffer[:copy(read.buffer, text)] // so that only what the budget counts is held
	return read, nil
}

// read returns the body as it was sent.
func (b *bodyBudget) read(w http.ResponseWriter, r *http.Request, tenant engine.Tenant, limit int64) (*body, error) {
	read, _ := b.unused.Get().(*body)
	read.tenant = tenant
	if err := read.fill(w, r, limit); err != nil {
		read.release()
		w.Header().Set("Connection", "close") // or the server would wait for the rest before it answers
		return nil, err
	}
	return read, nil
}

func (b *body) fill(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	if !b.charge(int64(len(b.buffer))) {
		return errBodiesFull
	}
	most := limit + 1
	if r.ContentLength > 0 {
		most = r.ContentLength + 1
	}
	var started time.Time
	for size := 0; r.Body != nil; {
		count, err := r.Body.Read(b.buffer[size:])
		size += count
		b.text = b.buffer[:size]
		switch {
		case int64(size) > limit:
			return tooLarge(limit)
		case errors.Is(err, io.EOF):
			r.Body = http.NoBody // nothing is left to linger over
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return errSlowBody
		case err != nil || int64(size) >= most:
			return errBrokenBody
		case size == len(b.buffer) && !b.grow(min(most, max(smallBodyBytes, 4*int64(size)))):
			return errBodiesFull
		}
		// Most bodies come in one read, under the server's own deadline.
		if started.IsZero() {
			started = time.Now()
		}
		behind := max(0, time.Since(started)-time.Duration(size)*time.Second/minBodyRate)
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout - behind)) // a caller in process has none
	}
	return nil
}

func (b *body) grow(size int64) bool {
	if !b.charge(size) {
		return false
	}
	grown := make([]byte, size)
	copy(grown, b.buffer)
	b.buffer = grown
	return true
}

// charge raises the body's share of the budget to size.
func (b *body) charge(size int64) bool {
	share, held := b.budget.small, int64(0)
	if size > smallBodyBytes {
		share = b.budget.large
	}
	if share == b.share {
		held = b.charged
	}
	if !share.TryAcquire(b.tenant, size-held) {
		return false
	}
	if share != b.share {
		b.uncharge()
	}
	b.share, b.charged = share, size
	return true
}

func (b *body) uncharge() {
	if b.share != nil {
		b.share.Release(b.tenant, b.charged)
	}
	b.share, b.charged = nil, 0
}

func (b *body) release() {
	b.uncharge()
	b.text = nil
	if len(b.buffer) <= smallBodyBytes {
		b.budget.unused.Put(b)
	}
}

func tooLarge(limit int64) *problem {
	return newProblem(http.StatusRequestEntityTooLarge, api.CodeTooLarge,
		"the body is over this route's limit of %s bytes: send less at a time, or a link to large content", humanize.Comma(limit))
}
