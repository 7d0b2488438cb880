package sender

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// smallBody fits a socket's buffers, so writing it does not wait for the receiver.
const smallBody = 16 << 10

var requestBuffers = sync.Pool{New: func() any { return new([]byte) }}

// inlineClient speaks HTTP/1.1 on the attempt's own goroutine. net/http parses
// the answer, but its own connections pass each exchange through two more
// goroutines, which costs about a fifth more of the server's time in a fan-out.
type inlineClient struct {
	socket *socket
	// stream is the socket, or TLS over it.
	stream net.Conn
	// budget bounds the bytes of an answer's headers.
	budget  io.LimitedReader
	answers *bufio.Reader
}

func newInlineClient(socket *socket, stream net.Conn) *inlineClient {
	c := &inlineClient{socket: socket, stream: stream, budget: io.LimitedReader{R: stream}}
	c.answers = bufio.NewReader(&c.budget)
	return c
}

// post leaves it to the read to report a failed write: a receiver may answer and hang up without reading.
// It ignores the attempt's context: closing the socket interrupts it.
func (c *inlineClient) post(a *attempt) (*http.Response, error) {
	buffer, _ := requestBuffers.Get().(*[]byte)
	head, err := appendHead((*buffer)[:0], a)
	if err != nil {
		return nil, err
	}
	body := &inlineBody{client: c}
	if len(a.request.Body) > smallBody {
		body.written = make(chan error, 1)
		go func() {
			_, err := (&net.Buffers{head, a.request.Body}).WriteTo(c.stream)
			body.written <- err
		}()
	} else { // one system call, and one TLS record of most requests
		*buffer = append(head, a.request.Body...) //nolint:gocritic // head is the buffer's start
		_, _ = c.stream.Write(*buffer)
		requestBuffers.Put(buffer)
	}
	response, err := c.readFinalAnswer()
	if err != nil {
		return nil, err
	}
	body.Reader, response.Body = response.Body, body
	return response, nil
}

// readFinalAnswer skips interim answers, such as 103 Early Hints. They share the budget, so they cannot go on for ever.
func (c *inlineClient) readFinalAnswer() (*http.Response, error) {
	c.budget.N = maxResponseHeaderBytes
	for {
		response, err := http.ReadResponse(c.answers, nil)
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

// Reserve succeeds if the receiver has neither hung up nor sent anything since its last answer.
func (c *inlineClient) Reserve() error {
	c.socket.impatient = true
	_, err := c.answers.Peek(1)
	c.socket.impatient = false
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return net.ErrClosed
	}
	if secured, ok := c.stream.(*tls.Conn); ok {
		return secured.Handshake() //nolint:noctx // it only tells whether the look ran into a renegotiation, and broke it off
	}
	return nil
}

func (c *inlineClient) Close() error { return c.stream.Close() }

// inlineBody ends the exchange when it is closed. It does not drain: whoever leaves some unread must close the connection.
type inlineBody struct {
	io.Reader
	client *inlineClient
	// written is set if the request is written while the answer is read.
	written chan error
}

func (b *inlineBody) Close() error {
	var err error
	if b.written != nil {
		// A receiver may answer first and read afterwards.
		_ = b.client.socket.SetWriteDeadline(time.Now().Add(bodyGrace))
		err = <-b.written
		_ = b.client.socket.SetWriteDeadline(time.Time{})
	}
	return err
}
