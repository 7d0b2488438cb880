package sender_test

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

func TestConnectionClosedUnderARequestIsResentOnce(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			var requests, drops atomic.Int64
			var r *receiver
			r = startReceiver(t, p, func(w http.ResponseWriter, request *http.Request) {
				accept(w, request)
				requests.Add(1)
				if drops.Add(-1) >= 0 {
					r.CloseClientConnections()
				}
			})
			s := r.sender(t, sender.Options{})
			requireOK(t, s.Send(t.Context(), post(r.URL)))

			drops.Store(1)
			requireOK(t, s.Send(t.Context(), post(r.URL)))
			assert.Equal(t, int64(3), requests.Load())
			assert.Equal(t, int64(2), r.accepted.Load())

			drops.Store(5)
			requireFailure(t, "closed the connection", s.Send(t.Context(), post(r.URL)))
			assert.Equal(t, int64(5), requests.Load())
		})
	}
}

func TestBrokenOffStreamIsNotResent(t *testing.T) {
	var requests atomic.Int64
	r := startReceiver(t, http2, func(http.ResponseWriter, *http.Request) {
		if requests.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	})
	s := r.sender(t, sender.Options{})
	requireOK(t, s.Send(t.Context(), post(r.URL)))
	requireFailure(t, "broke off", s.Send(t.Context(), post(r.URL)))
	assert.Equal(t, int64(2), requests.Load())
}

func TestReceiverThatRetiresConnectionsFailsNoAttempt(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			var requests atomic.Int64
			r := startReceiver(t, p, func(w http.ResponseWriter, request *http.Request) {
				accept(w, request)
				if requests.Add(1)%3 == 0 {
					w.Header().Set("Connection", "close") // under HTTP/2, the GOAWAY of a graceful restart
				}
			})
			s := r.sender(t, sender.Options{})
			for range 60 {
				requireOK(t, s.Send(t.Context(), post(r.URL)))
			}
			assert.Equal(t, int64(60), requests.Load())
		})
	}
}

func TestConnectionsAreReusedAndReleased(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, accept)
			goroutines := runtime.NumGoroutine()
			s := r.sender(t, sender.Options{})
			var sent atomic.Int64
			var group sync.WaitGroup
			for range 32 {
				group.Go(func() {
					for sent.Add(1) <= 5000 {
						assert.Empty(t, s.Send(t.Context(), post(r.URL)).Error)
					}
				})
			}
			group.Wait()
			assert.LessOrEqual(t, r.accepted.Load(), int64(40))
			s.Close()
			// The condition itself runs in a goroutine.
			eventually(t, func() bool { return r.open.Load() == 0 && runtime.NumGoroutine() <= goroutines+1 })
		})
	}
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, accept)
			s := r.sender(t, sender.Options{MaxIdleConnections: 3, IdleTimeout: time.Hour, AllowHTTP: true, Resolver: stubResolver(dnsmessage.RCodeSuccess)})
			scheme := map[protocol]string{http1: "http://", http1OverTLS: "https://", http2: "https://"}[p]
			for _, name := range "abcdefgh" + "fgh" {
				requireOK(t, s.Send(t.Context(), post(scheme+string(name)+".example.com:"+r.port())))
			}
			assert.Equal(t, int64(8), r.accepted.Load(), "the latest three were kept")
			eventually(t, func() bool { return r.open.Load() == 3 })
		})
	}
}

func TestIdleConnectionsExpire(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, accept)
			s := r.sender(t, sender.Options{IdleTimeout: 20 * time.Millisecond})
			for range 2 {
				requireOK(t, s.Send(t.Context(), post(r.URL)))
				eventually(t, func() bool { return r.open.Load() == 0 })
			}
		})
	}
}

func TestStalledEndpointsDoNotHoldUpTheirHost(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			const stalls = 12 // three times the receiver's limit on streams
			var stalled atomic.Int64
			ctx, release := context.WithCancel(t.Context())
			r := startReceiver(t, p, func(w http.ResponseWriter, request *http.Request) {
				if request.URL.Path == "/stalled" {
					stalled.Add(1)
					<-ctx.Done() // the unread body fills the flow-control window
				}
				accept(w, request)
			})
			s := r.sender(t, sender.Options{})
			large := make([]byte, 2<<20)
			var group sync.WaitGroup
			defer group.Wait()
			defer release()
			for range stalls {
				request := post(r.URL + "/stalled")
				request.Body, request.Timeout = large, time.Hour
				group.Go(func() { s.Send(ctx, request) })
			}
			eventually(t, func() bool { return stalled.Load() == stalls })
			healthy := post(r.URL + "/healthy")
			healthy.Body, healthy.Endpoint = large, engine.EndpointID{1}
			require.Empty(t, s.Send(t.Context(), healthy).Error)
		})
	}
}
