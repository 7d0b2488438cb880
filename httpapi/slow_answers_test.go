package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hurriedConn lets a test skip to the moment at which its read deadline passes.
type hurriedConn struct {
	net.Conn
	mu       sync.Mutex
	deadline time.Time
}

func (c *hurriedConn) SetReadDeadline(deadline time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = deadline
	return c.Conn.SetReadDeadline(deadline)
}

func (c *hurriedConn) skip(period time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.deadline.IsZero() {
		_ = c.Conn.SetReadDeadline(c.deadline.Add(-period))
	}
}

type hurriedListener struct {
	net.Listener
	accepted chan *hurriedConn
}

func (l hurriedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	hurried := &hurriedConn{Conn: conn}
	l.accepted <- hurried
	return hurried, nil
}

func TestTheTestOfAHangingEndpointTimesOutAndLeavesItsConnectionHealthy(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withDashboard)
	session := f.signIn(adminKey)
	const form = "Content-Type: application/x-www-form-urlencoded\r\n"
	large := `{"data":"` + strings.Repeat("x", 2*smallBodyBytes) + `"}`
	for name, request := range map[string]struct{ root, rest string }{
		"the dashboard's button": {"/ui", form + "Content-Length: 0\r\n\r\n"},
		"a form with a field":    {"/ui", form + "Content-Length: 3\r\n\r\na=b"},
		"a chunked form":         {"/ui", form + "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n"},
		"no form at all":         {"/ui", "Content-Length: 2\r\n\r\n{}"},
		"the API without a body": {"/v1", "\r\n"},
		"a large body":           {"/v1", fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(large), large)},
		"a chunked body":         {"/v1", fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(large), large)},
	} {
		accepted := make(chan *hurriedConn, 1)
		_, endpoint := f.createEndpoint(newReceiver(t, func(_ http.ResponseWriter, r *http.Request, _ []byte) {
			(<-accepted).skip(pingTimeout)
			<-r.Context().Done()
		}), `,"timeout":"300ms","status":"paused"`)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewUnstartedServer(nil)
			server.Config, server.Listener = NewServer(f.server), hurriedListener{server.Listener, accepted}
			server.Start()
			defer server.Close()
			conn, err := net.Dial("tcp", server.Listener.Addr().String())
			require.NoError(t, err)
			defer conn.Close()
			replies := bufio.NewReader(conn)
			post := func(path, rest string) (int, string) {
				_, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nCookie: hookline_session=%s\r\n%s", path, adminKey, session, rest)
				require.NoError(t, err)
				answer, err := http.ReadResponse(replies, nil)
				require.NoError(t, err)
				defer answer.Body.Close()
				text, err := io.ReadAll(answer.Body)
				require.NoError(t, err)
				return answer.StatusCode, string(text)
			}

			status, text := post(request.root+strings.TrimPrefix(endpoint, "/v1")+"/test", request.rest)
			assert.Equal(t, http.StatusOK, status)
			assert.Regexp(t, "[Tt]imeout: no", text)
			status, text = post("/v1/tenants/other/messages", fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(plainMessage), plainMessage))
			assert.Equal(t, http.StatusAccepted, status, text)
		})
	}
}
