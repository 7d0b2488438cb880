package sender_test

import (
	"net"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hookline/hookline/adapters/sender"
)

// forgetful is a NAT: once its era has moved on, what arrives on older connections is lost.
type forgetful struct {
	net.Listener
	era atomic.Int64
}

type forgettable struct {
	net.Conn
	nat *forgetful
	era int64
}

func (f *forgetful) Accept() (net.Conn, error) {
	connection, err := f.Listener.Accept()
	return forgettable{connection, f, f.era.Load()}, err
}

func (c forgettable) Read(buffer []byte) (int, error) {
	for {
		if count, err := c.Conn.Read(buffer); err != nil || c.era == c.nat.era.Load() {
			return count, err
		}
	}
}

func TestDeadIdleConnectionsCostOneTimeout(t *testing.T) {
	t.Parallel()
	for _, p := range protocols {
		t.Run(string(p), func(t *testing.T) {
			t.Parallel()
			nat := new(forgetful)
			r := startReceiver(t, p, gather(t, 8), func(s *httptest.Server) {
				s.Config.HTTP2.MaxConcurrentStreams, nat.Listener, s.Listener = 1, s.Listener, nat
			})
			s, request := r.sender(t, sender.Options{}), post(r.URL)
			sendAtOnce(t, s, 8, r.URL)
			require.Equal(t, int64(8), r.accepted.Load())

			nat.era.Add(1)
			request.Timeout = 100 * time.Millisecond
			requireFailure(t, "timeout", s.Send(t.Context(), request))
			requireOK(t, s.Send(t.Context(), post(r.URL)))
		})
	}
}

// listenInSilence accepts nothing, at the receiver's port of another loopback address.
func listenInSilence(t *testing.T, r *receiver, address string) *net.TCPListener {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has more than one IPv4 loopback address")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(address, r.port()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.(*net.TCPListener)
}

// fillBacklog makes the kernel drop further dials.
func fillBacklog(t *testing.T, listener *net.TCPListener) {
	t.Helper()
	raw, err := listener.SyscallConn()
	require.NoError(t, err)
	require.NoError(t, raw.Control(func(descriptor uintptr) { assert.NoError(t, syscall.Listen(int(descriptor), 0)) }))
	filler, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = filler.Close() })
}

func TestSilentAddressesArePassedWithinTheAttempt(t *testing.T) {
	t.Parallel()
	second, third, good := [4]byte{127, 0, 0, 2}, [4]byte{127, 0, 0, 3}, [4]byte{127, 0, 0, 1}
	var cases sync.WaitGroup
	defer cases.Wait()
	for name, c := range map[string]struct {
		addresses [][4]byte
		accepts   bool
		idle      int
	}{
		"one":                  {addresses: [][4]byte{second, good}},
		"two":                  {addresses: [][4]byte{second, third, good}},
		"with no spare socket": {addresses: [][4]byte{second, good}, idle: 1},
		"in the handshake":     {addresses: [][4]byte{second, good}, accepts: true},
	} {
		r := startReceiver(t, http2, accept)
		for _, address := range c.addresses[:len(c.addresses)-1] {
			if listener := listenInSilence(t, r, net.IP(address[:]).String()); !c.accepts {
				fillBacklog(t, listener)
			}
		}
		s := r.sender(t, sender.Options{Resolver: stubResolver(dnsmessage.RCodeSuccess, c.addresses...), MaxIdleConnections: c.idle})
		request := post("https://example.com:" + r.port())
		request.Timeout = 5 * time.Second
		cases.Go(func() { assert.Empty(t, s.Send(t.Context(), request).Error, name) })
	}
}
