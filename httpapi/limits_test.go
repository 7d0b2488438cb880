package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/fair"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// startPost sends a request's head and the start of its body, and leaves the connection open.
func (f *fixture) startPost(path, framing, start string) net.Conn {
	f.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { conn.Close() })
	require.NoError(f.t, conn.SetDeadline(time.Now().Add(timeLimit)))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: hookline\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n%s", path, f.key, framing, start)
	require.NoError(f.t, err)
	return conn
}

func (f *fixture) readAnswer(conn net.Conn) *response {
	f.t.Helper()
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(f.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(f.t, err)
	return &response{t: f.t, status: answer.StatusCode, header: answer.Header, body: string(text)}
}

func TestOversizedBodyIsRefusedBeforeItEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.MaxPayload = 100 })
	for _, path := range []string{"/messages", "/messages/batch", "/endpoints"} {
		f.readAnswer(f.startPost(acme+path, "Content-Length: 1000000000", "{")).refused(http.StatusRequestEntityTooLarge, api.CodeTooLarge, "")
	}
	const chunk = 2 * envelopeBytes
	f.readAnswer(f.startPost(acme+"/messages", "Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n", chunk, strings.Repeat(" ", chunk)))).
		refused(http.StatusRequestEntityTooLarge, api.CodeTooLarge, "")
}

// sendZeros writes until it has written so many bytes, or the server has hung up.
func sendZeros(conn net.Conn, count int) (err error) {
	for zeros := make([]byte, 1<<20); count > 0 && err == nil; count -= len(zeros) {
		_, err = conn.Write(zeros)
	}
	return err
}

func TestAClientThatSendsAllBeforeItReadsGetsItsRefusal(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withDashboard)
	source := decode[api.Source](f.post(acme+"/sources", `{"type":"in","verify":{"scheme":"token","secret":"sixteen characters"}}`), http.StatusCreated)
	const size = 24 << 20 // more than the sockets hold, and than any route takes
	send := func(f *fixture, path string) (statuses []int) {
		const form = "Content-Type: application/x-www-form-urlencoded\r\n"
		sized := f.startPost(path, fmt.Sprintf(form+"Content-Length: %d", size), "")
		require.NoError(t, sendZeros(sized, size), path)
		chunked := f.startPost(path, form+"Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n", size))
		require.NoError(t, sendZeros(chunked, size), path)
		_, err := io.WriteString(chunked, "\r\n0\r\n\r\n")
		require.NoError(t, err, path)
		return []int{f.readAnswer(sized).status, f.readAnswer(chunked).status}
	}
	for _, path := range []string{acme + "/messages", acme + "/messages/batch", acme + "/endpoints", inboundPath + source.ID.String(), "/ui/sign-in"} {
		assert.Equal(t, []int{413, 413}, send(f, path), path)
	}
	assert.Equal(t, []int{401, 401}, send(f.as("wrong"), acme+"/messages"))
}

func TestARefusedBodyIsNotReadWithoutEnd(t *testing.T) {
	t.Parallel()
	base := newFixture(t)
	for name, limits := range map[string]lingering{
		"bytes": {bytes: 1 << 20, time: time.Hour, pause: time.Hour},
		"time":  {bytes: 1 << 50, time: 50 * time.Millisecond, pause: time.Hour},
		"pause": {bytes: 1 << 50, time: time.Hour, pause: 50 * time.Millisecond},
	} {
		f := base.peer()
		f.server.lingering = limits
		conn := f.startPost(acme+"/messages", fmt.Sprintf("Content-Length: %d", 1<<50), "")
		f.readAnswer(conn).is(http.StatusRequestEntityTooLarge)
		var err error
		if name == "pause" {
			_, err = conn.Read(make([]byte, 1))
		} else {
			err = sendZeros(conn, 4<<30)
		}
		require.Error(t, err, name)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, name)
	}
}

func TestSlowAndBrokenBodiesAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	silent := f.startPost(acme+"/endpoints", "Content-Length: 1000", "")
	stranger := f.as("wrong").startPost(acme+"/messages", "Content-Length: 1000", "{")
	dripping := f.startPost(acme+"/messages", "Content-Length: 100000", "{")
	go func() {
		for range time.Tick(300 * time.Millisecond) {
			if _, err := dripping.Write([]byte(" ")); err != nil {
				return
			}
		}
	}()
	broken := f.startPost(acme+"/messages", "Content-Length: 1000", plainMessage)
	require.NoError(t, broken.(*net.TCPConn).CloseWrite())

	f.readAnswer(broken).refused(http.StatusBadRequest, api.CodeIncompleteBody, "")
	f.readAnswer(dripping).refused(http.StatusRequestTimeout, api.CodeBodyTimeout, "")
	f.readAnswer(silent).refused(http.StatusRequestTimeout, api.CodeBodyTimeout, "")
	f.readAnswer(stranger).refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
	assert.Empty(t, list[api.Message](f, acme+"/messages"))
}

func TestLargeBodiesShareABudgetAndLeaveRoomForSmallOnesAndOtherTenants(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.server.bodies.large = fair.New(fair.Rule{Capacity: 400 << 10})
	held := func() int64 { return f.server.bodies.small.Held() + f.server.bodies.large.Held() }
	large := `{"type":"a","data":"` + strings.Repeat("x", 200<<10) + `"}`
	holder := f.startPost(acme+"/messages", fmt.Sprintf("Content-Length: %d", len(large)), large[:len(large)-1])
	f.await("the first body to be held", func() bool { return held() > int64(len(large)) })

	refused := f.readAnswer(f.startPost(acme+"/messages", fmt.Sprintf("Content-Length: %d", len(large)), large[:smallBodyBytes]))
	refused.refused(http.StatusTooManyRequests, api.CodeOverloaded, "")
	assert.Equal(t, "1", refused.header.Get("Retry-After"))
	f.publish(plainMessage)
	f.post("/v1/tenants/other/messages", large).is(http.StatusAccepted)

	// This client sends more than the sockets hold before it reads anything.
	huge := strings.Repeat(" ", api.MaxBatchBytes)
	f.readAnswer(f.startPost(acme+"/messages/batch", fmt.Sprintf("Content-Length: %d", len(huge)), huge)).
		refused(http.StatusTooManyRequests, api.CodeOverloaded, "")

	_, err := holder.Write([]byte("}"))
	require.NoError(t, err)
	f.readAnswer(holder).is(http.StatusAccepted)
	f.await("the budget to be free", func() bool { return held() == 0 })
	f.publish(large)
}

func TestUnknownRoutesAreProblemsToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.get("/v1/nothing").notFound()
	f.get("/v1/tenants//messages").notFound()
	f.as("").get("/nothing").notFound()
	f.as("").get("/v1/nothing").refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
	wrong := f.call(http.MethodPut, acme+"/endpoints/ep_1", "{}")
	wrong.refused(http.StatusMethodNotAllowed, api.CodeMethodNotAllowed, "")
	assert.Equal(t, "GET, PATCH, DELETE", wrong.header.Get("Allow"))
	f.call(http.MethodGet, acme+"/messages", "", "Accept", "text/html").is(http.StatusOK)
}

func TestWithoutTheDatabaseTheAnswerIs503(t *testing.T) {
	t.Parallel()
	database := pgtest.NewServer(t)
	f := newFixtureOn(t, database.URL())
	token := f.createToken(acme, `{"scope":"publish"}`)
	f.as("").get("/readyz").is(http.StatusOK)

	database.Stop()
	for _, r := range []*response{
		f.post(acme+"/messages", plainMessage), f.get(acme + "/messages"), f.as("").get("/readyz"), f.as(token.Token).post(acme+"/messages", plainMessage),
	} {
		assert.NotContains(t, r.refused(http.StatusServiceUnavailable, api.CodeUnavailable, "").Detail, "127.0.0.1")
		assert.Equal(t, "1", r.header.Get("Retry-After"))
	}
	f.as("").get("/healthz").is(http.StatusOK)

	database.Start()
	f.await("readiness", func() bool { return f.get("/readyz").status == http.StatusOK })
	f.await("publishing", func() bool {
		return f.as(token.Token).post(acme+"/messages", plainMessage).status == http.StatusAccepted
	})
}
