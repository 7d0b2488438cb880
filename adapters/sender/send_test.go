package sender_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

func TestRequestArrivesAsGiven(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, strings.TrimSuffix(string(p), " over TLS")+" POST /a%2Fb?key="+marker, r.Proto+" "+r.Method+" "+r.RequestURI)
				assert.Equal(t, marker, r.Header.Get("X-Key"))
				assert.Equal(t, int64(8), r.ContentLength)
				assert.Empty(t, r.Header.Get("Accept-Encoding"))
				body, _ := io.ReadAll(r.Body)
				w.Header().Set("Retry-After", "3")
				w.WriteHeader(http.StatusTooManyRequests)
				_, _ = io.WriteString(w, strings.Join(r.Header["User-Agent"], ",")+string(body))
			})
			s, request := r.sender(t, sender.Options{UserAgent: "Ours"}), post(r.URL+"/a%2Fb")
			assert.Equal(t, engine.Answer{StatusCode: 429, RetryAfter: "3", Body: []byte(`Ours{"a": 1}`)}, untimed(s.Send(t.Context(), request)))
			request.Headers = append(request.Headers, engine.Header{Name: "user-agent", Value: "Theirs"})
			assert.Equal(t, `Theirs{"a": 1}`, string(s.Send(t.Context(), request).Body))
		})
	}
}

func TestGuardStopsEverySpellingOfLoopback(t *testing.T) {
	r := startReceiver(t, http1, accept)
	options := sender.Options{AllowHTTP: true, Resolver: stubResolver(dnsmessage.RCodeSuccess)}
	guarded := newSender(t, options)
	for _, host := range []string{"127.0.0.1", "[::ffff:127.0.0.1]", "localhost", "receiver.test"} {
		requireFailure(t, "private", guarded.Send(t.Context(), post("http://"+host+":"+r.port())))
	}
	requireOK(t, r.sender(t, options).Send(t.Context(), post("http://receiver.test:"+r.port())))
	assert.Equal(t, int64(1), r.accepted.Load())
}

func TestGuardStopsIPv6Loopback(t *testing.T) {
	listener, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback})
	if err != nil {
		t.Skip("there is no IPv6 loopback:", err)
	}
	server := &http.Server{Handler: http.HandlerFunc(accept), ReadHeaderTimeout: timeLimit}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	request := post("http://" + listener.Addr().String())
	requireFailure(t, "private", newSender(t, sender.Options{AllowHTTP: true}).Send(t.Context(), request))
	requireOK(t, newSender(t, sender.Options{AllowNetworks: []netip.Prefix{netip.MustParsePrefix("::1/128")}}).Send(t.Context(), request))
}

func TestPlainHTTPIsRefusedWhenSending(t *testing.T) {
	r := startReceiver(t, http1, accept)
	s := r.sender(t, sender.Options{Resolver: stubResolver(dnsmessage.RCodeSuccess)})
	requireFailure(t, "HOOKLINE_ALLOW_HTTP", s.Send(t.Context(), post("http://receiver.test:"+r.port())))
	assert.Zero(t, r.accepted.Load())
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	r := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); assert.NoError(t, err, "the redirect was followed") {
			http.Redirect(w, r, "/elsewhere", status)
		}
	})
	s := r.sender(t, sender.Options{})
	for _, status := range []int{301, 302, 303, 307, 308} {
		assert.Equal(t, status, s.Send(t.Context(), post(r.URL+"/"+strconv.Itoa(status))).StatusCode)
	}
}

func TestResponseIsCutAndItsConnectionKept(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			body := "\x00\xff" + strings.Repeat("€", 10_000)
			r := startReceiver(t, p, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
			s := r.sender(t, sender.Options{})
			for range 20 {
				assert.Equal(t, engine.Answer{StatusCode: 200, Body: []byte(body[:1024])}, untimed(s.Send(t.Context(), post(r.URL))))
			}
			assert.Less(t, r.accepted.Load(), int64(10))
		})
	}
}

func TestSuccessDoesNotWaitForItsBody(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			for name, rest := range map[string]http.HandlerFunc{
				"silent": hang,
				"broken": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
				"endless": func(w http.ResponseWriter, r *http.Request) {
					for r.Context().Err() == nil {
						_, _ = w.Write(make([]byte, 4096))
					}
				},
				"dripping": func(w http.ResponseWriter, r *http.Request) {
					for r.Context().Err() == nil {
						_, _ = io.WriteString(w, ".")
						_ = http.NewResponseController(w).Flush()
						time.Sleep(10 * time.Millisecond)
					}
				},
			} {
				r := startReceiver(t, p, func(w http.ResponseWriter, r *http.Request) {
					accept(w, r)
					w.Header().Set("Content-Length", "1000000000000")
					_ = http.NewResponseController(w).Flush()
					rest(w, r)
				})
				request := post(r.URL)
				request.Timeout = time.Hour
				ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
				answer := r.sender(t, sender.Options{}).Send(ctx, request)
				require.NoError(t, ctx.Err(), name)
				cancel()
				requireOK(t, answer)
				assert.LessOrEqual(t, len(answer.Body), engine.MaxResponseBytes)
				eventually(t, func() bool { return r.open.Load() == 0 })
			}
		})
	}
}

func TestTimeoutAndCancellationEndAnAttempt(t *testing.T) {
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			r := startReceiver(t, p, hang)
			s, request := r.sender(t, sender.Options{}), post(r.URL)
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			requireFailure(t, "cancelled", s.Send(ctx, request))
			request.Timeout = 50 * time.Millisecond
			requireFailure(t, "within 50ms", s.Send(t.Context(), request))
			eventually(t, func() bool { return r.open.Load() == 0 })
		})
	}
}

func TestHandshakeEndsWithItsAttempt(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	request := post("https://" + listener.Addr().String())
	request.Timeout = 500 * time.Millisecond
	requireFailure(t, "no connection within 500ms", newSender(t, sender.Options{AllowNetworks: loopback}).Send(t.Context(), request))

	require.NoError(t, listener.SetDeadline(time.Now().Add(timeLimit)))
	connection, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	require.NoError(t, connection.SetDeadline(time.Now().Add(timeLimit)))
	_, err = io.ReadAll(connection)
	require.NoError(t, err, "the sender left its connection open")
}

func TestErrorsNameTheCauseAndQuoteNothing(t *testing.T) {
	for cause, reply := range map[string]string{
		"closed the connection": "",
		"not valid HTTP":        marker + "\r\n\r\n",
		"is not valid HTTP":     "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
		"headers are too large": "HTTP/1.1 200 OK\r\nX-Long: " + strings.Repeat(marker, 10_000) + "\r\n\r\n",
		"without a usable":      "HTTP/1.1 200 OK\r\nContent-Length: " + marker + "\r\n\r\n",
	} {
		r := startReceiver(t, http1, answerRaw(reply))
		requireFailure(t, cause, r.sender(t, sender.Options{}).Send(t.Context(), post(r.URL)))
		assert.Equal(t, int64(1), r.accepted.Load(), "a new connection that fails is not tried again")
	}

	plain, secure := startReceiver(t, http1, accept), startReceiver(t, http2, accept)
	options := sender.Options{Resolver: stubResolver(dnsmessage.RCodeSuccess)}
	s := plain.sender(t, options)
	requireFailure(t, "unknown authority", s.Send(t.Context(), post(secure.URL)))
	requireFailure(t, "another host", secure.sender(t, options).Send(t.Context(), post("https://"+marker+".test:"+secure.port())))
	requireFailure(t, "does not speak it", s.Send(t.Context(), post("https://127.0.0.1:"+plain.port())))
	requireFailure(t, "valid host", s.Send(t.Context(), post("https://%zz")))
	options.Resolver = stubResolver(dnsmessage.RCodeNameError)
	requireFailure(t, "DNS does not know", newSender(t, options).Send(t.Context(), post("https://"+marker+".test")))
	plain.Close()
	requireFailure(t, "connection refused", s.Send(t.Context(), post(plain.URL)))
}

func TestOnlyTheConfiguredProxyIsUsed(t *testing.T) {
	r := startReceiver(t, http2, accept)
	var proxied atomic.Int64
	proxy := startReceiver(t, http1, func(w http.ResponseWriter, request *http.Request) {
		proxied.Add(1)
		assert.NotEmpty(t, request.Header.Get("Proxy-Authorization"))
		switch request.RequestURI {
		case "http://receiver.test/a?key=" + marker:
		case "example.com:443": // the name on the receiver's certificate
			assert.NoError(t, tunnel(t.Context(), w, r.Listener.Addr().String()))
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	options := sender.Options{AllowHTTP: true, Resolver: stubResolver(dnsmessage.RCodeSuccess), RootCAs: r.roots()}

	t.Setenv("HTTPS_PROXY", proxy.URL)
	requireOK(t, r.sender(t, options).Send(t.Context(), post("https://example.com:"+r.port())))
	assert.Zero(t, proxied.Load())

	options.Proxy = &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String(), User: url.UserPassword("me", marker)}
	options.Resolver = stubResolver(dnsmessage.RCodeNameError) // only the proxy knows the names
	s := newSender(t, options)
	requireOK(t, s.Send(t.Context(), post("http://receiver.test/a")))
	requireOK(t, s.Send(t.Context(), post("https://example.com")))
	requireFailure(t, "proxy answered 403", s.Send(t.Context(), post("https://receiver.test")))
	requireFailure(t, "private", s.Send(t.Context(), post(r.URL)))
	assert.Equal(t, int64(3), proxied.Load())
	proxy.Close()
	requireFailure(t, "proxy cannot be reached", s.Send(t.Context(), post("https://receiver.test")))
}

func tunnel(ctx context.Context, w http.ResponseWriter, address string) error {
	far, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = far.Close() }()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer func() { _ = near.Close() }()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
	return nil
}

func BenchmarkSend(b *testing.B) {
	r := startReceiver(b, http1, accept)
	s, request := r.sender(b, sender.Options{}), post(r.URL)
	request.Body = make([]byte, 1024)
	b.ReportAllocs()
	for b.Loop() {
		if answer := s.Send(b.Context(), request); !answer.Succeeded() {
			b.Fatal(answer.Error)
		}
	}
}
