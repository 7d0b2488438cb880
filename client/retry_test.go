package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// answer is the outcome of one try.
type answer struct {
	status     int
	retryAfter string
	err        error
}

var (
	accepted    = answer{status: http.StatusAccepted}
	busy        = answer{status: http.StatusTooManyRequests, retryAfter: "1"}
	unavailable = answer{status: http.StatusServiceUnavailable, retryAfter: "1"}
	refused     = answer{err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}
	broken      = answer{err: io.ErrUnexpectedEOF}
)

// script is a transport that gives its answers in turn, and then the last for ever.
type script struct {
	answers []answer
	// tries has the idempotency header and the body of each.
	tries []string
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body)
	}
	next := s.answers[min(len(s.tries), len(s.answers)-1)]
	s.tries = append(s.tries, request.Header.Get("Idempotency-Key")+string(body))
	if next.err != nil {
		return nil, next.err
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Retry-After", next.retryAfter)
	reply.WriteHeader(next.status)
	if request.Method != http.MethodDelete {
		_, _ = reply.WriteString(`{"type":"a","code":"some"}`)
	}
	return reply.Result(), nil
}

func scripted(t *testing.T, options client.Options, answers ...answer) (*client.Client, *script) {
	t.Helper()
	s := &script{answers: answers}
	options.URL, options.HTTPClient = "http://127.0.0.1:1", &http.Client{Transport: s}
	return connect(t, options), s
}

var message = api.NewMessage{Type: "a", Data: json.RawMessage("1")}

func errorOf[T any](_ T, err error) error { return err }

func TestOnlyWhatIsSafeIsSentAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		for name, test := range map[string]struct {
			safe bool
			call func(*client.Client) error
		}{
			"read":    {true, func(c *client.Client) error { return errorOf(c.GetIdentity(ctx)) }},
			"publish": {true, func(c *client.Client) error { return errorOf(c.PublishMessage(ctx, "t", message)) }},
			"create":  {true, func(c *client.Client) error { return errorOf(c.CreateEndpoint(ctx, "t", api.EndpointFields{})) }},
			"count":   {true, func(c *client.Client) error { return errorOf(c.CountReplay(ctx, "t", "e", api.ReplayRequest{})) }},
			"update":  {false, func(c *client.Client) error { return errorOf(c.UpdateEndpoint(ctx, "t", "e", api.EndpointFields{})) }},
			"test":    {false, func(c *client.Client) error { return errorOf(c.TestEndpoint(ctx, "t", "e", api.PingRequest{})) }},
			"delete":  {false, func(c *client.Client) error { return c.DeleteTenant(ctx, "t") }},
			"publish raw": {false, func(c *client.Client) error {
				return errorOf(c.PublishMessage(ctx, "t", message, client.RawBody([]byte("{}"))))
			}},
		} {
			for first, again := range map[answer]bool{
				busy: true, refused: true, unavailable: test.safe, broken: test.safe, {status: http.StatusBadGateway}: test.safe,
				{status: http.StatusInternalServerError}: false, {status: http.StatusConflict}: false,
			} {
				c, s := scripted(t, client.Options{}, first, accepted)
				if err := test.call(c); again {
					require.NoError(t, err, "%s after %v", name, first)
					require.Equal(t, []string{s.tries[0], s.tries[0]}, s.tries)
				} else {
					require.Error(t, err, "%s after %v", name, first)
					require.Len(t, s.tries, 1)
				}
			}
		}
	})
}

func TestWaitingFollowsRetryAfterAndEnds(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		publish := func(ctx context.Context, options client.Options, answers ...answer) (time.Duration, error) {
			c, _ := scripted(t, options, answers...)
			start := time.Now()
			_, err := c.PublishMessage(ctx, "t", message)
			return time.Since(start), err
		}
		after := func(text string) answer { return answer{status: http.StatusTooManyRequests, retryAfter: text} }
		for _, text := range []string{time.Now().Add(7 * time.Second).UTC().Format(http.TimeFormat), "7"} {
			took, err := publish(t.Context(), client.Options{}, after(text), accepted)
			require.NoError(t, err)
			require.Equal(t, 7*time.Second, took)
		}

		hurried, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		for cause, call := range map[string]func() (time.Duration, error){
			"too long a wait": func() (time.Duration, error) {
				return publish(t.Context(), client.Options{}, after(strings.Repeat("9", 30)))
			},
			"the deadline": func() (time.Duration, error) { return publish(hurried, client.Options{}, busy) },
			"NoRetries": func() (time.Duration, error) {
				return publish(t.Context(), client.Options{RetryFor: client.NoRetries}, busy)
			},
			"FailFast": func() (time.Duration, error) { return publish(t.Context(), client.Options{FailFast: true}, refused) },
		} {
			took, err := call()
			require.Error(t, err, cause)
			require.Zero(t, took, cause)
		}
		_, err := publish(t.Context(), client.Options{FailFast: true}, busy, refused, accepted)
		require.NoError(t, err, "the server has answered, so it is waited for")

		took, err := publish(t.Context(), client.Options{}, broken, busy)
		require.InDelta(t, 56, took.Seconds(), 4)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, "the 429 would claim that nothing was stored")

		leaving, leave := context.WithCancel(t.Context())
		time.AfterFunc(time.Second/2, leave)
		took, err = publish(leaving, client.Options{}, unavailable)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, time.Second/2, took)
	})
}

func TestWithoutRetriesNoKeyIsMadeUp(t *testing.T) {
	t.Parallel()
	c, s := scripted(t, client.Options{RetryFor: client.NoRetries}, accepted)
	require.NoError(t, errors.Join(errorOf(c.PublishMessage(t.Context(), "t", message)), errorOf(c.CreateEndpoint(t.Context(), "t", api.EndpointFields{}))))
	require.Equal(t, []string{`{"type":"a","data":1}`, `{}`}, s.tries)
}
