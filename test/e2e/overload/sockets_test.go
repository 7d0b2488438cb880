package overload

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// Half of these are for requests in flight, and a quarter for clients.
const openFiles = 256

func startWithFewFiles(t *testing.T) *blackbox.Server {
	t.Helper()
	server := blackbox.Start(t)
	server.Stop()
	server.OpenFiles = openFiles
	server.Restart()
	return server
}

func dial(t *testing.T, server *blackbox.Server) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(server.URL(), "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(blackbox.Timeout)))
	return conn
}

// checkHealth leaves its connection open, as a client's pool does.
func checkHealth(t *testing.T, conn net.Conn) {
	t.Helper()
	_, err := io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: hookline\r\n\r\n")
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
}

func TestHangingReceiversAndIdleClientsStayWithinTheOpenFileLimit(t *testing.T) {
	t.Parallel()
	const endpoints, each = 20, 16
	server := startWithFewFiles(t)
	loud, quiet := server.Tenant(t), server.Tenant(t)
	slow, healthy := newSlowReceiver(t), blackbox.NewReceiver(t)
	slow.subscribe(loud, endpoints, "*", each)
	quiet.Endpoint(healthy)
	loud.PublishAll(blackbox.Numbered("order.paid", each)...)
	waitAtLeast(t, openFiles*3/8, "requests to hang", &slow.arrived)

	// The server would keep an idle connection for longer than this test waits.
	for range openFiles {
		checkHealth(t, dial(t, server))
	}
	for range openFiles / 2 {
		dial(t, server) // and say nothing
	}
	checkHealth(t, dial(t, server))
	healthy.WaitAccepted(quiet.Publish("order.paid", `{}`))

	slow.release()
	waitAtLeast(t, endpoints*each, "the deliveries that waited", &slow.answered)
	require.NotContains(t, server.Output(), "too many open files")
	for _, endpoint := range loud.List("/endpoints") {
		require.NotContains(t, string(loud.EndpointWithID(endpoint.Get("id").String()).Get("/deliveries").Body), "too many open files")
	}
}
