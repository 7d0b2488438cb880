package traffic

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
)

func startReceiver(t *testing.T) *Receiver {
	t.Helper()
	r, err := StartReceiver(t.Context(), hosts.Plain, hosts.Authority{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

// A webhook is signed by the official library.
type webhook struct {
	number, endpoint, signedFor, padding int
	age                                  time.Duration
	altered                              bool
}

func (w webhook) sendTo(t *testing.T, r *Receiver) {
	t.Helper()
	body := append(appendData([]byte(`{"type":"a","data":`), 0, w.number, w.padding), '}')
	if w.altered {
		body[len(body)/2]++
	}
	signer, err := standardwebhooks.NewWebhook(Secret(w.signedFor))
	require.NoError(t, err)
	at := time.Now().Add(-w.age)
	signature, err := signer.Sign("msg_1", at, body)
	require.NoError(t, err)
	request, err := http.NewRequest(http.MethodPost, r.EndpointURL(w.endpoint), bytes.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("webhook-id", "msg_1")
	request.Header.Set("webhook-timestamp", strconv.FormatInt(at.Unix(), 10))
	request.Header.Set("webhook-signature", signature)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
}

func TestReceiverFindsEachKindOfFault(t *testing.T) {
	first, second := webhook{}, webhook{number: 1, endpoint: 1, signedFor: 1}
	for name, c := range map[string]struct {
		sent []webhook
		want Faults
	}{
		"none":             {[]webhook{first, second}, Faults{}},
		"missing":          {[]webhook{first}, Faults{Missing: 1}},
		"repeated":         {[]webhook{first, second, first}, Faults{Repeated: 1}},
		"repeat for a gap": {[]webhook{first, first}, Faults{Missing: 1, Repeated: 1}},
		"another key":      {[]webhook{{signedFor: 1}, second}, Faults{Missing: 1, WronglySigned: 1}},
		"old timestamp":    {[]webhook{{age: time.Hour}, second}, Faults{Missing: 1, WronglySigned: 1}},
		"altered data":     {[]webhook{{altered: true}, second}, Faults{Missing: 1, Stray: 1}},
		"longer data":      {[]webhook{{padding: 1}, second}, Faults{Missing: 1, Stray: 1}},
		"another tenant":   {[]webhook{{endpoint: 1, signedFor: 1}, second}, Faults{Missing: 1, Stray: 1}},
		"never published":  {[]webhook{first, second, {number: 2}}, Faults{Stray: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			r := startReceiver(t)
			s := r.Expect(Group{Tenants: 2, PerTenant: 1}, 2, 1)
			for _, w := range c.sent {
				w.sendTo(t, r)
			}
			assert.Equal(t, c.want, r.Faults())
			if err := s.Wait(t.Context(), 0); c.want.Missing > 0 {
				assert.ErrorContains(t, err, c.want.Err().Error())
			} else {
				assert.NoError(t, err)
			}
		})
	}
}

func TestDataIsJSONOfTheStatedSize(t *testing.T) {
	for number := range tails {
		data := appendData(nil, 3, number, number)
		require.Len(t, data, DataBytes+number)
		require.True(t, json.Valid(data), "%s", data)
	}
}

func TestProducersRetryAfter429AndStopAtOtherRefusals(t *testing.T) {
	answers := []int{http.StatusTooManyRequests, http.StatusAccepted, http.StatusServiceUnavailable}
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(answers[calls.Add(1)-1])
	}))
	defer server.Close()
	client := NewClient(server.URL, "key")
	defer client.Close()
	s := startReceiver(t).Expect(Group{Tenants: 1, PerTenant: 1}, 3, 1)

	require.ErrorContains(t, client.Publish(t.Context(), s, 1), "503")
	accepted, _ := s.Progress()
	assert.Equal(t, 1, accepted)
	assert.Equal(t, 1, client.Throttled())
}

func TestOpenLoopDoesNotWaitForAnswers(t *testing.T) {
	const requests = 5
	var calls atomic.Int64
	allArrived := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == requests {
			close(allArrived)
		}
		select {
		case <-allArrived:
			w.WriteHeader(http.StatusAccepted)
		case <-time.After(time.Minute):
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	}))
	defer server.Close()
	client := NewClient(server.URL, "key")
	defer client.Close()

	err := client.PublishEvery(t.Context(), startReceiver(t).Expect(Group{Tenants: 1, PerTenant: 1}, requests, 1), Now(), time.Millisecond)
	require.NoError(t, err)
}
