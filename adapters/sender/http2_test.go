package sender_test

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	h2 "golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/hookline/hookline/adapters/sender"
)

func sendAtOnce(t *testing.T, s *sender.Sender, count int, url string) {
	t.Helper()
	var group sync.WaitGroup
	for range count {
		group.Go(func() { assert.Empty(t, s.Send(t.Context(), post(url)).Error) })
	}
	group.Wait()
}

// gather answers nobody until count requests are open.
func gather(t *testing.T, count int64) http.HandlerFunc {
	t.Helper()
	var arrived atomic.Int64
	all := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		if accept(w, r); arrived.Add(1) == count {
			close(all)
		}
		select {
		case <-all:
		case <-t.Context().Done():
		}
	}
}

func TestABurstFromColdSharesItsConnections(t *testing.T) {
	for streams, connections := range map[int]int64{250: 1, 32: 2} {
		r := startReceiver(t, http2, gather(t, 64), func(s *httptest.Server) { s.Config.HTTP2.MaxConcurrentStreams = streams })
		sendAtOnce(t, r.sender(t, sender.Options{}), 64, r.URL)
		assert.Equal(t, connections, r.accepted.Load())
	}
}

func TestABurstIsNotHeldToWhatOneConnectionTakes(t *testing.T) {
	for _, p := range protocols {
		r := startReceiver(t, p, gather(t, 24))
		sendAtOnce(t, r.sender(t, sender.Options{}), 24, r.URL)
	}
}

func TestOneAttemptsEndLeavesTheOthersOnItsConnectionAlone(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r := startReceiver(t, http2, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			panic(http.ErrAbortHandler)
		}
		close(arrived)
		<-release
	})
	s := r.sender(t, sender.Options{})
	var group sync.WaitGroup
	group.Go(func() { assert.Empty(t, s.Send(t.Context(), post(r.URL)).Error) })
	<-arrived
	requireFailure(t, "broke off", s.Send(t.Context(), post(r.URL+"/broken")))
	close(release)
	group.Wait()
	assert.Equal(t, int64(1), r.accepted.Load())
}

// speakFrames serves HTTP/2 by hand, with an offer of large frames, and HTTP/1.1 as usual.
func speakFrames(react func(*h2.Framer, h2.Frame)) func(*httptest.Server) {
	return func(s *httptest.Server) {
		s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		s.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, c *tls.Conn, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, c, int64(len(h2.ClientPreface)))
			framer := h2.NewFramer(c, c)
			_ = framer.WriteSettings(h2.Setting{ID: h2.SettingMaxFrameSize, Val: 1 << 20}, h2.Setting{ID: h2.SettingInitialWindowSize, Val: 1 << 30})
			_ = framer.WriteWindowUpdate(0, 1<<30)
			for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
				react(framer, frame)
			}
		}}
	}
}

func TestAReceiverThatRequiresHTTP1GetsItFromThenOn(t *testing.T) {
	for name, refuse := range map[string]func(*h2.Framer, uint32) error{
		"stream":     func(f *h2.Framer, stream uint32) error { return f.WriteRSTStream(stream, h2.ErrCodeHTTP11Required) },
		"connection": func(f *h2.Framer, _ uint32) error { return f.WriteGoAway(0, h2.ErrCodeHTTP11Required, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			var refused, served atomic.Int64
			r := startReceiver(t, http1OverTLS, func(w http.ResponseWriter, _ *http.Request) {
				served.Add(1)
				w.Header().Set("Connection", "close")
			}, speakFrames(func(f *h2.Framer, frame h2.Frame) {
				if frame.Header().Type == h2.FrameHeaders {
					refused.Add(1)
					_ = refuse(f, frame.Header().StreamID)
				}
			}))
			s := r.sender(t, sender.Options{})
			for range 3 {
				requireOK(t, s.Send(t.Context(), post(r.URL)))
			}
			assert.Equal(t, int64(1), refused.Load())
			sendAtOnce(t, r.sender(t, sender.Options{}), 16, r.URL)
			assert.Equal(t, int64(3+16), served.Load())
		})
	}
}

// The buffers of a request in flight and of an idle connection are as large as a frame.
func TestFramesStaySmallWhateverTheReceiverOffers(t *testing.T) {
	var largest, total atomic.Uint32
	r := startReceiver(t, http1OverTLS, accept, speakFrames(func(f *h2.Framer, frame h2.Frame) {
		data, isData := frame.(*h2.DataFrame)
		if !isData {
			return
		}
		largest.Store(max(largest.Load(), data.Length))
		if total.Add(data.Length); data.StreamEnded() {
			var block bytes.Buffer
			_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: ":status", Value: "200"})
			_ = f.WriteHeaders(h2.HeadersFrameParam{StreamID: data.StreamID, BlockFragment: block.Bytes(), EndHeaders: true})
			_ = f.WriteData(data.StreamID, true, []byte("\x00\x05\x00\x05"))
		}
	}))
	s, request := r.sender(t, sender.Options{}), post(r.URL)
	request.Body = make([]byte, 500_000)
	for range 2 {
		require.Equal(t, "\x00\x05\x00\x05", string(s.Send(t.Context(), request).Body), "what only looks like the setting is left as it is")
	}
	assert.Equal(t, uint32(1_000_000), total.Load())
	assert.Equal(t, uint32(16<<10), largest.Load())
	assert.Equal(t, int64(1), r.accepted.Load())
}
