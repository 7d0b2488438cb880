package sender_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

const emptyOK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

var versionOne = []protocol{http1, http1OverTLS}

func TestInterimAnswersAreSkippedUpToALimit(t *testing.T) {
	const hint = "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
	r := startReceiver(t, http1, answerRaw("HTTP/1.1 100 Continue\r\n\r\n"+hint+emptyOK))
	requireOK(t, r.sender(t, sender.Options{}).Send(t.Context(), post(r.URL)))
	r = startReceiver(t, http1, answerRaw(strings.Repeat(hint, 2000)+emptyOK))
	requireFailure(t, "headers are too large", r.sender(t, sender.Options{}).Send(t.Context(), post(r.URL)))
}

func TestTheHeadOfARequestIsWhatNetHTTPWouldWrite(t *testing.T) {
	r := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+" "+r.RequestURI+" "+r.Header.Get("Content-Length")+" "+strings.Join(r.Header["X-Key"], ","))
	})
	s := r.sender(t, sender.Options{AllowHTTP: true, Resolver: stubResolver(dnsmessage.RCodeSuccess)})
	request := post("http://bücher.test:" + r.port() + "/ä b")
	request.Body, request.Headers = nil, append(request.Headers, engine.Header{Name: "x-key", Value: "later"})
	assert.Equal(t, "xn--bcher-kva.test:"+r.port()+" /%C3%A4%20b?key="+marker+" 0 later", string(s.Send(t.Context(), request).Body))

	request.Headers[1].Value = "a\r\nX-Other: b"
	requireFailure(t, "line break", s.Send(t.Context(), request))
}

func TestAnswerThatEndsWithItsConnectionIsRead(t *testing.T) {
	r := startReceiver(t, http1, answerRaw("HTTP/1.0 200 OK\r\n\r\nthanks"))
	s := r.sender(t, sender.Options{})
	for range 2 {
		assert.Equal(t, "thanks", string(s.Send(t.Context(), post(r.URL)).Body))
	}
}

func TestBytesBetweenAttemptsAreNoAnswer(t *testing.T) {
	const farewell = "HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n"
	for _, p := range versionOne {
		for name, parts := range map[string][2]string{"with the answer": {emptyOK + farewell, ""}, "later": {emptyOK, farewell}} {
			t.Run(string(p)+", "+name, func(t *testing.T) {
				var requests atomic.Int64
				first := make(chan net.Conn, 1)
				r := startReceiver(t, p, func(w http.ResponseWriter, request *http.Request) {
					accept(w, request)
					if requests.Add(1) == 1 {
						connection, _, err := http.NewResponseController(w).Hijack()
						assert.NoError(t, err)
						_, _ = io.WriteString(connection, parts[0])
						first <- connection
					}
				})
				s := r.sender(t, sender.Options{})
				requireOK(t, s.Send(t.Context(), post(r.URL)))
				connection := <-first
				defer connection.Close()
				_, err := io.WriteString(connection, parts[1]) // on loopback it has arrived when this returns
				require.NoError(t, err)

				requireOK(t, s.Send(t.Context(), post(r.URL)))
				assert.Equal(t, int64(2), r.accepted.Load())
			})
		}
	}
}

func TestRefusalOfAnUnreadBodyIsHeard(t *testing.T) {
	for _, p := range versionOne {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, func(w http.ResponseWriter, _ *http.Request) {
				connection, _, err := http.NewResponseController(w).Hijack()
				assert.NoError(t, err)
				defer connection.Close()
				_, _ = io.WriteString(connection, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
				<-t.Context().Done()
			})
			s, request := r.sender(t, sender.Options{}), post(r.URL)
			request.Body = make([]byte, 32<<20) // more than the sockets hold
			for range 2 {
				assert.Equal(t, http.StatusRequestEntityTooLarge, s.Send(t.Context(), request).StatusCode)
			}
			assert.Equal(t, int64(2), r.accepted.Load(), "half a request leaves its connection unusable")
		})
	}
}

func TestLargeBodiesArriveWholeOnOneConnection(t *testing.T) {
	for _, p := range versionOne {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, func(_ http.ResponseWriter, request *http.Request) {
				body, err := io.ReadAll(request.Body)
				assert.NoError(t, err)
				assert.Equal(t, int(request.ContentLength), strings.Count(string(body), "x"))
			})
			s, request := r.sender(t, sender.Options{}), post(r.URL)
			for _, size := range []int{16 << 10, 16<<10 + 1, 1 << 20, 1} {
				request.Body = []byte(strings.Repeat("x", size))
				requireOK(t, s.Send(t.Context(), request))
			}
			assert.Equal(t, int64(1), r.accepted.Load())
		})
	}
}
