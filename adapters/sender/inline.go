package sender

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"sync"
	"syscall"
	"time"
)

// smallBody fits a socket's buffers, so writing it does not wait for the receiver.
const smallBody = 16 << 10

var requestBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// inlineConnection speaks HTTP/1.1 on the attempt's own goroutine. net/http
// formats the request and parses the answer, but its connections pass both
// through two more goroutines, which costs a fifth of the server's time in a fan-out.
type inlineConnection struct {
	socket *socket
	// stream is the socket, or TLS over it.
	stream net.Conn
	// budget bounds the bytes of an answer's headers.
	budget  io.LimitedReader
	answers *bufio.Reader
	// spent says that an exchange is under way, or did not end cleanly.
	spent bool
}

func newInlineConnection(socket *socket, stream net.Conn) *inlineConnection {
	c := &inlineConnection{socket: socket, stream: stream, budget: io.LimitedReader{R: stream}}
	c.answers = bufio.NewReader(&c.budget)
	return c
}

// RoundTrip leaves it to the read to report a failed write: a receiver may answer and hang up without reading.
func (c *inlineConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	c.spent = true
	body := &inlineBody{connection: c, disarm: context.AfterFunc(request.Context(), func() { _ = c.socket.Close() })}
	if request.ContentLength > smallBody {
		body.written = make(chan error, 1)
		go func() { body.written <- request.Write(c.stream) }()
	} else if err := c.writeWhole(request); err != nil {
		body.disarm()
		return nil, err
	}
	response, err := c.readFinalAnswer(request)
	if err != nil {
		body.disarm()
		return nil, err
	}
	body.Reader, response.Body = response.Body, body
	return response, nil
}

// writeWhole makes one system call, and one TLS record of most requests.
func (c *inlineConnection) writeWhole(request *http.Request) error {
	buffer, _ := requestBuffers.Get().(*bytes.Buffer)
	defer requestBuffers.Put(buffer)
	buffer.Reset()
	if err := request.Write(buffer); err != nil {
		return err
	}
	_, _ = c.stream.Write(buffer.Bytes())
	return nil
}

// readFinalAnswer skips interim answers, such as 103 Early Hints. They share the budget, so they cannot go on for ever.
func (c *inlineConnection) readFinalAnswer(request *http.Request) (*http.Response, error) {
	c.budget.N = maxResponseHeaderBytes
	for {
		response, err := http.ReadResponse(c.answers, request)
		switch {
		case err != nil && c.budget.N == 0:
			return nil, errHeadersTooLarge
		case err != nil:
			return nil, err
		case response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			c.budget.N = math.MaxInt64
			return response, nil
		}
	}
}

// Available is 1 if the receiver has neither hung up nor sent anything since its last answer.
func (c *inlineConnection) Available() int {
	if c.spent {
		return 0
	}
	c.socket.impatient = true
	_, err := c.answers.Peek(1)
	c.socket.impatient = false
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return 1
	}
	return 0
}

// Close says goodbye under TLS only after a clean exchange. Otherwise that could wait for a receiver that does not read.
func (c *inlineConnection) Close() error {
	if c.spent {
		return c.socket.Close()
	}
	return c.stream.Close()
}

// inlineBody ends the exchange when it is closed. It does not drain: whoever leaves some unread must close the connection.
type inlineBody struct {
	io.Reader
	connection *inlineConnection
	disarm     func() bool
	// written is set if the request is written while the answer is read.
	written chan error
}

func (b *inlineBody) Close() error {
	var err error
	if b.written != nil {
		// A receiver may answer first and read afterwards.
		_ = b.connection.socket.SetWriteDeadline(time.Now().Add(bodyGrace))
		err = <-b.written
		_ = b.connection.socket.SetWriteDeadline(time.Time{})
	}
	b.connection.spent = !b.disarm() || err != nil
	return err
}

// socket can be read without waiting. A past deadline would not do: Go then does not ask the kernel at all.
type socket struct {
	net.Conn
	raw       syscall.RawConn
	impatient bool
}

func (s *socket) Read(buffer []byte) (count int, err error) {
	if !s.impatient {
		return s.Conn.Read(buffer)
	}
	return s.readArrived(buffer)
}

// readArrived reports an empty socket as a timeout, which TLS takes for harmless.
func (s *socket) readArrived(buffer []byte) (int, error) {
	var (
		count   int
		readErr error
	)
	if err := s.raw.Control(func(descriptor uintptr) { count, readErr = syscall.Read(int(descriptor), buffer) }); err != nil {
		return 0, err
	}
	switch {
	case errors.Is(readErr, syscall.EAGAIN):
		return 0, os.ErrDeadlineExceeded
	case readErr != nil:
		return 0, readErr
	case count == 0:
		return 0, io.EOF
	default:
		return count, nil
	}
}
